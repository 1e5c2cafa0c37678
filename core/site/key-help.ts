import { DIFFERENCES, RULE_NAMES, slurmOf, type Slurm } from '../releases/rules';
import { CGROUP_KEYS, OTHER_RECORD_KEYS, SLURM_KEYS, TOPOLOGY_KEYS } from '../syntax/config/keys';
import { readStatements, subjectOf, type Statement } from '../syntax/config/statements';
import { TOPOLOGY_CONF } from '../syntax/config/topology-written';
import { isConfigFile, keysFor, type ConfigFile } from './load/config-files';
import { historyOf, isOwnTo, isTooNew, placeOfLine } from './load/release-settings';
import { retiredKeyOf } from './load/retired-checks';

/** A line of one of a site's files. A file that Slurm does not look for by name counts as a part of slurm.conf. */
export interface ConfigLine {
  readonly file: string;
  readonly text: string;
  readonly release: string | undefined;
}

type Root = ConfigFile | typeof TOPOLOGY_CONF;

const rootOf = (file: string): Root => (isConfigFile(file) || file === TOPOLOGY_CONF ? file : 'slurm.conf');

const statementOf = (text: string): Statement | undefined => readStatements('', text)[0];

function openingKeys(root: Root, slurm: Slurm): string[] {
  if (root === 'gres.conf') return ['AutoDetect', 'Name', 'NodeName'];
  if (root === TOPOLOGY_CONF) {
    const sizes = slurm.rules.readsBlockLevels ? 'BlockLevels' : 'BlockSizes';
    return ['BlockName', sizes, ...(slurm.rules.hasRingsAndToruses ? ['RingName'] : []), 'SwitchName'];
  }
  const listed = RULE_NAMES.flatMap((rule) => DIFFERENCES[rule].settings?.[root] ?? []);
  const own = listed.filter((key) => !key.includes('=') && isOwnTo(slurm, root, key));
  const isCurrent = (key: string): boolean => {
    const line = statementOf(`${key}=none`);
    return line !== undefined && !isTooNew(slurm, root, key) && !retiredKeyOf(root, line, slurm);
  };
  return [...new Set([...(root === 'slurm.conf' ? SLURM_KEYS : CGROUP_KEYS).values(), ...own])].filter(isCurrent);
}

function followingKeys(root: Root, line: Statement, slurm: Slurm): string[] {
  const subject = subjectOf(line) ?? '';
  const keys =
    root === TOPOLOGY_CONF ? TOPOLOGY_KEYS.get(subject) : (keysFor(root, line) ?? OTHER_RECORD_KEYS.get(subject));
  // A setting has its line to itself.
  if (!keys || keys === SLURM_KEYS || keys === CGROUP_KEYS) return [];
  const place = placeOfLine(root, line);
  return [...keys].flatMap(([name, key]) =>
    isTooNew(slurm, place, name) || line.pairs.some((pair) => pair.name === name) ? [] : key,
  );
}

/** The keys that the release takes next, where `text` is the line up to the key. */
export function keysAfter({ file, text, release }: ConfigLine): string[] {
  const [root, slurm, line] = [rootOf(file), slurmOf(release), statementOf(text)];
  if (text.includes('#')) return [];
  return (line ? followingKeys(root, line, slurm) : openingKeys(root, slurm)).sort();
}

/** Which releases have the key at an offset of a line. Null where there is no key, or all have it. */
export function keyHistoryAt({ file, text }: Omit<ConfigLine, 'release'>, offset: number): string | null {
  const line = statementOf(text);
  const pair = line?.pairs.find(({ span, key }) => span.start <= offset && offset <= span.start + key.length);
  const history = line && pair ? historyOf(placeOfLine(rootOf(file), line), pair.name) : '';
  return history === '' ? null : `Not every release of Slurm has ${pair?.key}.${history}`;
}
