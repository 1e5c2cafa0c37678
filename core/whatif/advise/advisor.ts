import { at, groupBy } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { releaseOf } from '../../plan/in-release';
import type { ClusterSource, Failure, Files, Workload } from '../../plan/plan';
import type { Playback } from '../../simulate/playback';
import { siteOf } from '../../site/edit/site';
import { describeFailure, readFailure, type WantedFailure } from '../compare/failures';
import { caveatsOf, changesToApply, loadAccepted, runVariant } from '../compare/variants';
import { coursesIn } from '../measure/job-runs';
import { formatMetric, judgeMetric, METRICS, type Verdict } from '../measure/metric-table';
import { measure, type Metrics } from '../measure/metrics';
import { queueNote } from '../measure/queue-notes';
import { racksOf } from '../measure/racks';
import { sampleWorld } from '../measure/samples';
import { spannedJobs } from '../measure/spans';
import { partitionsUsedBy } from '../workload/kinds';
import { workloadProblem } from '../workload/workload';
import { applyCandidate } from './apply-candidate';
import { listCandidates, type Candidate, type Sweep } from './choices';
import { cautionsOf, describeCandidate } from './describe-candidate';
import { cutsIn, describeCuts, linesForUsers, type Cut } from './describe-topology';
import { GOALS, scorer, type Goal } from './scores';
import { flagsIn, withJobFlags } from './topology-choices';

export interface Study {
  readonly cluster: ClusterSource;
  readonly workload: Workload;
  /** The site's files as they were saved, whose line breaks a diff keeps. */
  readonly siteFiles?: Files;
  /** Every configuration is played with it. */
  readonly failure?: WantedFailure;
}

export interface Trial {
  readonly candidate: Candidate;
  /** Null where Slurm would refuse the files. */
  readonly metrics: Metrics | null;
  readonly cuts: readonly Cut[];
  readonly caveats: readonly string[];
}

export interface Ranked {
  readonly candidate: Candidate;
  /** Empty for the site as it is. */
  readonly changes: readonly string[];
  readonly rank: number;
  /** Out of 100. */
  readonly score: number;
  readonly metrics: Metrics;
  /** Against the site as it is. */
  readonly gains: readonly string[];
  readonly costs: readonly string[];
  readonly cuts: readonly Cut[];
  /** The jobs that it cuts across racks, and what else its changes would take on a real cluster. */
  readonly cautions: readonly string[];
  readonly caveats: readonly string[];
}

export interface Advice {
  /** Best first. Of candidates with the same outcome, only the one with the fewest changes is here. */
  readonly ranking: readonly Ranked[];
  readonly tried: number;
  readonly refused: number;
  readonly winner: Proposal;
  readonly note: string;
}

export interface Proposal {
  readonly cluster: ClusterSource;
  /** A patch, with any commands for sacctmgr above it. */
  readonly diff: string;
  /** What users are to submit with, and the workload once they do. */
  readonly flags: readonly string[];
  readonly workload: Workload;
  /** Those of the study, by their nodes' names. */
  readonly failures: readonly Failure[];
}

function failuresIn({ cluster: source, workload, failure }: Study): Result<Failure[], string> {
  if (!failure) return succeed([]);
  const { cluster } = siteOf(source);
  const read = readFailure(failure, cluster, partitionsUsedBy(workload.kinds, cluster));
  return read.ok ? succeed([read.value]) : read;
}

export function propose(study: Study, candidate: Candidate): Result<Proposal, string> {
  const { cluster, workload, siteFiles } = study;
  const [changed, failures] = [applyCandidate(cluster, workload, candidate), failuresIn(study)];
  if (!changed.ok) return changed;
  if (!failures.ok) return failures;
  const flags = flagsIn(candidate);
  return succeed({
    cluster: changed.value,
    diff: changesToApply(cluster, changed.value, siteFiles),
    flags: linesForUsers(candidate),
    workload: flags.length > 0 ? withJobFlags(workload, siteOf(cluster).cluster, flags) : workload,
    failures: failures.value,
  });
}

export const playProposal = (study: Study, { cluster, workload, failures }: Proposal): Result<Playback, string> =>
  runVariant(
    { title: '', slurm: releaseOf(study.cluster), cluster: study.cluster, commands: [], workload },
    { name: '', cluster, edits: failures },
  );

export function planSweep(study: Study): Result<Sweep, string> {
  const [loaded, problem] = [loadAccepted(study.cluster), workloadProblem(study.workload)];
  if (!loaded.ok) return loaded;
  if (problem !== null) return fail(problem);
  const failures = failuresIn(study);
  if (!failures.ok) return failures;
  const changes = (candidate: Candidate): boolean => {
    const proposal = propose(study, candidate);
    return !proposal.ok || proposal.value.diff !== '';
  };
  return succeed(listCandidates({ ...loaded.value, source: study.cluster }, study.workload, changes));
}

export function trialOf({ workload }: Study, candidate: Candidate, playback: Playback): Trial {
  const { world } = playback;
  const racks = racksOf(world.cluster);
  return {
    candidate,
    metrics: measure(world, sampleWorld(world, racks), racks, workload.kinds),
    cuts: cutsIn(spannedJobs(coursesIn(world), racks)),
    caveats: caveatsOf(playback),
  };
}

export function tryCandidate(study: Study, candidate: Candidate): Trial {
  const proposal = propose(study, candidate);
  const run = proposal.ok ? playProposal(study, proposal.value) : proposal;
  return run.ok ? trialOf(study, candidate, run.value) : { candidate, metrics: null, cuts: [], caveats: [run.problem] };
}

function tradeOffs(today: Metrics, metrics: Metrics, verdict: Verdict): string[] {
  return METRICS.filter((spec) => judgeMetric(spec, today, metrics) === verdict).map(
    (spec) => `${spec.label}: ${formatMetric(spec, today[spec.key])} → ${formatMetric(spec, metrics[spec.key])}`,
  );
}

/** Whatever leaves fewer jobs unstarted comes first; the score decides among equals. */
export function rankTrials(study: Study, trials: readonly Trial[], goal: Goal): Result<Advice, string> {
  const { workload } = study;
  const loaded = siteOf(study.cluster);
  const played = trials.flatMap(({ metrics, ...trial }) => {
    if (!metrics) return [];
    const changes = describeCandidate(loaded, workload, trial.candidate);
    return [{ ...trial, metrics, changes }];
  });
  const today = played.find(({ changes }) => changes.length === 0);
  if (!today) return fail('The cluster as it is has not been played, so there is nothing to compare with.');
  if (played.every(({ metrics }) => metrics.notRun >= workload.jobs))
    return fail(`No job of the workload runs on this cluster. ${today.caveats.at(-1) ?? ''}`.trim());
  const scoreOf = scorer(
    played.map(({ metrics }) => metrics),
    workload,
    goal,
  );
  const scored = played
    .map((trial) => ({ ...trial, score: scoreOf(trial.metrics, trial.changes.length) }))
    .sort((a, b) => a.metrics.notRun - b.metrics.notRun || b.score - a.score || a.changes.length - b.changes.length);
  const ranking = [...groupBy(scored, ({ metrics }) => JSON.stringify(metrics)).values()]
    .map((alike) => at(alike, 0))
    .map((trial, place) => ({
      ...trial,
      rank: place + 1,
      gains: tradeOffs(today.metrics, trial.metrics, 'better'),
      costs: tradeOffs(today.metrics, trial.metrics, 'worse'),
      cautions: [...describeCuts(today.cuts, trial.cuts), ...cautionsOf(loaded, workload, trial.candidate)],
    }));
  const winner = propose(study, ranking[0]?.candidate ?? {});
  return winner.ok
    ? succeed({
        ranking,
        tried: trials.length,
        refused: trials.length - played.length,
        winner: winner.value,
        note: [
          ...winner.value.failures.map((failure) => `Every configuration is played with ${describeFailure(failure)}.`),
          queueNote([loaded.cluster, siteOf(winner.value.cluster).cluster], workload),
        ].join(' '),
      })
    : winner;
}

const isAddOn = ({ preemptible, gpusPerUser, smallJobFlags }: Candidate): boolean =>
  (preemptible ?? gpusPerUser ?? smallJobFlags) !== undefined;
const isOfTopology = ({ blockSizes, jobFlags }: Candidate): boolean => (blockSizes ?? jobFlags) !== undefined;
const isToday = (candidate: Candidate): boolean => Object.keys(candidate).length === 0;

/**
 * The choices of the topology and of the queue would multiply a sweep many times over. So each goal's best placement is
 * combined with its best topology, and that with each choice of the queue and of the small jobs' segments.
 */
export function followUpsOf(study: Study, trials: readonly Trial[]): Candidate[] {
  const tried = trials.map(({ candidate }) => candidate);
  const addOns = tried.filter(isAddOn);
  if (addOns.length === 0 && !tried.some(isOfTopology)) return [];
  function bestOf(goal: Goal, isMeant: (candidate: Candidate) => boolean): Candidate {
    const advice = rankTrials(
      study,
      trials.filter(({ candidate }) => isToday(candidate) || isMeant(candidate)),
      goal,
    );
    return advice.ok ? at(advice.value.ranking, 0).candidate : {};
  }
  const combined = GOALS.flatMap((goal) => {
    const best = { ...bestOf(goal, (one) => !isAddOn(one) && !isOfTopology(one)), ...bestOf(goal, isOfTopology) };
    return [best, ...addOns.map((choices) => ({ ...best, ...choices }))];
  });
  const known = new Set(tried.map((candidate) => JSON.stringify(candidate)));
  const fresh = new Map(combined.map((candidate) => [JSON.stringify(candidate), candidate]));
  return [...fresh].flatMap(([text, candidate]) => (known.has(text) ? [] : candidate));
}
