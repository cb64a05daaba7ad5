import { restartCommand } from '../restart-command';

export default restartCommand('again', 'Start a new run of the same job');
