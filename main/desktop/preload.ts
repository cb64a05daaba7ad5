import { contextBridge, ipcRenderer } from 'electron';
import type { Bridge } from '../api/bridge';
import { CHANNELS } from './channels';

const bridge: Bridge = {
  send: (request) => ipcRenderer.send(CHANNELS.request, request),
  onReply: (listener) => void ipcRenderer.on(CHANNELS.reply, (_, reply) => listener(reply)),
  onCommand: (listener) => void ipcRenderer.on(CHANNELS.command, (_, id) => listener(id)),
  desktop: (name, options) => ipcRenderer.invoke(CHANNELS.desktop, name, options),
};

contextBridge.exposeInMainWorld('slipway', bridge);
