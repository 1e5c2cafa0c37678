import { contextBridge, ipcRenderer, webUtils } from 'electron';
import { CHANNELS } from './channels';
import type { Bridge } from './protocol';

type Listener = (value: unknown) => void;

const listeners = new Map<string, Listener>();
const unheard = new Map<string, unknown>();

ipcRenderer.on(CHANNELS.event, (_event, name: string, value: unknown) => {
  const listener = listeners.get(name);
  if (listener) listener(value);
  else unheard.set(name, value);
});

const bridge: Bridge = {
  request: (name, payload) => ipcRenderer.invoke(CHANNELS.request, name, payload),
  // Only a file that the user really dropped has a path, so the page cannot make one up.
  openDropped: (file) => ipcRenderer.invoke(CHANNELS.dropped, webUtils.getPathForFile(file)),
  listen(name, listener) {
    listeners.set(name, listener as Listener);
    if (unheard.has(name)) (listener as Listener)(unheard.get(name));
    unheard.delete(name);
  },
};

contextBridge.exposeInMainWorld('stepscope', bridge);
