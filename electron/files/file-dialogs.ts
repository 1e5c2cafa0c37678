import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { app, dialog, type BrowserWindow, type FileFilter, type OpenDialogOptions } from 'electron';
import {
  LIMITS,
  PLAN_EXTENSIONS,
  planFileName,
  readFolder,
  safeRelativePath,
  type FilePlace,
  type OpenedFile,
} from '../../core/app';
import type { Payload } from '../protocol';
import { causeOf, leadsOutOf, realPath, walk, writeWhole } from './disk';
import { modifiedAt, type Places } from './places';
import type { Preferences } from './preferences';

type Wanted = Payload<'openFiles'>['what'];
type Exported = Payload<'exportFiles'>['files'];

const PLAN_FILTERS: FileFilter[] = [
  { name: 'Stepscope plans', extensions: PLAN_EXTENSIONS },
  { name: 'All files', extensions: ['*'] },
];

const OPEN_OPTIONS: Readonly<Record<Wanted, OpenDialogOptions>> = {
  plan: { title: 'Open a plan', properties: ['openFile'], filters: PLAN_FILTERS },
  files: { title: 'Open files', properties: ['openFile', 'multiSelections'] },
  folder: { title: 'Open a folder', properties: ['openDirectory'] },
};

/** Opening, saving and exporting, each at a place that the user picks. */
export class FileDialogs {
  #folder = app.getPath('home');

  constructor(
    private readonly window: BrowserWindow,
    private readonly places: Places,
    private readonly preferences: Preferences,
  ) {}

  async open(what: Wanted): Promise<OpenedFile[]> {
    const paths = await this.#askToOpen(OPEN_OPTIONS[what]);
    if (what === 'folder' && paths[0]) return readFolder(walk(paths[0]));
    return Promise.all(paths.map((path) => this.places.open(path)));
  }

  async savePlan(text: string, place: FilePlace): Promise<FilePlace | null> {
    if (Buffer.byteLength(text) > LIMITS.fileBytes) {
      throw new Error(`The plan was not saved: a plan over ${LIMITS.fileBytes / 1e6} MB could not be opened again.`);
    }
    const known = this.places.find(place);
    const path = known?.path ?? (await this.#askToSave(planFileName(place.name), PLAN_FILTERS));
    if (!path) return null;
    const changedElsewhere = known !== null && existsSync(path) && modifiedAt(path) !== known.modified;
    if (changedElsewhere && !(await this.#mayReplace(`${basename(path)} has changed since you opened it.`)))
      return null;
    this.#write(path, text);
    return this.places.grant(path, modifiedAt(path), (known && place.handle) ?? undefined);
  }

  async export(files: Exported): Promise<boolean> {
    const [only, ...others] = files;
    if (!only || others.length > 0) return this.#exportToFolder(files);
    const path = await this.#askToSave(only.name);
    if (path) this.#write(path, only.data);
    return path !== null;
  }

  async #exportToFolder(files: Exported): Promise<boolean> {
    const byName = new Map(files.map(({ name, data }) => [safeRelativePath(name), data]));
    if (byName.size < files.length) throw new Error('Nothing was exported: two of the files would get the same name.');
    const [folder] = await this.#askToOpen({
      title: 'Export to a folder',
      buttonLabel: 'Export here',
      properties: ['openDirectory', 'createDirectory'],
    });
    if (!folder) return false;
    const linked = [...byName.keys()].find((name) => leadsOutOf(folder, name));
    if (linked) {
      const target = realPath(join(folder, linked));
      throw new Error(`Nothing was exported: a link takes ${linked} out of this folder, to ${target}. Choose another.`);
    }
    const taken = [...byName.keys()].filter((name) => existsSync(join(folder, name)));
    if (taken.length > 0 && !(await this.#mayReplace(`This folder already holds ${taken.join(', ')}.`))) return false;
    for (const [name, data] of byName) this.#write(join(folder, name), data);
    return true;
  }

  #write(path: string, data: string | Uint8Array): void {
    const lastWrittenIn = dirname(realPath(path));
    if (lastWrittenIn !== this.preferences.current.lastWrittenIn) this.preferences.change({ lastWrittenIn });
    try {
      writeWhole(path, data);
    } catch (cause) {
      throw new Error(`${basename(path)} was not saved: ${causeOf(cause)}. Any earlier version is intact.`, { cause });
    }
  }

  async #askToOpen(options: OpenDialogOptions): Promise<string[]> {
    const { canceled, filePaths } = await dialog.showOpenDialog(this.window, { defaultPath: this.#folder, ...options });
    if (canceled || !filePaths[0]) return [];
    this.#folder = dirname(filePaths[0]);
    return filePaths;
  }

  async #askToSave(name: string, filters: FileFilter[] = []): Promise<string | null> {
    const { canceled, filePath } = await dialog.showSaveDialog(this.window, {
      defaultPath: join(this.#folder, basename(safeRelativePath(name))),
      filters,
      properties: ['createDirectory', 'showOverwriteConfirmation'],
    });
    if (canceled || !filePath) return null;
    this.#folder = dirname(filePath);
    return filePath;
  }

  async #mayReplace(message: string): Promise<boolean> {
    const { response } = await dialog.showMessageBox(this.window, {
      type: 'warning',
      message,
      detail: 'What is there now will be lost if you replace it.',
      buttons: ['Replace', 'Cancel'],
      defaultId: 1,
      cancelId: 1,
    });
    return response === 0;
  }
}
