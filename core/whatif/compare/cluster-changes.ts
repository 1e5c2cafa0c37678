import { sameData } from '../../base/data';
import { baseName } from '../../base/paths';
import { commaList, words } from '../../base/spelling';
import type { ClusterSource } from '../../plan/plan';
import type { Playback } from '../../simulate/playback';
import { CONFIG_FILES, statementsOf, type ConfigFile } from '../../site/load/config-files';
import { whyNotModelled } from '../../site/load/not-modelled';
import { OTHER_RECORD_KEYS, PLACEMENT_KEYS } from '../../syntax/config/keys';
import { subjectOf, type Pair, type Statement } from '../../syntax/config/statements';
import { changesBetween, type Fact, type InputChange } from './change';

type Standing = Omit<InputChange, 'name'>;

const MODELLED: Standing = { status: 'modelled' };
const IGNORED: Standing = { status: 'ignored' };
const notModelled = (reason?: string): Standing => ({ status: 'not-modelled', reason });

/** Keys that tune something that is not modelled, each with the key that turns it on. */
const FAMILIES: readonly (readonly [keys: RegExp, head: string])[] = [
  [/^(preempt|gracetime)/, 'preempttype'],
  [/^schedulertimeslice/, 'preemptmode'],
  [/^(priority(?!tier|jobfactor|$)|fairshare|tresbillingweights)/, 'prioritytype'],
  [/^(topology|routeplugin)/, 'topologyplugin'],
  [/^(suspend|resume|power)/, 'suspendprogram'],
  [/^license/, 'licenses'],
  [/^mcs/, 'mcsplugin'],
  [/^clifilter/, 'clifilterplugins'],
  [/^resv/, 'reqresv'],
  [/^(allocnodes|rootonly|disablerootjobs)/, 'allowaccounts'],
];

/** These bear on where or when work runs too, and have no finding of their own. */
const OTHERS_NOT_MODELLED = new Set(
  words(`completewait dependencyparameters inactivelimit killonbadexit killwait maxbatchrequeue maxjobcount
    plugstackconfig requeueexit requeueexithold taskprolog waittime`),
);

/** The words that are modelled, of the lists that hold many which are not. */
const MODELLED_WORDS: ReadonlyMap<string, RegExp> = new Map([
  ['schedulerparameters', /^(pack_serial_at_end|spec_cores_first|permit_job_expansion|step_retry_(count|time))$/],
  ['slurmctldparameters', /^enable_stepmgr$/],
  ['slurmdparameters', /_as_socket$/],
  ['launchparameters', /^(srun_exclusive_allocation|use_interactive_step)$/],
  ['prologflags', /^(contain|x11|runinjob)$/],
]);

const IGNORED_IN_RECORDS = /^(bcastaddr|nodeaddr|nodehostname|port|reason|hidden|tresweights)$/;

const isRecord = (subject = ''): boolean =>
  subject === 'nodename' || subject === 'partitionname' || OTHER_RECORD_KEYS.has(subject);

function standingOf(root: ConfigFile, { name, value }: Pair, inRecord: boolean): Standing {
  if (root === 'gres.conf') return MODELLED;
  if (root === 'cgroup.conf') return /^constrain(cores|devices)$/.test(name) ? MODELLED : IGNORED;
  if (name === 'exclusive' && /^(user|topo)$/i.test(value))
    return notModelled(whyNotModelled(name + value.toLowerCase()));
  const reason = whyNotModelled(FAMILIES.find(([keys]) => keys.test(name))?.[1] ?? name);
  if (reason !== undefined || OTHERS_NOT_MODELLED.has(name)) return notModelled(reason);
  return (inRecord ? !IGNORED_IN_RECORDS.test(name) : PLACEMENT_KEYS.has(name)) ? MODELLED : IGNORED;
}

function wordFacts({ key, name, value }: Pair, modelled: RegExp): Fact[] {
  return commaList(value).map((word) => {
    const [id = ''] = word.toLowerCase().split('=');
    const reason = id.startsWith('bf_') ? whyNotModelled('schedulertype') : undefined;
    const standing = modelled.test(id) ? MODELLED : notModelled(reason);
    return { id: `${name} ${id}`, value: word.toLowerCase(), name: `${key}=${word}`, ...standing };
  });
}

function factsOf(root: ConfigFile, statement: Statement, place: number): Fact[] {
  const [head] = statement.pairs;
  const owner = head && isRecord(subjectOf(statement)) ? `${head.key}=${head.value}` : null;
  return statement.pairs.flatMap((pair) => {
    const { key, name, value } = pair;
    const modelledWords = MODELLED_WORDS.get(name);
    if (modelledWords) return wordFacts(pair, modelledWords);
    const standing = standingOf(root, pair, owner !== null);
    // What is read past includes passwords and addresses.
    const written = standing === IGNORED ? key : `${key}=${value}`;
    // The lines of gres.conf have no names, and their order counts.
    const scope = root === 'gres.conf' ? String(place) : (owner?.toLowerCase() ?? '');
    const where = root === 'gres.conf' ? ' in gres.conf' : owner !== null && pair !== head ? ` of ${head?.value}` : '';
    return { id: `${root} ${scope} ${name}`, value, name: written + where, ...standing };
  });
}

const SLURMS_OTHER_FILES = /^(topology\.(conf|yaml)|plugstack\.conf|resources\.yaml|\w+\.lua)$/;

function clusterFacts({ files }: ClusterSource, slurmConf: readonly Statement[]): Fact[] {
  const read = new Set<string>(CONFIG_FILES);
  const settings = CONFIG_FILES.flatMap((root) => {
    const statements = root === 'slurm.conf' ? slurmConf : statementsOf(files, root);
    for (const { file } of statements) read.add(file);
    return statements.flatMap((statement, place) => factsOf(root, statement, place));
  });
  const others = Object.entries(files).filter(([name]) => !read.has(name));
  return [
    ...settings,
    ...others.map(([name, text]) => ({
      id: `file ${name}`,
      value: text.replace(/\r\n?/g, '\n').trim(),
      name,
      ...(SLURMS_OTHER_FILES.test(baseName(name)) ? notModelled() : IGNORED),
    })),
  ];
}

/** The settings, files and hardware in which a variant's cluster differs. Comments and layout do not count. */
export function clusterChanges(base: Playback, other: Playback): InputChange[] {
  const [before, after] = [base.plan.cluster, other.plan.cluster];
  const changes = sameData(before.files, after.files)
    ? []
    : changesBetween(clusterFacts(before, base.loaded.statements), clusterFacts(after, other.loaded.statements));
  if (!sameData(before.hardware, after.hardware)) changes.push({ name: 'the hardware', ...MODELLED });
  if (!sameData(before.nodeStates, after.nodeStates)) changes.push({ name: 'the nodes out of service', ...MODELLED });
  return changes;
}
