import { UserError } from '../../../support/errors';

/** One partition of one replica of the model. */
export interface Worker {
  replica: number;
  partition: number;
}

/** How partitions and replicas are dealt to processes: all of them to a single process, or one to each. */
export interface Layout {
  partitions: number;
  replicas: number;
  processes: number;
  /** The workers of this process. */
  local: Worker[];
}

export interface LayoutRequest {
  rank: number;
  processes: number;
  /** `--partitions`: the number of workers in a single process, or the partitions of a replica among several. */
  partitions?: number;
  replicas?: number;
  /** `model.graph_partition_size`; negative when it is left open. */
  partitionSize: number;
}

const MAX_WORKERS = 1024;

/** A replica's partitions have consecutive ranks, which keeps the frequent halo exchanges on the nearest links. */
export const rankOf = (layout: Layout, { replica, partition }: Worker): number =>
  replica * layout.partitions + partition;

export function chooseLayout({
  rank,
  processes,
  partitions: asked,
  replicas: copies,
  partitionSize,
}: LayoutRequest): Layout {
  const size = partitionSize > 0 ? partitionSize : undefined;
  const workers = processes > 1 ? processes : (asked ?? size ?? 1) * (copies ?? 1);
  const partitions = size ?? asked ?? workers / (copies ?? 1);
  const replicas = workers / partitions;
  const agrees = processes === 1 || asked === undefined || asked === partitions || asked === processes;
  if (!Number.isInteger(partitions) || !Number.isInteger(replicas) || (copies ?? replicas) !== replicas || !agrees) {
    const given = Object.entries({ 'model.graph_partition_size': size, partitions: asked, replicas: copies })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name} = ${value}`);
    const whole = processes > 1 ? `${processes} processes` : `${workers} partitions`;
    throw new UserError(
      `${whole} cannot be divided with ${given.join(' and ')}. Make partitions × replicas ${workers}.`,
    );
  }
  if (workers > MAX_WORKERS) {
    throw new UserError(`${partitions} partitions × ${replicas} replicas is over the limit of ${MAX_WORKERS}.`);
  }
  const all = Array.from({ length: workers }, (_, index) => ({
    replica: Math.floor(index / partitions),
    partition: index % partitions,
  }));
  return { partitions, replicas, processes, local: processes > 1 ? all.slice(rank, rank + 1) : all };
}
