import { type Checking, NO_SLURMCTLD, excerpt } from '../diagnostic';
import type { Scheduling } from '../model';
import { type Document, recordsOf } from '../schema/document';
import { type Pair, lastPair } from '../syntax/lexer';
import { parseList } from '../syntax/values';

/** The trackable resources that Slurm counts without being asked. */
const BUILT_IN = /^(billing|cpu|energy|fs\/disk|mem|node|pages|vmem)$/i;
const OPTIONAL = /^(bb|fs|gres|ic|license)\/./i;

function checkTracked({ report }: Checking, pair: Pair, hasDatabase: boolean): void {
  for (const name of parseList(pair.value).filter((item) => !BUILT_IN.test(item))) {
    if (!OPTIONAL.test(name)) {
      report.error('tres', pair, `"${excerpt(name)}" is not a resource such as gres/gpu, so ${NO_SLURMCTLD}.`);
    } else if (!hasDatabase) {
      const remedy = 'Set AccountingStorageType=accounting_storage/slurmdbd, or leave it out.';
      report.error('tres', pair, `Only slurmdbd can track ${excerpt(name)}, so ${NO_SLURMCTLD}. ${remedy}`);
    }
  }
}

function checkWeights({ report }: Checking, pair: Pair, tracked: Set<string>, hasDatabase: boolean): void {
  for (const item of parseList(pair.value)) {
    const name = /^([^=]+)=[-+]?\.?\d/.exec(item)?.[1].toLowerCase();
    if (name === undefined) {
      report.error('tres', pair, `"${excerpt(item)}" is not a weight such as CPU=1.5, so ${NO_SLURMCTLD}.`);
    } else if (!BUILT_IN.test(name) && !tracked.has(name.split(':')[0])) {
      // The database remembers resources that slurm.conf no longer lists.
      const outcome = hasDatabase ? `${NO_SLURMCTLD} unless slurmdbd knows it` : NO_SLURMCTLD;
      const message = `AccountingStorageTRES does not list ${excerpt(name)}, so ${outcome}.`;
      report.add(hasDatabase ? 'warning' : 'error', 'tres', pair, message);
    }
  }
}

/** The resources that accounting tracks, and the weights that priority and billing give them. */
export function checkTres(checking: Checking, slurm: Document, { accounting }: Scheduling): void {
  const hasDatabase = accounting || !slurm.complete;
  const listed = slurm.settings.pair('AccountingStorageTRES');
  if (listed) checkTracked(checking, listed, hasDatabase);
  const tracked = new Set(parseList(listed?.value.toLowerCase()).map((name) => name.split(':')[0]));
  const weights = recordsOf(slurm, 'PartitionName').map(({ pairs }) => lastPair(pairs, 'TRESBillingWeights'));
  if (slurm.settings.has('PriorityType', 'multifactor')) weights.push(slurm.settings.pair('PriorityWeightTRES'));
  for (const pair of weights) if (pair) checkWeights(checking, pair, tracked, hasDatabase);
}
