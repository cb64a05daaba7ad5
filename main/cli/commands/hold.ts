import { controlCommand } from '../control-command';

export default controlCommand('hold', 'Keep a pending run from starting');
