import { defineCommand } from '../command';
import { session } from '../session';
import { table } from '../table';

export default defineCommand('queue', "List the jobs in a host's Slurm queue, and why they wait", (command) =>
  command.argument('<host>').action(async (host) => {
    const { api, report } = session(command);
    const jobs = await api.hosts.queue({ host });
    const rows = jobs.map((job) => [
      job.id,
      job.name,
      job.user,
      job.partition,
      job.state,
      job.explanation ?? job.nodes,
    ]);
    report(jobs, () => table(['Job', 'Name', 'User', 'Partition', 'State', 'Nodes or reason'], rows));
  }),
);
