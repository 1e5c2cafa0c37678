import { LIMITS } from '../../base/limits';
import type { Files } from '../../plan/plan';
import { cleanText } from '../../syntax/saved-text';
import { includedFiles } from '../load/config-files';
import { baseName, kindOf, type FileKind } from './file-kind';

export interface GivenFile {
  readonly name: string;
  readonly text: string;
}

export interface SortedFile extends GivenFile {
  /** As it came, where `text` is cleaned. */
  readonly saved: string;
  readonly kind: FileKind;
  /** Why it is left out; null where it is to be read. */
  readonly passedOver: string | null;
}

export const CONFIGURATION: readonly FileKind[] = ['slurm.conf', 'included', 'gres.conf', 'cgroup.conf'];

/** CPUs come before the GPUs that are placed by their ids. */
const ORDER: readonly FileKind[] = [
  ...CONFIGURATION,
  'host file',
  'node report',
  'lscpu',
  'hwloc',
  'nvidia-smi topo',
  'script',
  'plan',
  'unknown',
];

const hasOwnName = ({ name, kind }: SortedFile): boolean => baseName(name).toLowerCase() === kind;

const depthOf = ({ name }: GivenFile): number => name.split(/[/\\]/).length;

function detect({ name, text: saved }: GivenFile): SortedFile {
  if (saved.length > LIMITS.fileBytes)
    return {
      name,
      saved,
      text: '',
      kind: 'unknown',
      passedOver: `it is over the limit of ${LIMITS.fileBytes / 1e6} MB`,
    };
  const text = cleanText(saved);
  const kind = kindOf(name, text);
  const isForeign = kind === 'script' || kind === 'plan';
  return {
    name,
    saved,
    text,
    kind,
    passedOver:
      kind === 'unknown'
        ? `it is ${text.trim() === '' ? 'empty' : 'none of the kinds of file that Stepscope reads'}`
        : isForeign
          ? `it is a ${kind}, not part of a cluster`
          : null,
  };
}

/** The base names of the given files that these texts include, directly or through one another. */
function reachedFrom(texts: readonly string[], files: readonly SortedFile[]): Set<string> {
  const given = Object.fromEntries(files.map(({ name, text }) => [baseName(name), text]));
  const reached = new Set<string>();
  const pending = [...texts];
  for (const text of pending) {
    for (const [, path = ''] of text.matchAll(/^[ \t]*include[ \t]+([^\s#]+)/gim)) {
      for (const name of includedFiles(given, path)) {
        if (!reached.has(name)) pending.push(given[name] ?? '');
        reached.add(name);
      }
    }
  }
  return reached;
}

/**
 * Decides what each file is for. A real folder also holds backups, and files with passwords such as slurmdbd.conf:
 * only one file of each of Slurm's three names is taken, and of the rest only what those include.
 */
export function sortFiles(given: readonly GivenFile[], present: Files): SortedFile[] {
  const files = given
    .map(detect)
    .sort((a, b) => Number(hasOwnName(b)) - Number(hasOwnName(a)) || depthOf(a) - depthOf(b));
  const mentioned = reachedFrom([...files.map(({ text }) => text), ...Object.values(present)], files);
  const free = files.filter((file) => hasOwnName(file) || !mentioned.has(baseName(file.name)));
  const settings = free.filter(({ kind }) => kind === 'included');
  const main =
    free.find(({ kind }) => kind === 'slurm.conf') ??
    settings.find(({ text }) => /^[ \t]*NodeName[ \t]*=/im.test(text)) ??
    settings[0];
  const roots = [main, ...['gres.conf', 'cgroup.conf'].map((name) => free.find(({ kind }) => kind === name))];
  const included = reachedFrom(
    [...roots.map((root) => root?.text ?? ''), ...(main ? [] : Object.values(present))],
    files,
  );
  return files
    .map((file): SortedFile => {
      if (roots.includes(file)) return file === main ? { ...file, kind: 'slurm.conf' } : file;
      if (!hasOwnName(file) && included.has(baseName(file.name)) && file.text !== '')
        return { ...file, kind: 'included', passedOver: null };
      if (!CONFIGURATION.includes(file.kind)) return file;
      return {
        ...file,
        passedOver: file.kind === 'included' ? 'no Include line names it' : `another file is the ${file.kind}`,
      };
    })
    .sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
}
