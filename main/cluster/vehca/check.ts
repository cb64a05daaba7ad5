import { type Checking, startOf } from '../diagnostic';
import { slotOf } from '../gres/devices';
import type { NodeKind } from '../gres/kinds';
import { ownersOf } from '../layout';
import type { Device } from '../model';
import { listed } from '../syntax/hostlists';
import { type Vehca, readVehca } from './check-rules';
import { effectiveRules, hcasOf } from './rules';

function assignHcas({ report }: Checking, file: string, { rules, meant }: Vehca, kinds: NodeKind[]): void {
  const hcas = new Map([...effectiveRules(rules)].map(([id, rule]) => [id, hcasOf(rule)]));
  const lastVeRule = rules.findLast(({ isCpu }) => !isCpu) ?? startOf(file);
  const present = new Set<string>();
  const hostHcas = hcas.get('CPU') ?? [];
  const done = new Set<Device[]>();
  for (const kind of kinds) {
    kind.hostHcas = hostHcas;
    if (done.has(kind.devices)) continue;
    done.add(kind.devices);
    const uncovered: string[] = [];
    for (const device of kind.devices) {
      if (device.kind !== 've') continue;
      const slot = String(slotOf(device));
      present.add(slot);
      device.hcas = hcas.get(slot) ?? [];
      // A VE that gres.conf lacks is reported there.
      if (!meant.has(slot) && (device.file !== null || kind.records.length === 0)) uncovered.push(slot);
    }
    if (uncovered.length === 0) continue;
    const message = `No rule gives VE ${uncovered.join(', ')} of ${listed(kind.names)} an HCA.`;
    report.error('ve-no-hca', lastVeRule, `${message} In a job, the VEs after it move up and get the wrong one.`);
  }
  if (!meant.has('CPU') && meant.size + kinds.length > 0) {
    const message = 'There is no CPU rule, so the host processes of hybrid jobs get no HCA. Add "CPU => mlx5_0:1".';
    report.warning('vehca-no-cpu', rules.at(-1) ?? startOf(file), message);
  }
  for (const rule of kinds.length > 0 ? rules : []) {
    const absent = rule.ids.filter((id) => meant.has(id) && id !== 'CPU' && !present.has(id));
    if (absent.length > 0)
      report.info('vehca-unused', rule, `No node with this file has VE ${absent.slice(0, 16).join(', ')}.`);
  }
}

/** Checks each vehca.conf against the Vector Engines of the nodes that hold it, and gives them their HCAs. */
export function checkVehca(checking: Checking, kinds: NodeKind[]): void {
  const { files, report } = checking;
  const names = Object.keys(files).filter((file) => file === 'vehca.conf' || ownersOf(file, 'vehca.conf'));
  const holders = new Map(names.map((file) => [file, [] as NodeKind[]]));
  for (const kind of kinds.filter(({ devices }) => devices.some((device) => device.kind === 've'))) {
    if (holders.get(kind.vehcaFile)?.push(kind)) continue;
    const message = `There is no vehca.conf here. Unless ${listed(kind.names)} has one, its VEs get no HCA.`;
    report.warning('no-vehca-conf', kind.line.head, message);
  }
  for (const [file, holding] of holders) {
    const vehca = readVehca(checking, file);
    if (vehca) assignHcas(checking, file, vehca, holding);
  }
}
