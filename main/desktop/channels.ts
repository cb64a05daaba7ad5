export const CHANNELS = {
  connect: 'slipway:connect',
  command: 'slipway:command',
  desktop: 'slipway:desktop',
} as const;
