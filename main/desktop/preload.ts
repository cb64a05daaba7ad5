import { contextBridge, ipcRenderer } from 'electron';
import type { Bridge } from '../api/bridge';
import { CHANNELS } from './channels';

interface PortMessage {
  source: unknown;
  data: unknown;
  ports: Parameters<typeof ipcRenderer.postMessage>[2];
}

declare function addEventListener(type: 'message', listener: (message: PortMessage) => void): void;

// A port cannot cross the context bridge.
addEventListener('message', ({ source, data: role, ports }) => {
  if (source === globalThis) ipcRenderer.postMessage(CHANNELS.connect, role, ports);
});

const bridge: Bridge = {
  onCommand: (listener) => void ipcRenderer.on(CHANNELS.command, (_, id) => listener(id)),
  desktop: (name, options) => ipcRenderer.invoke(CHANNELS.desktop, name, options),
};

contextBridge.exposeInMainWorld('slipway', bridge);
