import type { Bridge, Payload, RequestName, Responses } from '../../../electron/protocol';
import { pageWith } from '../carried-plan';
import { found, readDropped } from '../dropped-files';
import type { Host } from '../host';
import { messageOf, readChosen, unwrap, type CoreWorker } from '../../../core/app';
import { supervise, windowService } from '../supervisor';

declare global {
  interface Window {
    /** Set by the desktop app's preload script. */
    readonly stepscope?: Bridge;
  }
}

export function createDesktopHost(bridge: Bridge): Host {
  let report: (message: string) => void = () => undefined;
  let runCommand: (id: string) => void = () => undefined;
  let lastThread = 0;
  bridge.listen('problem', (message) => report(message));
  bridge.listen('command', (id) => runCommand(id));

  const ask = async <Name extends RequestName>(name: Name, payload: Payload<Name>): Promise<Responses[Name]> =>
    unwrap(await bridge.request(name, payload));
  const tell = <Name extends RequestName>(name: Name, payload: Payload<Name>): void =>
    void ask(name, payload).catch((error: unknown) => report(messageOf(error)));

  function spawnThread(): CoreWorker {
    const thread = ++lastThread;
    return {
      call: (call) => ask('call', { thread, ...call }),
      terminate: () => tell('stopThread', { thread }),
    };
  }

  return {
    kind: 'desktop',
    service: windowService(spawnThread),
    startWorker: () => supervise(spawnThread),
    start: () => ask('start', {}),
    openFiles: (what) => ask('openFiles', { what }),
    readDropped: (data) =>
      readDropped(data, async (file) => unwrap(await bridge.openDropped(file)) ?? readChosen(found(file))),
    savePlan: ({ text }, { name, handle }) => ask('savePlan', { text, place: { name, handle } }),
    isSameFile: (one, other) => ask('isSameFile', { one, other }),
    exportFiles: (files) => ask('exportFiles', { files: [...files] }),
    pageWith,
    setDocument: ({ name, handle }, title, unsaved) => tell('setDocument', { place: { name, handle }, title, unsaved }),
    noteEdit: (name) => tell('noteEdit', { name }),
    copies: {
      list: () => ask('listCopies', {}),
      read: (id) => ask('readCopy', { id }),
      discard: (id) => ask('discardCopy', { id }),
      keepReplaced: (work) => ask('keepReplaced', { work }),
    },
    setMenu(entries, run) {
      runCommand = run;
      tell('setMenu', {
        entries: entries.map(({ id, label, menu, group, keys, enabled }) => ({
          id,
          label,
          menu,
          group,
          keys,
          enabled,
        })),
      });
    },
    onOpen: (listener) => bridge.listen('open', listener),
    onProblem: (listener) => {
      report = listener;
    },
    copy: async (text) => void (await ask('copy', { text })),
  };
}
