import { z } from 'zod';
import { reportDevices, type DeviceReport } from './devices/report';
import { reportMpi, reportSsh, type ToolReport } from './devices/tools';
import { operation } from './operation';

export type { DeviceReport, ToolReport };

export interface Diagnosis {
  devices: DeviceReport[];
  mpi: ToolReport;
  ssh: ToolReport;
}

/** Finds every device and has it compute known answers: a few, or with `full`, the whole conformance suite. */
export const doctor = operation(
  z.object({ full: z.boolean().default(false), threads: z.int().min(1).optional() }),
  async ({ full, threads }, { sshConfig }): Promise<Diagnosis> => ({
    devices: await reportDevices(full, threads),
    mpi: await reportMpi(),
    ssh: await reportSsh(sshConfig),
  }),
);
