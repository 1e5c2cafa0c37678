import { LIMITS } from '../../base/limits';
import { baseName } from '../../base/paths';
import { fail, succeed, type Failure, type Result } from '../../base/result';
import { quoted } from '../../base/spelling';
import { hasUnknowns, showUnknowns, unknownsIn } from '../../syntax/shell/scope';
import type { Launch } from './launch';

/** Why there are no workers to show. */
export type Obstacle = Partial<Pick<Launch, 'problem' | 'guessedMpi' | 'unknown' | 'expression' | 'file'>>;
export type Reading<Value> = Result<Value, Obstacle>;

/** What a launcher's reader finds out. */
export type Started = Omit<Launch, 'launcher' | keyof Obstacle>;

export const refuses = (problem: string): Failure<Obstacle> => fail({ problem });

export const notModelled = (what: string): Failure<Obstacle> =>
  fail({ unknown: `${what} is not modelled, so its workers are not shown.` });

export const isWhollyUnknown = (word: string): boolean => unknownsIn(word)[0] === showUnknowns(word);

export function restsOn(text: string, launcher: string): Failure<Obstacle> {
  const [expression = text] = unknownsIn(text);
  const unknown = `${expression} is known only when the script runs, so the workers of ${launcher} are not shown.`;
  return fail({ unknown, expression });
}

export const unknownGpus = (launcher: string): Failure<Obstacle> =>
  fail({ unknown: `${launcher} starts a worker for each GPU that it sees, and how many it sees is unknown.` });

export const tooMany = (launcher: string): Failure<Obstacle> =>
  fail({ unknown: `${launcher} would start more than ${LIMITS.cpusPerNode} workers on a node, which are not shown.` });

/** The value of an option that takes a whole number. */
export function readCount(text: string, option: string, launcher: string): Reading<number> {
  if (hasUnknowns(text)) return restsOn(text, launcher);
  if (/^\s*\d{1,9}\s*$/.test(text)) return succeed(Number(text));
  return refuses(`${option} needs a whole number, and is given ${text === '' ? 'nothing' : quoted(text)}.`);
}

/** A file that came with the script. Its folder is often named by a variable, so its last name will do. */
export function readFile(files: Readonly<Record<string, string>>, path: string, launcher: string): Reading<string> {
  const name = baseName(path);
  const paths = Object.keys(files);
  const found =
    paths.find((other) => other === path.replace(/^\.\//, '')) ??
    paths.find((other) => path.endsWith(`/${other}`)) ??
    paths.find((other) => baseName(other) === name);
  const text = found === undefined ? undefined : files[found];
  if (text !== undefined) return succeed(text.replace(/^\uFEFF/, '').replaceAll('\r', ''));
  if (hasUnknowns(name)) return restsOn(name, launcher);
  const file = hasUnknowns(path) || path.startsWith('/') ? name : path.replace(/^\.\//, '');
  return fail({ unknown: `${launcher} reads ${showUnknowns(path)}, so its workers are not shown without it.`, file });
}
