import { generateFiles } from '../../main/cluster/generate/files';
import { TEMPLATES } from '../../main/cluster/generate/templates';

/** The files of a cluster in which every node has eight devices. Lines of VE and of GPU nodes take turns. */
export function generatedSite(nodes: number, perLine: number) {
  const groups = [TEMPLATES['a300-8'], TEMPLATES['gpu-8']].map(({ group }, kind) => ({ ...group, nodes: `n${kind}` }));
  const files = generateFiles({ name: 'c', controller: 'localhost', confDir: '/etc/slurm', groups }, '');
  const namesOf = (kind: string) =>
    Array.from({ length: nodes / perLine / 2 }, (_, pair) => 2 * pair + Number(kind)).map((line) =>
      perLine === 1 ? `n${line}` : `r${line}n[1-${perLine}]`,
    );
  const multiplied = (text: string) =>
    text
      .replace(/^NodeName=n([01])(.*\n)/gm, (_, kind, rest) =>
        namesOf(kind)
          .map((name) => `NodeName=${name}${rest}`)
          .join(''),
      )
      .replace(/ Nodes=n([01])/g, (_, kind) => ` Nodes=${namesOf(kind).join()}`);
  // Slurm's own parser refuses a user that this machine lacks.
  const slurm = files['slurm.conf'].replace('SlurmUser=slurm\n', '');
  return { ...files, 'slurm.conf': multiplied(slurm), 'gres.conf': multiplied(files['gres.conf']) };
}
