import { stringify } from 'yaml';
import { z } from 'zod';
import { parseYaml } from '../support/yaml';
import { Report } from './diagnostic';
import { SITE_FILE } from './layout';
import { type ConfigFiles, LAUNCHERS, type SiteSettings } from './model';
import { RELEASES } from './release';

const siteFile = z.strictObject({
  version: z.literal(1).optional(),
  host: z.string().min(1).optional(),
  // Unquoted, YAML reads a release as a number.
  slurm: z.preprocess((value) => (typeof value === 'number' ? String(value) : value), z.enum(RELEASES)).optional(),
  launcher: z.enum(LAUNCHERS).optional(),
});

export function readSite(files: ConfigFiles, report = new Report()): SiteSettings {
  if (!Object.hasOwn(files, SITE_FILE)) return {};
  const parsed = parseYaml(files[SITE_FILE], siteFile, (data) => data ?? {});
  if (parsed.ok) return { host: parsed.value.host, slurm: parsed.value.slurm, launcher: parsed.value.launcher };
  const lines = files[SITE_FILE].split('\n');
  for (const { line, message } of parsed.problems) {
    const from = lines.slice(0, line - 1).reduce((offset, text) => offset + text.length + 1, 0);
    const at = { file: SITE_FILE, line, from, to: from + (lines[line - 1]?.length ?? 0) };
    report.warning('site-settings', at, `${message} Slipway ignores this file until it is mended.`);
  }
  return {};
}

export function formatSite(site: SiteSettings): string {
  return `# Slipway's own settings for this cluster: host, slurm and launcher.\n${stringify({ version: 1, ...site })}`;
}
