import { realpathSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import {
  endingsOf,
  FileGatherer,
  SCRIPT_FILE_LIMITS,
  type Files,
  type Plan,
  type Result,
  type Service,
} from '../core/app';
import { problemOf, readText } from './files';
import { warn } from './output';
import { isFile } from './read-folder';

function readInside(folder: string, wanted: string): Result<string, string> | null {
  if (wanted.split('/').includes('..') || wanted.includes('\0')) return null;
  const path = endingsOf(wanted)
    .map((ending) => join(folder, ending))
    .find(isFile);
  if (path === undefined) return null;
  if (!realpathSync(path).startsWith(join(realpathSync(folder), sep)))
    return { ok: false, problem: 'it is a link that leads out of the script’s folder' };
  try {
    return { ok: true, value: readText(path, SCRIPT_FILE_LIMITS.bytes) };
  } catch (error) {
    return { ok: false, problem: problemOf(path, error) };
  }
}

/**
 * The plan that `planWith` makes of a script and of the files that it asks for, as far as they lie in or under its folder.
 * A script from standard input or a pipe has no folder.
 */
export function withScriptFiles(service: Service, path: string, planWith: (files?: Files) => Plan): Plan {
  let plan = planWith();
  const id = plan.commands[0]?.id;
  if (path === '-' || id === undefined || !isFile(path) || path.startsWith('/dev/')) return plan;
  const gatherer = new FileGatherer({}, (wanted) => readInside(dirname(resolve(path)), wanted));
  while (gatherer.take(service.listWantedFiles({ plan, id }))) plan = planWith(gatherer.files);
  for (const [name, problem] of gatherer.refused) warn(`${path}: warning: ${name} was not read: ${problem}.`);
  return plan;
}
