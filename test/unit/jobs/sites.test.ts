import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadCluster } from '../../../main/cluster/load';
import { parseJob } from '../../../main/jobs/parse';
import { placeJob } from '../../../main/jobs/place';
import { listRanks } from '../../../main/jobs/ranks';
import { writeScript } from '../../../main/jobs/script';
import { TEMPLATES } from '../../../main/jobs/templates';
import { UserError } from '../../../main/support/errors';

const data = process.env.SLIPWAY_TEST_DATA;

test("every template is placed on real sites' clusters, or refused with a reason", async ({ skip }) => {
  skip(!data, 'SLIPWAY_TEST_DATA is not set');
  const folder = join(data!, 'slurm/sites');
  const refusal = (error: unknown) => void expect(error).toBeInstanceOf(UserError);
  let placed = 0;
  for (const site of readdirSync(folder).filter((name) => existsSync(join(folder, name, 'slurm.conf')))) {
    const cluster = await loadCluster(join(folder, site)).catch(refusal);
    for (const { id, text } of cluster ? TEMPLATES : []) {
      const job = parseJob(text, id);
      const plan = await Promise.resolve(cluster!)
        .then((it) => placeJob(job, it))
        .catch(refusal);
      if (!plan) continue;
      placed++;
      expect(listRanks(plan)).toHaveLength(job.groups.reduce((sum, group) => sum + group.processes, 0));
      expect(writeScript(plan, { worker: () => ['worker'] }), `${id} on ${site}`).not.toMatch(/NaN|undefined|=0\n#/);
    }
  }
  expect(placed).toBeGreaterThan(100);
});
