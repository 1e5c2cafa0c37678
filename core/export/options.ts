import { commaList, words } from '../base/spelling';
import type { Environment } from '../model/request';
import { baseName } from '../site/load/config-files';
import { optionOfVariable } from '../syntax/command/input-variables';
import { OPTIONS, type OptionSpec } from '../syntax/command/option-table';
import { unknownsIn, unknownValue } from '../syntax/shell/scope';

/** Stands for a value where only its being set matters. */
export const WITHHELD = 'withheld';

/** Stands for a value that only running the script could tell. Its expression may name a file or a program. */
export const UNKNOWN = unknownValue('$UNKNOWN');

/** What the rest of the plan says about one command's options. */
export interface Surroundings {
  /** The result is to be submitted on the site's own cluster. */
  readonly forCluster: boolean;
  readonly readFile: (path: string) => string | undefined;
  /** Whether a variable, or a script's argument by its number, is expanded in something that goes. */
  isWanted(name: string, value: string): boolean;
  shareWrap(script: string): string;
  /** Notes that a file of the plan goes, under its bare name. */
  takeFile(path: string, kind: 'hosts' | 'script'): void;
}

/** Options that are not modelled, and whose values are numbers, times or the scheduler's own names. */
const NOT_MODELLED_AS_WRITTEN = new Set(
  words('switches segment qos reservation nice priority begin deadline mem-update'),
);

/** A cluster may refuse a job, or place it elsewhere, without these. */
const FOR_THE_CLUSTER = new Set(
  words('account mpi licenses resources clusters cluster cluster-constraint mcs-label network'),
);

const isUnknown = (text: string): boolean => unknownsIn(text).length > 0;

export function shareFileName(path: string, kind: 'hosts' | 'script', around: Surroundings): string {
  around.takeFile(path, kind);
  return path.includes('/') ? `./${baseName(path)}` : path;
}

function shareExports(list: string, around: Surroundings): string {
  const items = commaList(list).flatMap((item) => {
    const [, name = '', value] = /^([^=]*)(?:=(.*))?$/s.exec(item) ?? [];
    if (value === undefined)
      return /^(all|none|nil)$/i.test(name) || isRead(name) || around.isWanted(name, '') ? [name] : [];
    const shared = shareVariable(name, value, {}, around);
    return shared === null ? [] : [`${name}=${shared}`];
  });
  return items.join(',') || 'NONE';
}

export function isRefused(
  { target }: OptionSpec,
  value: string,
  environment: Environment,
  around: Surroundings,
): boolean {
  return !isUnknown(value) && target?.reader.read(value, { environment, readFile: around.readFile }) === null;
}

/** What goes of an option's value; null where the option does not go. */
export function shareValue(
  spec: OptionSpec,
  value: string,
  environment: Environment,
  around: Surroundings,
): string | null {
  const { name, status, argument, target } = spec;
  if (argument === 'none' || (argument === 'optional' && value === '')) return '';
  if (around.forCluster && FOR_THE_CLUSTER.has(name)) return isUnknown(value) ? UNKNOWN : value;
  if (status === 'no-effect') return null;
  if (status === 'not-modelled' && !NOT_MODELLED_AS_WRITTEN.has(name)) return around.forCluster ? null : WITHHELD;
  if (isUnknown(value)) return UNKNOWN;
  if (isRefused(spec, value, environment, around)) {
    // A mistyped number stays, as a lesson may be about it. Other text may be the next word of the line.
    if (/^[\d\s,:.%+-]{0,24}[a-z]{0,3}$/i.test(value)) return value;
    return isRefused(spec, 'invalid', environment, around) ? 'invalid' : './invalid';
  }
  if (name === 'export') return shareExports(value, around);
  if (name === 'wrap') return around.shareWrap(value);
  if (name === 'immediate') return String(Number(value) || 1);
  if (name === 'tres-per-task')
    return around.forCluster ? value : value.replace(/(^|,)(licenses?)[^,]*/g, `$1$2/${WITHHELD}=1`);
  const namesFile = name === 'nodefile' || (/^(nodelist|exclude)$/.test(name) && value.includes('/'));
  if (namesFile) return shareFileName(value, 'hosts', around);
  const isSwitch = target?.reader.read(value, { environment, readFile: around.readFile }) === true;
  return isSwitch && !/^(off|0|1|yes|no)$/i.test(value) ? '1' : value;
}

/** Read as text, apart from any option. */
const OTHER_INPUTS = /^(OMP_NUM_THREADS|SLURM_HET_SIZE|SLURM_ARBITRARY_NODELIST)$/;

/** Whether placement, or a hazard, depends on the variable wherever it is set. */
export const isRead = (name: string): boolean => optionOfVariable(name) !== undefined || OTHER_INPUTS.test(name);

const SPECS = new Map(OPTIONS.map((spec) => [spec.name, spec]));

/** What goes of a variable's value; null where the variable does not go. */
function shareVariable(name: string, value: string, environment: Environment, around: Surroundings): string | null {
  if (isUnknown(value)) return null;
  if (name === 'OMP_NUM_THREADS') return /^[\d,]*$/.test(value) ? value : null;
  if (name === 'SLURM_HOSTFILE') return shareFileName(value, 'hosts', around);
  const spec = SPECS.get(optionOfVariable(name) ?? '');
  if (spec?.argument === 'none') return /^\w{0,4}$/.test(value) ? value : '1';
  if (spec) return shareValue(spec, value, environment, around);
  return isRead(name) || around.isWanted(name, value) ? value : null;
}

export function shareVariables(variables: Environment, around: Surroundings): Environment {
  const shared = Object.entries(variables).flatMap(([name, value]): [string, string][] => {
    const kept = shareVariable(name, value, variables, around);
    return kept === null ? [] : [[name, kept]];
  });
  return Object.fromEntries(shared.sort(([a], [b]) => (a < b ? -1 : 1)));
}
