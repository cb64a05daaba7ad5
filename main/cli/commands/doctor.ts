import type { DeviceReport, Diagnosis } from '../../api/devices';
import { UserError } from '../../support/errors';
import { formatBytes } from '../../support/units';
import { defineCommand } from '../command';
import { session } from '../session';
import { table } from '../table';

function describeDevice({ name, problem, memoryBytes = 0, float64, software, auto }: DeviceReport): string {
  if (problem) return name === 'none' ? problem : `${name}: ${problem}`;
  const notes = [
    formatBytes(memoryBytes),
    !float64 && 'no float64',
    software && 'runs on the CPU',
    auto && 'the default',
  ];
  return `${name}: ${notes.filter(Boolean).join(', ')}`;
}

function describe({ devices, mpi, ssh }: Diagnosis): string {
  const state = (usable: boolean): string => (usable ? 'yes' : 'no');
  return table(
    ['Part', 'Usable', 'Details'],
    [
      ...devices.map((device) => [device.kind, state(device.usable), describeDevice(device)]),
      ['MPI', state(mpi.usable), mpi.detail],
      ['SSH', state(ssh.usable), ssh.detail],
    ],
  );
}

export default defineCommand('doctor', 'Find and check devices, MPI and SSH', (command) =>
  command.option('--full', 'run the whole conformance suite on each device').action(async ({ full }) => {
    const { api, options, report } = session(command);
    const diagnosis = await api.devices.doctor({ full, threads: options.threads });
    report(diagnosis, () => describe(diagnosis));
    if (!diagnosis.devices.some(({ usable }) => usable)) {
      throw new UserError('No device works, so solves, simulations and training cannot run on this machine.');
    }
  }),
);
