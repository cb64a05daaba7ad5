import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { readText } from '../support/files';
import { MAIN_FILES, SITE_FILE } from './layout';
import type { Cluster, SiteSettings } from './model';
import { readSite } from './site';

export async function listClusters(workspace: string): Promise<{ name: string; dir: string; site: SiteSettings }[]> {
  const parent = join(workspace, 'clusters');
  const names = existsSync(parent) ? (await readdir(parent)).sort() : [];
  const clusters = names.filter((name) => MAIN_FILES.some((file) => existsSync(join(parent, name, file))));
  return Promise.all(
    clusters.map(async (name) => {
      const settings = await readText(join(parent, name, SITE_FILE)).catch(() => '');
      return { name, dir: join(parent, name), site: readSite({ [SITE_FILE]: settings }) };
    }),
  );
}

/** A cluster as it was read from `host`, with the launcher that the workspace has for that host. */
export async function withSiteSettings(cluster: Cluster, host: string, workspace: string): Promise<Cluster> {
  const own = (await listClusters(workspace)).find(({ site }) => site.host === host && site.launcher);
  return own ? { ...cluster, site: { ...cluster.site, launcher: own.site.launcher } } : cluster;
}
