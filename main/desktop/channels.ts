export const CHANNELS = {
  request: 'slipway:request',
  reply: 'slipway:reply',
  command: 'slipway:command',
  desktop: 'slipway:desktop',
} as const;
