import { z } from 'zod';

const word = (what: string): z.ZodString =>
  z.string().regex(/^[a-z\d][\w.-]*$/i, `${what} has only letters, digits, ".", "_" and "-"`);
const count = (most: number): z.ZodNumber => z.number().int().min(1).max(most);

const nodeGroup = z
  .strictObject({
    nodes: z.string().regex(/^[a-z\d][\w.,[\]-]*$/i, 'Nodes are a hostlist such as node[01-16]'),
    partition: word('A partition name'),
    sockets: count(64),
    coresPerSocket: count(1024),
    threadsPerCore: count(8),
    memoryMiB: count(2 ** 32),
    /** The type of each device in a node. A type that begins with "ve" is a Vector Engine. */
    deviceType: word('A device type').optional(),
    devices: z.number().int().min(0).max(64).default(0),
    /** InfiniBand adapters, which matter only with Vector Engines. */
    hcas: count(16).default(1),
  })
  .refine(({ devices, deviceType }) => devices === 0 || deviceType !== undefined, {
    path: ['deviceType'],
    message: 'Devices need a type, such as h100 or ve1',
  });

export const clusterName = word('A cluster name').max(40);

/** The short form from which a whole configuration is written. */
export const clusterSpec = z.strictObject({
  controller: word('A host name').default('head'),
  /** Where the files will be on the nodes. */
  confDir: z
    .string()
    .regex(/^\/[\w./-]*$/, 'The folder is a full path without blanks')
    .default('/etc/slurm'),
  groups: z.array(nodeGroup).min(1).max(256),
});

export type ClusterSpec = z.output<typeof clusterSpec> & { name: string };
export type NodeGroup = z.output<typeof nodeGroup>;
