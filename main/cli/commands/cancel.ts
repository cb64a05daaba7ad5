import { controlCommand } from '../control-command';

export default controlCommand('cancel', 'Stop a run');
