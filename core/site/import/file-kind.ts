import { baseName } from '../../base/paths';
import { readAccountingText } from '../../syntax/accounting/sections';
import { CGROUP_KEYS, GRES_KEYS, SLURM_KEYS } from '../../syntax/config/keys';
import { readStatements, subjectOf, type Statement } from '../../syntax/config/statements';
import { pluginOfLine } from '../../syntax/config/topology-conf';
import { isTopologyReport } from '../../syntax/config/topology-report';
import { TOPOLOGY_CONF, TOPOLOGY_YAML } from '../../syntax/config/topology-written';
import { isSlurmdLine } from '../../syntax/hardware/slurmd';
import { splitListings, type ListingFormat } from '../../syntax/hardware/split-listings';
import { cleanText } from '../../syntax/saved-text';
import { unwrapScript } from '../../syntax/shell/pasted-script';
import { hasDirectives, isShellScript } from '../../syntax/shell/script-file';
import { isConfigFile, type ConfigFile } from '../load/config-files';

type TopologyKind = typeof TOPOLOGY_CONF | typeof TOPOLOGY_YAML | 'topology report';

export type FileKind =
  | ConfigFile
  | TopologyKind
  | ListingFormat
  | 'sacctmgr'
  | 'included'
  | 'script'
  | 'plan'
  | 'host file'
  | 'version'
  | 'unknown';

/** What a file is. Lines of slurm.conf under another name are `included`, until one such file proves to be the main one. */
export interface Identity {
  readonly kind: FileKind;
  /** Why it cannot be read. */
  readonly problem: string | null;
  /** It is something else altogether, and not even an Include line brings it in. */
  readonly foreign: boolean;
}

/** A file's kind shows long before this. */
const OPENING_CHARACTERS = 200_000;

/** Text that has `Key=value` in it and is no configuration, with what to bring instead. */
const LOOKALIKES: readonly (readonly [RegExp, string])[] = [
  [/^\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)\b/i, 'it is a web page. Save the raw file instead'],
  [
    /^[ \t]*(Configuration data as of|SLURM_VERSION[ \t]+=|\w+[ \t]+= \(null\))/im,
    'it is the output of scontrol show config, which has no nodes or partitions. Import slurm.conf itself',
  ],
  [/^[ \t]*(JobId|StepId)=\d/im, 'it is the output of scontrol show job, which describes work and not the cluster'],
  [
    /^[^#\n]{0,2000}\bTotalCPUs=\d+[ \t]+TotalNodes=/im,
    'it is the output of scontrol show partition, which has no nodes. Import slurm.conf or scontrol show node',
  ],
  [
    /^[^#\n]{0,200}\bGres[ \t]+Name=\S+[ \t]+Type=/im,
    'it is the output of slurmd -G, which is not in the form of gres.conf. Import gres.conf itself',
  ],
  [
    /^[ \t]*(Dbd(Host|Addr|Port)|Storage(Type|Pass|Host|Loc|User))[ \t]*=/im,
    'it configures slurmdbd, which has no bearing on placement',
  ],
];

const MAY_BE_DATABASE = /sacctmgr|^[ \t]*(\w+ +- |(add|create|mod\w*|update) |-{3,} +-)|\w\|\w/im;

const foreign = (problem: string): Identity => ({ kind: 'unknown', problem, foreign: true });
const unknown = (problem: string): Identity => ({ kind: 'unknown', problem, foreign: false });
const known = (kind: FileKind): Identity => ({ kind, problem: null, foreign: false });

const hasKey = ({ pairs }: Statement, keys: RegExp): boolean => pairs.some(({ name }) => keys.test(name));

const isGresLine = (line: Statement): boolean =>
  GRES_KEYS.has(subjectOf(line) ?? '') &&
  (hasKey(line, /^autodetect$/) ||
    (hasKey(line, /^name$/) && hasKey(line, /^(files?|multiplefiles|count|type|flags|nodename|cores)$/)));

/** Whether a line is of that file. Slurm has dropped keys over the years, so its own name is given more trust. */
function belongsIn(file: ConfigFile, line: Statement, named: boolean): boolean {
  const subject = subjectOf(line) ?? '';
  if (line.include !== null) return named || file === 'slurm.conf';
  if (file === 'slurm.conf') return SLURM_KEYS.has(subject) && !isGresLine(line);
  if (file === 'gres.conf') return isGresLine(line) || (named && subject !== 'nodename' && GRES_KEYS.has(subject));
  return CGROUP_KEYS.has(subject) || /^(constrain|cgroup|taskaffinity|\w+kmem)/.test(subject);
}

const shareOf = (file: ConfigFile, lines: readonly Statement[], named: boolean): number =>
  lines.filter((line) => belongsIn(file, line, named)).length / lines.length;

const isHostList = (text: string): boolean =>
  text.split('\n').every((line) => /^[ \t]*([\w.[\],*-]{1,2000}([ \t]+slots=\d+)?[ \t]*)?(#.*)?$/.test(line));

function identifyNamed(file: ConfigFile, text: string, lines: readonly Statement[]): Identity {
  if (/^[^#\n]{0,2000}\bCPUTot=|^UpTime=/m.test(text)) return foreign(`it is a listing of nodes, and no ${file}`);
  if (lines.length === 0) return file === 'slurm.conf' ? unknown(emptiness(text)) : known(file);
  return shareOf(file, lines, true) >= 0.5 ? known(file) : foreign(`most of its lines are not those of a ${file}`);
}

function isScript(text: string): boolean {
  const script = unwrapScript(text);
  return hasDirectives(script) || isShellScript(script.trimStart());
}

/** A job's script or a guide may call sacctmgr too, and says nothing of the site's database by that. */
function isDatabase(name: string, text: string): boolean {
  if (hasDirectives(unwrapScript(text)) || /\.(md|rst|html?)$|^readme/.test(name)) return false;
  const { statements, problems } = readAccountingText(text);
  // A table in which every name is cut off is one too, and the plan then says how to list it.
  return statements.length > 0 || problems.some(({ message }) => message.includes('cut off'));
}

function topologyKind(text: string, lines: readonly Statement[]): TopologyKind | null {
  if (isTopologyReport(text)) return 'topology report';
  if (lines.filter(pluginOfLine).length > lines.length / 2) return TOPOLOGY_CONF;
  const holds = (keys: string): boolean => new RegExp(`(^|[\\s{"])(${keys})"?:`, 'm').test(text);
  const opensAsOne = /^[\s[{"-]*(topology|cluster_default)"?:/.test(text.replace(/^[ \t]*[#%].*/gm, ''));
  return opensAsOne && holds('switches|blocks|rings|toruses|flat') ? TOPOLOGY_YAML : null;
}

const emptiness = (text: string): string => (text.trim() === '' ? 'it is empty' : 'it holds only comments');

/** By what it holds. One of Slurm's names says what it should hold. `text` has been cleaned. */
export function identify(path: string, text: string): Identity {
  const name = baseName(path).toLowerCase();
  const opening = text.slice(0, OPENING_CHARACTERS);
  if (opening.includes('\0') || (opening.match(/\uFFFD/g)?.length ?? 0) > opening.length / 5 + 20)
    return foreign('it is not text in UTF-8, or in UTF-16 with a byte order mark');
  if (/"format"\s*:\s*"stepscope-plan"/.test(text.slice(0, 500)))
    return { kind: 'plan', problem: 'it is a plan, which is opened and not imported', foreign: true };
  if (name === TOPOLOGY_CONF || name === TOPOLOGY_YAML) return known(name);
  if (!isConfigFile(name) && MAY_BE_DATABASE.test(opening) && isDatabase(name, opening)) return known('sacctmgr');
  if (!isConfigFile(name) && isScript(opening)) return known('script');
  const lookalike = LOOKALIKES.find(([mark]) => mark.test(opening));
  const lines = readStatements(name, opening);
  if (isConfigFile(name)) return lookalike ? foreign(lookalike[1]) : identifyNamed(name, opening, lines);

  // Sites paste the line of slurmd -C into slurm.conf, so only other lines make a file configuration.
  const hasSettings = lines.some(
    (line) => belongsIn('slurm.conf', line, false) && !isSlurmdLine(text.slice(line.span.start, line.span.end)),
  );
  const [listing] = splitListings(text, 2);
  const isSettings = hasSettings && shareOf('slurm.conf', lines, false) >= 0.7;
  if (listing && !(isSettings && listing.format === 'slurmd -C')) return known(listing.format);
  if (lookalike) return foreign(lookalike[1]);
  const topology = topologyKind(opening, lines);
  if (topology) return known(topology);
  if (isSettings) return known('included');
  if (lines.length === 0) return unknown(emptiness(text));
  const other = (['gres.conf', 'cgroup.conf'] as const).find((file) => shareOf(file, lines, false) >= 0.8);
  if (other) return known(other);
  if (/^[ \t]*(srun|mpirun|mpiexec|torchrun) /m.test(opening)) return known('script');
  if (/host|node|machine/.test(name) && isHostList(opening)) return known('host file');
  return unknown('it is none of the kinds of file that Stepscope reads');
}

export const kindOf = (name: string, saved: string): FileKind => identify(name, cleanText(saved)).kind;
