import { controlCommand } from '../control-command';

export default controlCommand('release', 'Let a held run start');
