/** The built-in ways to share out the nodes; the first is the default. */
export const METHODS = ['balanced', 'latlon', 'id'] as const;
export type Method = (typeof METHODS)[number];

export const MAX_PARTS = 1024;
