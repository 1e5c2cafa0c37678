import { LIMITS } from '../../base/limits';
import { decodeText } from '../../syntax/saved-text';
import type { OpenedFile } from './contract';

export const PLAN_EXTENSIONS = ['stepscope', 'json'];
const MOST_FILES = 5000;

/** A file that has been found but not read. */
export interface FoundFile {
  readonly name: string;
  readonly size: number;
  read(): Promise<Uint8Array>;
}

export const isHidden = (path: string): boolean => /(^|\/)\./.test(path);

export const isPlanFileName = (name: string): boolean =>
  PLAN_EXTENSIONS.some((extension) => name.toLowerCase().endsWith(`.${extension}`));

export const planFileName = (name: string): string => (isPlanFileName(name) ? name : `${name}.stepscope`);

export async function readChosen(file: FoundFile): Promise<OpenedFile> {
  if (file.size > LIMITS.fileBytes) {
    throw new Error(`${file.name} is too large: a file can be at most ${LIMITS.fileBytes / 1e6} MB.`);
  }
  return { name: file.name, handle: null, text: decodeText(await file.read()) };
}

/** A site's folder also holds keys, programs and files that only root may read. Those are passed over. */
export async function readFolder(found: AsyncIterable<FoundFile> | Iterable<FoundFile>): Promise<OpenedFile[]> {
  const files: OpenedFile[] = [];
  let seen = 0;
  let characters = 0;
  for await (const candidate of found) {
    const file = await readChosen(candidate).catch(() => null);
    if (file && !file.text.includes('\0')) {
      files.push(file);
      characters += file.text.length;
    }
    if (++seen > MOST_FILES || characters > LIMITS.fileBytes) {
      const limit = `${MOST_FILES} files or ${LIMITS.fileBytes / 1e6} MB of text`;
      throw new Error(
        `This folder holds more than ${limit}. Choose a smaller one, such as the one that holds slurm.conf.`,
      );
    }
  }
  if (files.length === 0) throw new Error('This folder holds no text files that can be read.');
  return files.sort((a, b) => (a.name < b.name ? -1 : 1));
}
