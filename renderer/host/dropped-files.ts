import { isHidden, readChosen, readFolder, type FoundFile, type OpenedFile } from '../../core/app';

export const found = (file: File, name = file.name): FoundFile => ({
  name,
  size: file.size,
  read: async () => new Uint8Array(await file.arrayBuffer()),
});

const isFolder = (entry: FileSystemEntry | null): entry is FileSystemDirectoryEntry => entry?.isDirectory === true;

async function* walk(folder: FileSystemDirectoryEntry, prefix = ''): AsyncGenerator<FoundFile> {
  const reader = folder.createReader();
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve) => reader.readEntries(resolve, () => resolve([])));
    if (batch.length === 0) return;
    for (const entry of batch.filter(({ name }) => !isHidden(name))) {
      if (isFolder(entry)) {
        yield* walk(entry, `${prefix}${entry.name}/`);
        continue;
      }
      const file = await new Promise<File | null>((resolve) =>
        (entry as FileSystemFileEntry).file(resolve, () => resolve(null)),
      );
      if (file) yield found(file, prefix + entry.name);
    }
  }
}

async function* walkHandle(folder: FileSystemDirectoryHandle, prefix = ''): AsyncGenerator<FoundFile> {
  for await (const [name, handle] of folder.entries()) {
    if (isHidden(name)) continue;
    if (handle.kind === 'directory') {
      yield* walkHandle(handle, `${prefix}${name}/`);
      continue;
    }
    const file = await handle.getFile().catch(() => null);
    if (file) yield found(file, prefix + name);
  }
}

type HandleItem = DataTransferItem & { getAsFileSystemHandle?: () => Promise<FileSystemDirectoryHandle> };

export async function readDropped(
  data: DataTransfer,
  readOne = (file: File): Promise<OpenedFile> => readChosen(found(file)),
): Promise<OpenedFile[]> {
  // The browser empties `data` when the event returns, so every item is taken before the first await.
  const reads = [...data.items].map(async (item: HandleItem) => {
    const entry = item.webkitGetAsEntry();
    // Chromium lets a page that was opened from disk read a folder's handle, but not its entry.
    if (isFolder(entry) && location.protocol === 'file:' && item.getAsFileSystemHandle)
      return readFolder(walkHandle(await item.getAsFileSystemHandle()));
    if (isFolder(entry)) return readFolder(walk(entry));
    const file = item.getAsFile();
    return file ? [await readOne(file)] : [];
  });
  return (await Promise.all(reads)).flat();
}
