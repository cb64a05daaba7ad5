import type { LaunchProgress, Launcher } from '../../runs/launch';
import type { Context } from '../operation';

export function launcherFor(context: Context<LaunchProgress>, check: boolean): Launcher {
  return {
    ...context,
    check,
    report: (progress) => context.emit(progress),
    localCluster: async (job) => (await import('../jobs/this-machine')).thisMachine(job),
  };
}
