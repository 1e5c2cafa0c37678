import { baseName } from '../../base/paths';
import type { ScriptFiles } from './actions';
import { inputOf, UNKNOWN_OUTPUT, type Frame } from './frame';
import { FOLDER, hasUnknowns, LONGEST_VALUE, showUnknowns, unknownValue, type Scope } from './scope';

/** Each call keeps the files as they were, so their number bounds the cost of a write. Later ones are logs. */
const MOST_FILES = 500;

function absolutePath(written: string, folder: string): string {
  const path = written.replace(/^~(?=\/|$)/, unknownValue('$HOME'));
  const startsAtTop = path.startsWith('/') || (hasUnknowns(path.charAt(0)) && path.includes('/'));
  const parts: string[] = [];
  for (const part of (startsAtTop || path === FOLDER ? path : `${folder}/${path}`).split('/')) {
    if (part === '..' && parts.length > 1 && parts.at(-1) !== '..') parts.pop();
    else if (parts.length === 0 || (part !== '.' && part !== '')) parts.push(part);
  }
  return parts.join('/') || '/';
}

export const pathIn = (path: string, { scope }: Frame): string => absolutePath(path, scope.read('PWD'));

/** A file's key in `ScriptFiles`: its path from the script's folder, or its whole path if it lies elsewhere. */
const keyOf = (path: string): string => showUnknowns(path.replace(`${FOLDER}/`, ''));

/** A file that came with the script also stands for one of its name in any other folder. */
function keyIn(files: ScriptFiles, path: string): string | undefined {
  const parts = keyOf(path).split('/').slice(-50);
  return parts.map((_, place) => parts.slice(place).join('/')).find((tail) => Object.hasOwn(files, tail));
}

/** The text of a file, among those that came with a script or that it has written. */
export function fileAt(path: string, scope: Scope): string | undefined {
  const key = keyIn(scope.files, absolutePath(path, scope.read('PWD')));
  return key === undefined ? undefined : scope.files[key];
}

export const fileKey = (path: string, scope: Scope): string => keyOf(absolutePath(path, scope.read('PWD')));

/** Undefined if it is not at hand. */
export function textAt(path: string, frame: Frame): string | undefined {
  if (path === '/dev/null') return '';
  return frame.reading.madeFiles.has(fileKey(path, frame.scope)) ? UNKNOWN_OUTPUT : fileAt(path, frame.scope);
}

/** A script may also be found through PATH, or where a container mounts it. */
export function scriptAt(path: string, frame: Frame): string | undefined {
  const { files } = frame.scope;
  const isAlike = (key: string): boolean => key.endsWith(`/${baseName(path)}`) && files[key]?.startsWith('#!') === true;
  const found = textAt(path, frame);
  const key = found === undefined ? Object.keys(files).find(isAlike) : undefined;
  return key === undefined ? found : files[key];
}

/** The end of a file's path that is known. Null if its own name is not. */
export function knownTail(path: string, frame: Frame): string | null {
  const parts = pathIn(path, frame).split('/');
  const start = parts.findLastIndex((part) => part === '' || part === '..' || hasUnknowns(part)) + 1;
  return parts.slice(start).join('/') || null;
}

/** The name to ask for a file by. One that lies elsewhere is asked for by its last part. */
export function nameToAsk(path: string, frame: Frame): string | null {
  const tail = knownTail(path, frame);
  return tail !== null && pathIn(path, frame).startsWith('/') ? baseName(tail) : tail;
}

/** A file that is not at hand reads as unknown, and is noted. */
export function readFile(path: string, frame: Frame): string {
  const text = textAt(path, frame);
  const name = text === undefined && !/^\/(proc|sys|dev|etc)\//.test(path) ? nameToAsk(path, frame) : null;
  const missed = name ?? frame.reading.madeFiles.get(fileKey(path, frame.scope));
  if (missed !== undefined) frame.reading.missedFiles.push(missed);
  frame.scope.spend(text?.length ?? 0);
  return text?.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n') ?? UNKNOWN_OUTPUT;
}

export function removeFile(path: string, frame: Frame): void {
  const { scope, reading } = frame;
  const key = fileKey(path, scope);
  reading.madeFiles.delete(key);
  if (!Object.hasOwn(scope.files, key)) return;
  const others = Object.entries(scope.files).filter(([other]) => other !== key);
  scope.spend(0, others.length);
  scope.files = Object.fromEntries(others);
}

export function writeFile(path: string, text: string, frame: Frame, appends = false, madeFrom?: string): void {
  if (/^\/dev\/(null|std(out|err)|tty)$/.test(path)) return;
  const { scope, reading } = frame;
  const key = fileKey(path, scope);
  const before = Object.hasOwn(scope.files, key) ? scope.files[key] : undefined;
  const isUnknown = text.includes(UNKNOWN_OUTPUT) || (appends && reading.madeFiles.has(key));
  const whole = appends ? (before ?? '') + text : text;
  const count = isUnknown ? 0 : Object.keys(scope.files).length;
  if (isUnknown || whole.length > LONGEST_VALUE || (before === undefined && count >= MOST_FILES)) {
    removeFile(path, frame);
    reading.madeFiles.set(key, inputOf(frame)?.file ?? madeFrom);
    return;
  }
  scope.spend(text.length, count);
  reading.madeFiles.delete(key);
  scope.files = { ...scope.files, [key]: whole };
}

export function changeFolder(path: string, frame: Frame): void {
  const { scope } = frame;
  const before = scope.read('PWD');
  scope.restore('OLDPWD', [before]);
  // A variable that names a folder is taken to hold its whole path.
  scope.restore('PWD', [absolutePath(`${path}/`, before)]);
  scope.export('PWD');
}
