import { restartCommand } from '../restart-command';

export default restartCommand('resume', 'Go on with a run that ended early, from its checkpoint if it has one');
