import { unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { Cluster, Partition } from '../../model/cluster';
import type { ClusterSource, Files } from '../../plan/plan';
import { PART_START } from '../../syntax/accounting/sections';
import { applyEdits, setPairs } from '../../syntax/config/text-edits';
import { fileText } from '../load/config-files';
import { DATABASE_FILE } from '../load/database/read-database';
import { appendTo } from '../load/line-fixes';
import { recordOf, type QueueChange } from './preemptible-partition';
import { setSetting, setWords } from './set-setting';
import { withEdits, type Site } from './site';

const GPU = 'gres/gpu';
/** It opens a part of its own, which no `exit` in a script above can cut off. */
const HEADING = `${PART_START}a proposed change`;

function freeQosName({ accounting }: Cluster): string {
  let name = 'gpulimit';
  for (let count = 2; accounting.database?.qos.has(name); count++) name = `gpulimit${count}`;
  return name;
}

function obstacleTo({ accounting, partitions }: Cluster, shared: readonly string[]): string | null {
  const { database, enforces } = accounting;
  const namesQos = partitions.some(({ qos, access }) => qos !== null || access.allowQos || access.denyQos);
  if (!database && (enforces.qos || namesQos))
    return 'This cluster has QOS that the plan does not know. Import the output of sacctmgr -P show qos and sacctmgr dump.';
  const unfit = shared.find((name) => database?.qos.get(name)?.flags.includes('relative') || !/^[\w.-]+$/.test(name));
  return unfit === undefined ? null : `QOS ${unfit} has relative limits or an unusual name, so set its limit by hand.`;
}

/** A setting that a limit on GPUs rests on. */
interface Prerequisite {
  readonly isMet: (cluster: Cluster) => boolean;
  readonly words: string;
  readonly caution: string;
  readonly set: (files: Files) => Files;
}

const PREREQUISITES: readonly Prerequisite[] = [
  {
    isMet: ({ accounting }) => accounting.hasDaemon,
    words: 'AccountingStorageType=accounting_storage/slurmdbd',
    caution: 'A QOS needs slurmdbd, which this cluster does not use yet: set that up first.',
    set: (files) => setSetting(files, 'slurm.conf', 'AccountingStorageType', 'accounting_storage/slurmdbd'),
  },
  {
    isMet: ({ accounting }) => accounting.enforces.limits,
    words: 'AccountingStorageEnforce=limits',
    caution:
      'AccountingStorageEnforce=limits also enforces every other limit in the database, and refuses users who have no association.',
    set: (files) => setWords(files, 'AccountingStorageEnforce', /^(none|0|limits)$/i, ['limits']),
  },
  {
    isMet: ({ accounting }) => accounting.trackedTres.includes(GPU),
    words: `AccountingStorageTRES=${GPU}`,
    caution: 'A change to AccountingStorageTRES needs a restart of slurmctld.',
    set: (files) => setWords(files, 'AccountingStorageTRES', null, [GPU]),
  },
];

/** slurmctld stops at a QOS that the database lacks, and the database learns of a TRES only from slurmctld. */
function commandsFor(added: string | null, names: readonly string[], gpus: number, changesFiles: boolean): string {
  return [
    HEADING,
    ...(added === null ? [] : ['# Before slurm.conf changes:', `sacctmgr -i add qos ${added}`]),
    changesFiles ? '# Once slurmctld runs with the new slurm.conf:' : '# At any time:',
    ...names.map((name) => `sacctmgr -i modify qos ${name} set MaxTRESPerUser=${GPU}=${gpus}`),
    '',
  ].join('\n');
}

/** A partition's QOS binds the other partitions that have it, and the jobs that name it, as well. */
function sharingCautions({ partitions }: Cluster, shared: readonly string[], meant: readonly Partition[]): string[] {
  return shared.map((name) => {
    const others = partitions
      .filter((other) => other.qos === name && !meant.includes(other))
      .map((other) => other.name);
    return `The limit also holds for jobs with --qos=${name}${others.length > 0 ? `, and in ${others.join(', ')}` : ''}.`;
  });
}

/** Lets no user hold more than `gpus` GPUs in `partitions`: by each one's own QOS, or else by a new one for them all. */
export function limitGpusPerUser(
  site: Site,
  partitions: readonly Partition[],
  gpus: number,
): Result<QueueChange, string> {
  const { cluster } = site;
  const shared = unique(partitions.flatMap(({ qos }) => qos ?? []));
  const obstacle = obstacleTo(cluster, shared);
  if (obstacle !== null) return fail(obstacle);
  const bare = partitions.filter(({ qos }) => qos === null);
  const added = bare.length > 0 ? freeQosName(cluster) : null;
  const names = added === null ? shared : [...shared, added];
  const lacking = PREREQUISITES.filter(({ isMet }) => !isMet(cluster));
  const edits = bare
    .flatMap((own) => recordOf(site, own))
    .flatMap(({ statement }) => setPairs(statement, { QOS: added }));
  const files = lacking.reduce((sofar, { set }) => set(sofar), withEdits(site.source, edits).files);
  const commands = commandsFor(added, names, gpus, edits.length + lacking.length > 0);
  const words = [
    `MaxTRESPerUser=${GPU}=${gpus} on QOS ${names.join(', ')}`,
    `for ${partitions.length > 1 ? 'partitions' : 'partition'} ${partitions.map(({ name }) => name).join(', ')}`,
    ...(lacking.length > 0 ? [`with ${lacking.map((one) => one.words).join(' and ')}`] : []),
  ].join(' ');
  return succeed({
    source: { ...site.source, files: applyEdits(files, [appendTo(files, DATABASE_FILE, commands)]) },
    words,
    cautions: [...lacking.map(({ caution }) => caution), ...sharingCautions(cluster, shared, partitions)],
  });
}

/** The lines that `after` adds to the end of the plan's copy of the database. They are in no diff: an admin runs them. */
export function sacctmgrLines(before: ClusterSource, after: ClusterSource): string {
  const [known = '', now = ''] = [before, after].map(({ files }) =>
    fileText(files, DATABASE_FILE)?.replace(/\r\n?/g, '\n').trim(),
  );
  const added = now.startsWith(known) ? now.slice(known.length).replaceAll(`${HEADING}\n`, '').trim() : '';
  return /^sacctmgr /m.test(added) ? `${added}\n` : '';
}
