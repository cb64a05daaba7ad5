import { analyse } from '../../../main/cluster/analyse';

export const NODE = 'NodeName=n[1-2] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=1000';

/** A clean site. What is given for slurm.conf starts on line 1, and the rest follows it. */
export function site(slurm = NODE, others: Record<string, string> = {}) {
  const rest = `ClusterName=c
SlurmctldHost=head
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
TaskPlugin=task/cgroup
TaskProlog=/etc/slurm/taskprolog.sh
GresTypes=gpu
PartitionName=all Nodes=ALL Default=YES`.split('\n');
  const kept = rest.filter((line) => !new RegExp(`^#?${line.split('=')[0]}\\b`, 'im').test(slurm));
  return { 'slurm.conf': [slurm, ...kept, ''].join('\n'), 'cgroup.conf': 'ConstrainDevices=yes\n', ...others };
}

/** Such as "gres.conf:2 error cores-range". */
export function found(files: Record<string, string>, release = '26.05') {
  return analyse(files, { release }).diagnostics.map((d) => `${d.file}:${d.line} ${d.severity} ${d.code}`);
}

export function errors(files: Record<string, string>, release?: string) {
  return found(files, release).filter((text) => text.includes(' error '));
}
