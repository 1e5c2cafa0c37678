import * as Bits from '../../base/bitmap';
import { at, groupBy, sumBy, unique } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import type { Account } from '../../explain/account';
import { diagnose, type Diagnosis } from '../../explain/diagnose';
import { accountOf, hazardsOf } from '../../explain/explain';
import { suggestFixes, type Fix } from '../../explain/fixes/suggest';
import { onKnownGround } from '../../explain/guessed-hardware';
import { beforeNextPass, endOfInstant } from '../../explain/instants';
import { endingWords } from '../../explain/job-ending';
import { mainWorkOf } from '../../explain/main-work';
import { maskCauses, namesBinding } from '../../explain/mask-causes';
import { ENDINGS } from '../../explain/phrases';
import { preemptionsIn } from '../../explain/queue/preemption-words';
import { Queues, type QueueAt } from '../../explain/queue/queue-at';
import { stepRemarks } from '../../explain/step-account';
import { assumptionsOf } from '../../fit/assumptions';
import type { ClusterNode } from '../../model/cluster';
import type { GresGrant } from '../../model/gres';
import { hostsOf } from '../../simulate/queries/resource-text';
import { stepLabel } from '../../simulate/queries/work-facts';
import { isLive, isProgram, type AnyRecord, type Phase, type WorkKey } from '../../simulate/records';
import { Moment, playPlan, type Playback } from '../../simulate/playback';
import type { World } from '../../simulate/world';
import { sitePath } from '../../site/config-diff';
import { notModelledNote } from '../../releases/release';
import { loadForPlay } from '../../site/modernise';
import { foldAlike } from './folding';
import { tasksOf } from '../../explain/task-rows';
import type { CommandProblem, PlanReport, ReportRequest, WorkReport } from './plan-report';

/** Each search simulates the plan many times over. */
const [MOST_SEARCHES, MOST_SEARCHES_IN_LONG_PLAN, LONG_PLAN] = [25, 5, 200];

/** The jobs that wait or run, summed over all of a report's forecasts. */
const MOST_JOBS_FORECAST = 20_000;

/** Each is placed again with several other options. */
const MOST_MASKS_EXPLAINED = 50;

function grantText({ name, count, devices, shares }: GresGrant): string {
  const indexes = Bits.members(devices);
  if (shares) return `${name} ${indexes.map((index) => `${shares[index]} on GPU ${index}`).join(', ')}`;
  return indexes.length > 0 ? `${name} ${formatRanges(indexes)}` : `${name} × ${count}`;
}

function nodesOf(record: AnyRecord): WorkReport['nodes'] {
  const parts: readonly { node: ClusterNode; cores: readonly number[]; memory: number; gres: readonly GresGrant[] }[] =
    record.kind === 'step'
      ? (record.placement?.nodes ?? [])
      : (record.allocation?.nodes ?? []).map((part) => ({ ...part, cores: Bits.members(part.cores) }));
  const rows = parts.map(({ node, cores, memory, gres }) => ({
    node,
    cores: formatRanges(cores),
    memory,
    gres: gres.map(grantText).join('; '),
  }));
  return [...groupBy(rows, ({ cores, memory, gres }) => `${cores} ${memory} ${gres}`).values()].map((same) => {
    const { cores, memory, gres } = at(same, 0);
    return { hosts: hostsOf(same), cores, memory, gres };
  });
}

const isQueued = ({ state }: AnyRecord): boolean => state === 'waiting' || state === 'pending';

function endingOf(world: World, { event, record }: Phase): string | null {
  if (record.ending === null || record.ending === 'completed') return null;
  return record.kind === 'job' ? endingWords(new Moment(world, event + 1), record)[1] : ENDINGS[record.ending][1];
}

/** The queue that a job met, for jobs in order of submission. Those of one second share a forecast. */
function queuesOnArrival(playback: Playback, queues: Queues): (key: WorkKey) => QueueAt | null {
  let last: QueueAt | null = null;
  let [lastPosition, left] = [-1, MOST_JOBS_FORECAST];
  return (key) => {
    const { position } = beforeNextPass(playback.world, key);
    if (position === lastPosition) return last;
    lastPosition = position;
    last = left > 0 ? queues.at(position) : null;
    left -= last ? last.world.scheduler.queue.size + last.world.running.inOrder.length : 0;
    return last;
  };
}

function describeWork(
  playback: Playback,
  phases: readonly Phase[],
  mostTasks: number,
  queueOf: (key: WorkKey) => QueueAt | null,
): WorkReport {
  const { world } = playback;
  const [first, last] = [at(phases, 0), at(phases, phases.length - 1).record];
  const { key, kind, name, origin, state } = last;
  const timeOf = (phase: Phase | undefined): number | null =>
    phase ? (world.events[phase.event]?.time ?? null) : null;
  const account = (phase: Phase | undefined): Account | null =>
    phase ? accountOf(new Moment(world, phase.event + 1), phase.record, () => queueOf(key)) : null;
  const start = phases.find(({ record }) => record.state === 'running');
  // A job's hazards show once its script has started its first steps.
  const settled = start && endOfInstant(world, start.event);
  const queued = isQueued(endOfInstant(world, first.event).record(key) ?? last) || (isQueued(first.record) && !start);
  const job = last.kind === 'step' ? world.job(last.job) : last;
  return {
    key,
    kind,
    name,
    state,
    job: job.key,
    text: origin.text,
    line: origin.line,
    id: last.kind === 'step' ? stepLabel(job, last) : last.id > 0 ? last.label : null,
    submitted: timeOf(first) ?? 0,
    started: timeOf(start),
    ended: timeOf(phases.find(({ record }) => !isLive(record))),
    wait: queued ? account(first) : null,
    account: account(start ?? phases.find(({ record }) => record.refusal)),
    preemptions: preemptionsIn(world, phases).map(({ text }) => text),
    ending: endingOf(world, at(phases, phases.length - 1)),
    // A batch script's own program holds nothing: it runs on what its job holds.
    nodes: start && !(last.kind === 'step' && isProgram(last)) ? nodesOf(start.record) : [],
    taskCount:
      start?.record.kind === 'step' ? sumBy(start.record.placement?.nodes ?? [], ({ ranks }) => ranks.length) : 0,
    tasks: start?.record.kind === 'step' ? tasksOf(start.record, mostTasks) : [],
    masks: [],
    namesBinding: last.kind === 'step' && namesBinding(last),
    remarks: start?.record.kind === 'step' ? stepRemarks(start.record) : [],
    like: null,
    hazards: start && settled ? onKnownGround(hazardsOf(settled, start.record), playback.plan.cluster) : [],
    fixes: [],
  };
}

/** An array is meant to queue, so what lies ahead of its tasks is left to the details. */
function outlookOf(
  world: World,
  { kind, work: [key = ''] }: Diagnosis,
  waits: ReadonlyMap<WorkKey, Account | null>,
): string[] {
  const standing = kind === 'waits' && !world.job(key).array ? waits.get(key)?.standing : null;
  return standing ? [...standing.waitsFor, standing.forecast] : [];
}

/** One search serves all the work that a problem befalls. */
function searchFixes(playback: Playback, diagnoses: readonly Diagnosis[], queues: Queues): Map<WorkKey, Fix[]> {
  const most = playback.plan.commands.length > LONG_PLAN ? MOST_SEARCHES_IN_LONG_PLAN : MOST_SEARCHES;
  const keys = unique(diagnoses.flatMap(({ work }) => work.slice(0, 1))).slice(0, most);
  return new Map(keys.map((key) => [key, suggestFixes(playback, key, queues)]));
}

function problemsOf({ plan, world }: Playback): CommandProblem[] {
  return plan.commands.flatMap((entry, index) => {
    const report = world.reports.get(entry.id);
    if (!report || entry.kind !== 'run') return [];
    const command = index + 1;
    const lineAt = (offset: number): number => (entry.script ?? '').slice(0, offset).split('\n').length;
    return [
      ...report.diagnostics.map(({ severity, message }) => ({ command, line: null, severity, message })),
      ...report.scriptDiagnostics.map(({ severity, message, span }) => ({
        command,
        line: lineAt(span.start),
        severity,
        message,
      })),
      ...report.gaps.map(({ line, message, expression, file, asks }) => ({
        command,
        line,
        severity: 'warning' as const,
        message,
        ...(file === undefined
          ? expression !== null && { supply: { expression, ...(asks && { asks }) } }
          : { supply: { file } }),
      })),
    ];
  });
}

export function reportPlan({ plan, fixes = true, mostTasks = Infinity }: ReportRequest): PlanReport {
  const loaded = loadForPlay(plan.cluster);
  const playback = playPlan(loaded.playable ? plan : { ...plan, commands: [] }, loaded);
  const { history, records, reports, cutShort } = playback.world;
  const queues = new Queues(playback);
  const queueOf = queuesOnArrival(playback, queues);
  const work = [...history.values()].map((phases) => describeWork(playback, phases, mostTasks, queueOf));
  const diagnoses = diagnose(playback);
  const found = searchFixes(playback, fixes ? diagnoses : [], queues);
  const waits = new Map(work.map(({ key, wait }) => [key, wait]));
  const folded = foldAlike(playback.world, work);
  const unlike = work.filter(({ kind, key }) => kind === 'step' && !folded.has(key)).slice(0, MOST_MASKS_EXPLAINED);
  const masks = new Map(unlike.map(({ key }) => [key, maskCauses(playback.world, playback.world.step(key))]));
  return {
    title: plan.title,
    slurm: loaded.cluster.settings.release,
    releaseNote: notModelledNote(plan.slurm),
    refused: loaded.refused,
    played: loaded.playable,
    modernised: loaded.modernised ?? null,
    diagnoses: diagnoses.map((one) => ({
      ...one,
      causes: [...one.causes, ...outlookOf(playback.world, one, waits)],
      fixes: (found.get(one.work[0] ?? '') ?? []).filter(({ cures }) => cures === one.hazard),
    })),
    summary: mainWorkOf(playback)?.text ?? null,
    assumptions: assumptionsOf(plan.cluster),
    files: unique(plan.commands.flatMap((command) => (command.kind === 'run' ? Object.keys(command.files ?? {}) : []))),
    findings: loaded.findings.map((finding) => ({ ...finding, file: sitePath(plan.cluster, finding.file) })),
    cutShort,
    problems: problemsOf(playback),
    work: work.map((one) => ({
      ...one,
      masks: masks.get(one.key) ?? [],
      like: folded.get(one.key) ?? null,
      fixes: found.get(one.key) ?? [],
    })),
    outputs: plan.commands.flatMap((command) => {
      const output = reports
        .get(command.id)
        ?.output.filter((line) => !/^Submitted batch job/.test(line))
        .join('\n');
      return output && command.kind === 'run' ? [{ text: command.text, output }] : [];
    }),
    assumesDurations: [...records.values()].some(({ duration }) => duration?.source === 'assumed'),
  };
}
