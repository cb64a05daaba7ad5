import { type ReadOptions, clusterFromTexts } from './analyse';
import { openFolder } from './folder';
import type { Cluster } from './model';

export async function loadCluster(dir: string, options?: ReadOptions): Promise<Cluster> {
  return clusterFromTexts((await openFolder(dir)).files, options);
}
