import { localCluster } from '../../cluster/local';
import type { Cluster } from '../../cluster/model';
import type { Job } from '../../jobs/job';
import { askTool } from '../../support/tools';

let detected: Promise<{ name: string }[]> | undefined;

/** NVIDIA's GPUs, as many as CUDA_VISIBLE_DEVICES leaves. Without the tool or its driver there are none. */
async function detectGpus(): Promise<{ name: string }[]> {
  const names = await askTool('nvidia-smi', ['--query-gpu=name', '--format=csv,noheader'], { timeout: 20_000 });
  const visible = process.env.CUDA_VISIBLE_DEVICES?.split(',').filter((id) => /^\w/.test(id.trim())).length;
  return (names?.match(/^.+$/gm) ?? []).slice(0, visible).map((name) => ({ name }));
}

/** This machine as a cluster. Looking for GPUs can take a second, so it is done only for a job that wants them. */
export async function thisMachine(job: Job): Promise<Cluster> {
  return localCluster(job.groups.some((group) => group.gpus) ? await (detected ??= detectGpus()) : []);
}
