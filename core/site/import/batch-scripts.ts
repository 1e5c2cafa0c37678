import { baseName } from '../../base/paths';
import { cleanText } from '../../syntax/saved-text';
import { hasDirectives, isShellScript } from '../../syntax/shell/script-file';
import { kindOf } from './file-kind';
import type { GivenFile } from './sort-files';

/** The last part of each word outside comments. */
export const namesIn = (text: string): Set<string> => new Set(text.replace(/(^|\s)#.*/g, '').match(/[\w.+@-]+/g));

/** A guide or a job's output can quote directives too, and a wrapper has none. */
function likelihood({ name, text }: GivenFile): number {
  const clean = cleanText(text).trimStart();
  if (!hasDirectives(clean)) return /^[^#\n]*\b(srun|mpirun|mpiexec)\s/m.test(clean) ? 1 : 0;
  const isScript = isShellScript(clean) || clean.startsWith('#');
  return isScript && !/(\.(md|rst|out|err|log|bak|orig)|~)$/i.test(name) ? 3 : 2;
}

/** In a folder of users' work. Guides and logs quote scripts, and one with no directive and no srun is a wrapper. */
export function isBatchScript(name: string, text: string): boolean {
  if (/\.(slurm|sbatch|sl|sb|pbs)$/i.test(name)) return true;
  if (/\.(md|rst|html?|ipynb|out|err|log|diff|patch)$/i.test(name)) return false;
  return /#(SBATCH|PBS)\b|^[^#\n]*\bsrun\s/m.test(text) && kindOf(name, text) === 'script';
}

/** Of scripts that came together, those to submit: the likeliest kind, but for those that another of them calls. */
export function batchScriptsAmong<File extends GivenFile>(scripts: readonly File[]): File[] {
  const rated = scripts.map((file) => ({ file, rating: likelihood(file), names: namesIn(file.text) }));
  const best = Math.max(...rated.map(({ rating }) => rating));
  const likely = rated.filter(({ rating }) => rating === best);
  const uncalled = likely.filter(({ file }) =>
    likely.every((other) => other.file === file || !other.names.has(baseName(file.name))),
  );
  return (uncalled.length > 0 ? uncalled : likely).map(({ file }) => file);
}
