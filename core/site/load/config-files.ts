import { LIMITS } from '../../base/limits';
import { quoted } from '../../base/spelling';
import type { Files } from '../../plan/plan';
import { CGROUP_KEYS, GRES_KEYS, NODE_KEYS, PARTITION_KEYS, SLURM_KEYS, type KeySet } from '../../syntax/config/keys';
import { readStatements, subjectOf, type Pair, type Statement } from '../../syntax/config/statements';
import { replaceText } from '../../syntax/config/text-edits';
import { Findings, fixWith, startOf } from './findings';

export type ConfigFile = 'slurm.conf' | 'gres.conf' | 'cgroup.conf';

export const fileText = (files: Files, name: string): string | undefined =>
  Object.hasOwn(files, name) ? files[name] : undefined;

/** A plan holds no folders, so `Include /etc/slurm/nodes.conf` finds `nodes.conf`. */
export function includedFiles(files: Files, path: string): string[] {
  if (fileText(files, path) !== undefined) return [path];
  const baseName = (name: string): string => name.slice(name.lastIndexOf('/') + 1);
  const [before = '', after] = baseName(path).split(/\*|%c/);
  const matches = (name: string): boolean =>
    after === undefined
      ? name === before
      : name.startsWith(before) && name.endsWith(after) && !/^(slurm|gres|cgroup)\.conf$/.test(name);
  return Object.keys(files)
    .filter((name) => matches(baseName(name)))
    .sort();
}

/** A file's statements, with those of the files that it includes in their places. */
export function statementsOf(files: Files, root: ConfigFile, findings = new Findings()): Statement[] {
  const visited = new Set<string>();
  function read(file: string): Statement[] {
    visited.add(file);
    const text = fileText(files, file) ?? '';
    if (text.length > LIMITS.fileBytes) {
      findings.error('file-too-large', startOf(file), `The file is over the limit of ${LIMITS.fileBytes / 1e6} MB.`);
      return [];
    }
    return readStatements(file, text).flatMap((statement) => {
      if (statement.include === null) return [statement];
      if (/[ \t]/.test(text.charAt(statement.span.start))) {
        const fix = fixWith('Remove the indent', replaceText(statement, `Include ${statement.include}\n`));
        findings.error('include-indented', statement, 'Slurm takes Include only at the very start of a line.', fix);
      }
      const included = includedFiles(files, statement.include);
      if (included.length === 0) {
        findings.warn(
          'include-missing',
          statement,
          `${quoted(statement.include)} is not among the files, so what it sets is unknown. Import it too.`,
        );
      }
      return included.flatMap((name) => {
        if (!visited.has(name)) return read(name);
        findings.error(
          'include-loop',
          statement,
          `${name} is included more than once.`,
          fixWith('Remove the line', replaceText(statement, '')),
        );
        return [];
      });
    });
  }
  return read(root);
}

/** Lines that open with one of these describe one thing each; all other pairs are settings. */
const RECORD_KEYS = new Map<string, KeySet | null>([
  ['nodename', NODE_KEYS],
  ['partitionname', PARTITION_KEYS],
  ['nodeset', null],
  ['downnodes', null],
  ['poweraction', null],
]);

export const settingsOf = (statements: readonly Statement[]): Pair[] =>
  statements.flatMap((statement) => (RECORD_KEYS.has(subjectOf(statement) ?? '') ? [] : statement.pairs));

/** The keys that a line may hold; null where they are not checked. */
export function keysFor(root: ConfigFile, statement: Statement): KeySet | null {
  if (root !== 'slurm.conf') return root === 'gres.conf' ? GRES_KEYS : CGROUP_KEYS;
  const keys = RECORD_KEYS.get(subjectOf(statement) ?? '');
  return keys === undefined ? SLURM_KEYS : keys;
}
