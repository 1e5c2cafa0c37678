import { unique } from '../../base/lists';
import { succeed, type Result } from '../../base/result';
import { commaList, quoted } from '../../base/spelling';
import { counted } from '../../base/units';
import type { Plan } from '../../plan/plan';
import { playCommand } from '../../simulate/play';
import { hostsOf } from '../../simulate/queries/resource-text';
import type { World } from '../../simulate/world';
import {
  byPreference,
  groundBetween,
  isSameCluster,
  namesAllClusters,
  type ClusterAnswer,
  type ClusterGround,
} from '../../slurm/client/clusters';
import { changeFlags } from '../../syntax/command/edit-flags';
import { formatSpan } from '../measure/metric-table';
import { readTriedJob } from './first-start';
import type { VariantRuns } from './variant-runs';
import { variantsOf } from './variants';

/** Where `sbatch -M` would send a job, with each variant as one cluster and the plan as the local one. */
export interface ClusterPick {
  /** The variant's name; null where none could run the job. */
  readonly picked: string | null;
  readonly summary: string;
  /** What each cluster answers, the picked one first. `wait` is in seconds, and null for a refusal. */
  readonly answers: readonly { readonly variant: string; readonly wait: number | null; readonly summary: string }[];
  readonly notes: readonly string[];
}

interface Asked {
  readonly variant: string;
  readonly isLocal: boolean;
  readonly world: World;
}

interface Answered {
  readonly variant: string;
  readonly summary: string;
  readonly answer: ClusterAnswer | null;
}

const ID = 'pick-cluster';

const BY_LIMITS =
  'Slurm picks by what --test-only answers, which goes by time limits and the jobs in the queue. The job may really start sooner, and elsewhere first.';

const GROUND_WORDS: Readonly<Record<ClusterGround, string>> = {
  start: 'it expects the earliest start',
  preempts: 'of those that expect the earliest start, it preempts the fewest jobs',
  local: 'no other does better, and it is the local cluster',
  order: 'no other does better, and it comes first',
};

function ask({ variant, isLocal, world: present }: Asked, text: string): Answered {
  const world = present.clone();
  playCommand(world, { kind: 'run', id: ID, text });
  const { expectedStart, output, diagnostics } = world.report(ID);
  if (!expectedStart)
    return { variant, answer: null, summary: output.at(-1) ?? diagnostics[0]?.message ?? 'No answer' };
  const { allocation, preempts } = expectedStart;
  const start = expectedStart.start - present.now;
  const summary = [
    start > 0 ? `Expected after ${formatSpan(start)}` : 'Expected at once',
    `on ${hostsOf(allocation.nodes)} in ${allocation.partition.name}`,
    ...(preempts.length > 0 ? [`by preempting ${counted(preempts.length, 'job')}`] : []),
  ].join(' ');
  return { variant, summary, answer: { start, preempts: preempts.length, isLocal } };
}

/** A variant goes by its own name, or by its `ClusterName`. */
const isNamed = ({ variant, world }: Asked, name: string): boolean =>
  isSameCluster(variant, name) || isSameCluster(world.cluster.settings.clusterName, name);

/** The job is tried after the last command. Without `-M` it is taken to have `-M all`, or with no variant gives null. */
export function pickCluster(plan: Plan, runs: VariantRuns, job: string): Result<ClusterPick | null, string> {
  const tried = readTriedJob(job);
  if (!tried.ok) return tried;
  const { text, command } = tried.value;
  const playbacks = runs.all(plan);
  const clusters = variantsOf(plan).flatMap(({ name: variant }, place): Asked[] => {
    const playback = playbacks[place];
    return playback?.ok ? [{ variant, isLocal: place === 0, world: runs.atRest(playback.value) }] : [];
  });
  const list = command.flags.findLast(({ spec }) => spec.name === 'clusters')?.value ?? (clusters.length > 1 && 'all');
  if (!list) return succeed(null);
  const names = namesAllClusters(commaList(list)) ? null : commaList(list);
  const asked = names ? unique(names.flatMap((name) => clusters.filter((one) => isNamed(one, name)))) : clusters;
  const unknown = (names ?? []).filter((name) => !clusters.some((one) => isNamed(one, name))).map(quoted);
  // salloc has no --test-only, and asks each cluster what sbatch would.
  const changes = {
    clusters: null,
    'no-shell': null,
    bell: null,
    'no-bell': null,
    immediate: null,
    'test-only': true,
  } as const;
  const question = changeFlags(text, command, changes).replace(
    command.tool,
    command.tool === 'srun' ? 'srun' : 'sbatch',
  );
  const all = asked.map((one) => ask(one, question));
  const able = byPreference(all.flatMap((one) => (one.answer ? { ...one, ...one.answer } : [])));
  const [first, second] = able;
  const why =
    first && second ? GROUND_WORDS[groundBetween(first, second)] : 'no other that is known here could run the job';
  const none = asked.length > 0 ? 'no cluster could run the job' : 'none of these clusters is known here';
  return succeed({
    picked: first?.variant ?? null,
    summary: first ? `With -M ${list} Slurm picks ${first.variant}: ${why}.` : `With -M ${list} ${none}.`,
    answers: [...able, ...all.filter(({ answer }) => !answer)].map(({ variant, answer, summary }) => ({
      variant,
      wait: answer?.start ?? null,
      summary,
    })),
    notes: [
      ...(unknown.length > 0
        ? [`No variant has the name or the ClusterName ${unknown.join(' or ')}, so what it would answer is unknown.`]
        : []),
      ...(first ? [BY_LIMITS] : []),
    ],
  });
}
