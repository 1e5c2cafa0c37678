import {
  isHidden,
  PLAN_EXTENSIONS,
  readChosen,
  readFolder,
  safeRelativePath,
  type OpenedFile,
} from '../../../core/app';
import { found } from '../dropped-files';
import type { ExportedFile, Host } from '../host';

type Wanted = Parameters<Host['openFiles']>[0];

const DOWNLOAD_LIFETIME_MS = 60_000;

function choose(what: Wanted): Promise<File[]> {
  const input = Object.assign(document.createElement('input'), {
    type: 'file',
    hidden: true,
    multiple: what === 'files',
    webkitdirectory: what === 'folder',
    accept: what === 'plan' ? PLAN_EXTENSIONS.map((extension) => `.${extension}`).join() : '',
  });
  document.body.append(input);
  return new Promise<File[]>((resolve) => {
    for (const event of ['change', 'cancel']) input.addEventListener(event, () => resolve([...(input.files ?? [])]));
    input.click();
  }).finally(() => input.remove());
}

export async function openFiles(what: Wanted): Promise<OpenedFile[]> {
  const files = await choose(what);
  if (what !== 'folder' || files.length === 0) return Promise.all(files.map((file) => readChosen(found(file))));
  const within = files.map((file) => found(file, file.webkitRelativePath.replace(/^[^/]*\//, '')));
  return readFolder(within.filter(({ name }) => !isHidden(name)));
}

export function download({ name, data }: ExportedFile): void {
  const href = URL.createObjectURL(new Blob([data], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: safeRelativePath(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_LIFETIME_MS);
}
