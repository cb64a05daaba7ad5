import { posix } from 'node:path';
import { z } from 'zod';
import { analyse, errorsOf } from '../../cluster/analyse';
import { isInside } from '../../cluster/folder';
import { generateFiles } from '../../cluster/generate/files';
import { type ClusterSpec, clusterSpec } from '../../cluster/generate/spec';
import { TEMPLATES, type TemplateName, machineGroup } from '../../cluster/generate/templates';
import { PROLOG_FILE } from '../../cluster/layout';
import { detectMachine } from '../../cluster/local';
import type { ConfigFiles, SiteSettings } from '../../cluster/model';
import type { HostConfiguration } from '../../remote/configuration';
import { UserError } from '../../support/errors';
import { readText } from '../../support/files';
import { locate } from '../../support/locations';
import { validate } from '../../support/schema-problems';
import { loadYaml } from '../../support/yaml';
import type { Context } from '../operation';

/** What a new cluster is made from. */
export const source = z.discriminatedUnion('from', [
  z.object({ from: z.literal('form'), form: clusterSpec }),
  z.object({ from: z.literal('file'), file: z.string() }),
  z.object({
    from: z.literal('template'),
    template: z.enum(Object.keys(TEMPLATES) as TemplateName[]),
    nodes: z.string().optional(),
    controller: z.string().optional(),
  }),
  z.object({ from: z.literal('machine') }),
  z.object({ from: z.literal('host'), host: z.string().min(1) }),
]);

export type Source = z.input<typeof source>;

interface Created {
  files: ConfigFiles;
  site: SiteSettings;
}

export function readProlog(): Promise<string> {
  return readText(locate('resources', PROLOG_FILE));
}

export async function hostConfiguration(host: string, context: Context): Promise<HostConfiguration> {
  return (await import('../hosts')).configuration.run({ host }, context);
}

/** Refuses a form from which Slurm would refuse the files, such as one that names a node twice. */
async function generate(spec: ClusterSpec, knowsAffinity = true): Promise<Created> {
  const files = generateFiles(spec, await readProlog(), knowsAffinity);
  const error = errorsOf(analyse(files)).at(0);
  if (error) throw new UserError(`These nodes would not work: ${error.message}`);
  return { files, site: {} };
}

async function fromMachine(name: string): Promise<Created> {
  const { findDevices } = await import('../../compute/devices');
  const machine = await detectMachine(findDevices('cuda').devices);
  return generate(
    { ...validate(clusterSpec, { controller: machine.name, groups: [machineGroup(machine)] }), name },
    false,
  );
}

/** A file included by its full path is kept under the tail of that path, where the checks look for it. */
async function fromHost(host: string, context: Context): Promise<Created> {
  const { dir, files, release } = await hostConfiguration(host, context);
  const nameOf = (path: string): string =>
    [posix.relative(dir, posix.resolve(dir, path)), posix.resolve(dir, path).slice(1)].find(isInside)!;
  const renamed = Object.entries(files).map(([path, text]) => [nameOf(path), text] as const);
  return { files: Object.fromEntries(renamed), site: { host, slurm: release } };
}

export async function filesFrom(chosen: z.output<typeof source>, name: string, context: Context): Promise<Created> {
  switch (chosen.from) {
    case 'form':
      return generate({ ...chosen.form, name });
    case 'file':
      return generate({ ...loadYaml(chosen.file, await readText(chosen.file), clusterSpec), name });
    case 'template': {
      const { group } = TEMPLATES[chosen.template];
      const form = { controller: chosen.controller, groups: [{ ...group, nodes: chosen.nodes ?? group.nodes }] };
      return generate({ ...validate(clusterSpec, form), name });
    }
    case 'machine':
      return fromMachine(name);
    case 'host':
      return fromHost(chosen.host, context);
  }
}
