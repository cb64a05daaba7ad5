import type { Cluster } from '../../cluster/model';
import { readCluster } from '../../remote/configuration';
import { type Caller, Host } from '../../remote/host';

/** A host's Slurm cluster or, for a workstation, the machine itself. */
export function readHostCluster(caller: Caller, host: string): Promise<Cluster> {
  return readCluster(new Host(host, caller));
}
