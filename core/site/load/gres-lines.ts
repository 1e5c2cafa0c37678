import { expandHostlist } from '../../base/hostlist';
import { LIMITS } from '../../base/limits';
import { parseCount } from '../../base/quantities';
import { commaList, quoted } from '../../base/spelling';
import { isSharedGres } from '../../model/gres';
import type { Settings } from '../../model/settings';
import { findPair, subjectOf, type Pair, type Statement } from '../../syntax/config/statements';
import { removePair } from '../../syntax/config/text-edits';
import { fixWith, type Findings } from './findings';
import { readHostlist } from './records';
import { isTooNew } from './release-settings';

/** One line of gres.conf. */
export interface GresLine {
  readonly statement: Statement;
  /** Among the lines of its file and those that it includes. */
  readonly place: number;
  /** Null where it applies to every node. */
  readonly nodes: ReadonlySet<string> | null;
  /** Null on a line that only sets AutoDetect. */
  readonly name: string | null;
  readonly autoDetect: string | null;
  readonly type: string | null;
  /** The files of each device: one, or several for a MIG instance. */
  readonly devices: readonly (readonly string[])[];
  readonly count: number;
  readonly cores: Pair | null;
  readonly links: readonly number[] | null;
  /** In lower case; null without `Flags=`. */
  readonly flags: readonly string[] | null;
  /** What Slurm will stop at, but only on a node that reads this line. */
  readonly report: (findings: Findings) => void;
}

function readLinks(pair: Pair | undefined): number[] | null {
  const links = commaList(pair?.value).map(Number);
  const valid = links.every((count) => Number.isInteger(count) && count >= -2 && count <= 1023);
  return valid && links.filter((count) => count === -1).length === 1 ? links : null;
}

/** Slurm looks for these words anywhere in the value, and takes the first of them that it finds. */
const DETECTORS = ['full', 'nvml', 'rsmi', 'oneapi', 'nrt', 'nvidia'];

function readAutoDetect(statement: Statement, settings: Settings, findings: Findings): string | null {
  const pair = findPair(statement.pairs, 'autodetect');
  if (!pair) return null;
  const value = pair.value.toLowerCase();
  const known = DETECTORS.filter((word) => !isTooNew(settings, 'gres.conf', pair.name, word));
  const mode = value === 'off' ? value : known.find((word) => value.includes(word));
  if (isTooNew(settings, 'gres.conf', pair.name, value)) return null;
  if (subjectOf(statement) === 'name')
    findings.warn('value-ignored', pair, 'Slurm ignores AutoDetect on a line that starts with Name.');
  else if (mode === undefined)
    findings.warn(
      'value-ignored',
      pair,
      `Slurm ignores AutoDetect=${quoted(pair.value)}: it takes off or one of ${known.join(', ')}.`,
    );
  else return mode;
  return null;
}

/** In some releases any `Flags=` of a GPU chooses its variables, so one without a vendor's flag chooses none. */
function readFlags(pair: Pair | undefined, name: string | null, settings: Settings): string[] | null {
  if (!pair) return null;
  const flags = commaList(pair.value.toLowerCase()).filter((flag) => !isTooNew(settings, 'gres.conf', pair.name, flag));
  const keepsDefault = settings.rules.gpuFlagsKeepDefaultVariables || name !== 'gpu';
  return keepsDefault || flags.some((flag) => flag.endsWith('_env')) ? flags : [...flags, 'no_gpu_env'];
}

function readLine(statement: Statement, place: number, settings: Settings, fileFindings: Findings): GresLine {
  const get = (...names: string[]): Pair | undefined => findPair(statement.pairs, ...names);
  const [nodes, file, multiple, countPair, linksPair] = [
    get('nodename'),
    get('file') ?? get('files'),
    get('multiplefiles'),
    get('count'),
    get('links', 'link'),
  ];
  const written = get('name')?.value ?? null;
  const name = settings.gresTypes.find((known) => known.toLowerCase() === written?.toLowerCase()) ?? written;
  const isList = (pair: Pair): boolean => {
    const list = expandHostlist(pair.value, 1);
    return list.ok || list.problem !== 'malformed';
  };
  const paths = (pair: Pair): string[] => (isList(pair) ? readHostlist(pair, fileFindings, LIMITS.devicesPerNode) : []);
  const devices = multiple ? [paths(multiple)] : file ? paths(file).map((path) => [path]) : [];
  const count = countPair ? parseCount(countPair.value.replace(/^\+/, '')) : null;
  const links = readLinks(linksPair);
  const shared = isSharedGres(name ?? '');

  function report(findings: Findings): void {
    const list = multiple ?? file;
    if (list && !isList(list)) findings.badValue(list, 'device files such as /dev/nvidia[0-3]');
    if (file && multiple)
      findings.error(
        'file-and-multiple',
        multiple,
        'File and MultipleFiles exclude each other.',
        fixWith('Remove File', removePair(statement, file)),
      );
    if (multiple && devices[0]?.length === 1)
      findings.error('multiple-files', multiple, 'MultipleFiles needs two files or more; use File for one.');
    if (countPair && count === null) findings.badValue(countPair, 'a count such as 4 or 2G');
    if (countPair && count !== null && devices.length > 0 && count !== devices.length && !shared) {
      const message = `Count=${count} does not match the ${devices.length} in File.`;
      findings.error('count-mismatch', countPair, message, fixWith('Remove Count', removePair(statement, countPair)));
    }
    if (linksPair && !links) {
      const message = `Slurm ignores Links=${quoted(linksPair.value)}: it needs a number for each GPU, with one -1 for this GPU.`;
      findings.warn('bad-links', linksPair, message, fixWith('Remove Links', removePair(statement, linksPair)));
    }
  }

  return {
    statement,
    place,
    nodes: nodes ? new Set(readHostlist(nodes, fileFindings, LIMITS.nodes, 'warning')) : null,
    name,
    autoDetect: readAutoDetect(statement, settings, fileFindings),
    type: get('type')?.value || null,
    devices,
    count: (shared || devices.length === 0 ? count : null) ?? Math.max(1, devices.length),
    cores: get('cores') ?? get('cpus') ?? null,
    links,
    flags: readFlags(get('flags'), name, settings),
    report,
  };
}

export const readGresLines = (statements: readonly Statement[], settings: Settings, findings: Findings): GresLine[] =>
  statements
    .filter(({ pairs }) => pairs.length > 0)
    .map((statement, place) => readLine(statement, place, settings, findings));
