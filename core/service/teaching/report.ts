import * as Bits from '../../base/bitmap';
import { at, groupBy, sumBy } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import type { Account } from '../../explain/account';
import { accountOf, hazardsOf } from '../../explain/explain';
import { suggestFixes, type Fix } from '../../explain/fixes/suggest';
import type { Hazard } from '../../explain/hazards';
import { endOfInstant } from '../../explain/instants';
import { ENDINGS } from '../../explain/phrases';
import type { ClusterNode } from '../../model/cluster';
import type { FileDiagnostic, Severity } from '../../model/diagnostic';
import type { GresGrant } from '../../model/gres';
import type { Plan } from '../../plan/plan';
import { hostsOf } from '../../simulate/queries/resource-text';
import { stepLabel } from '../../simulate/queries/work-facts';
import { isLive, type AnyRecord, type Phase, type WorkKey } from '../../simulate/records';
import { Moment, runPlan, type Run } from '../../simulate/run';
import { sitePath } from '../../site/config-diff';
import { loadCluster } from '../../site/load/load-cluster';
import { tasksOf, type TaskRow } from './task-rows';

/** A whole run in one value: each job and step from its submission to its end. Times are in seconds. */
export interface PlanReport {
  readonly title: string;
  readonly slurm: string;
  /** Slurm would not start with this configuration. */
  readonly refused: boolean;
  /** False where an error in the configuration bears on placement. */
  readonly played: boolean;
  readonly findings: readonly FileDiagnostic[];
  readonly problems: readonly CommandProblem[];
  readonly work: readonly WorkReport[];
  /** What squeue, sinfo, scontrol and --test-only printed. */
  readonly outputs: readonly { readonly text: string; readonly output: string }[];
  readonly assumesDurations: boolean;
  readonly cutShort: boolean;
}

export interface CommandProblem {
  /** The command's place in the plan, from 1. */
  readonly command: number;
  /** In its script. */
  readonly line: number | null;
  readonly severity: Severity;
  readonly message: string;
}

export interface WorkReport {
  readonly key: WorkKey;
  /** The key of a step's job, or a job's own. */
  readonly job: WorkKey;
  readonly kind: AnyRecord['kind'];
  readonly id: string | null;
  readonly name: string;
  readonly text: string;
  readonly line: number | null;
  /** When the clock has run out. */
  readonly state: AnyRecord['state'];
  readonly submitted: number;
  readonly started: number | null;
  readonly ended: number | null;
  /** Why it did not start at once. */
  readonly wait: Account | null;
  /** Its placement or its refusal. */
  readonly account: Account | null;
  /** How it ended, unless it simply finished. */
  readonly ending: string | null;
  /** Nodes that gave it the same are listed together. */
  readonly nodes: readonly {
    readonly hosts: string;
    readonly cores: string;
    readonly memory: number;
    readonly gres: string;
  }[];
  readonly taskCount: number;
  readonly tasks: readonly TaskRow[];
  readonly hazards: readonly Hazard[];
  readonly fixes: readonly Fix[];
}

export interface ReportRequest {
  readonly plan: Plan;
  readonly fixes?: boolean;
  /** The most tasks to list for each step. */
  readonly mostTasks?: number;
}

/** Each search simulates the plan many times over. */
const MOST_SEARCHES = 25;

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

function describeWork(run: Run, phases: readonly Phase[], mostTasks: number): WorkReport {
  const { world } = run;
  const [first, last] = [at(phases, 0), at(phases, phases.length - 1).record];
  const { key, kind, name, origin, state, ending } = last;
  const timeOf = (phase: Phase | undefined): number | null =>
    phase ? (world.events[phase.event]?.time ?? null) : null;
  const account = (phase: Phase | undefined): Account | null =>
    phase ? accountOf(new Moment(world, phase.event + 1), phase.record) : null;
  const start = phases.find(({ record }) => record.state === 'running');
  // A job's hazards show once its script has started its first steps.
  const settled = start && endOfInstant(world, start.event);
  const queued = isQueued(endOfInstant(world, first.event).record(key) ?? last) || (isQueued(first.record) && !start);
  const job = last.kind === 'step' ? world.job(last.job) : last;
  return {
    ...{ key, kind, name, state, job: job.key, text: origin.text, line: origin.line },
    id: last.kind === 'step' ? stepLabel(job, last) : last.id > 0 ? last.label : null,
    submitted: timeOf(first) ?? 0,
    started: timeOf(start),
    ended: timeOf(phases.find(({ record }) => !isLive(record))),
    wait: queued ? account(first) : null,
    account: account(start ?? phases.find(({ record }) => record.refusal)),
    ending: ending && ending !== 'completed' ? ENDINGS[ending][1] : null,
    nodes: start ? nodesOf(start.record) : [],
    taskCount:
      start?.record.kind === 'step' ? sumBy(start.record.placement?.nodes ?? [], ({ ranks }) => ranks.length) : 0,
    tasks: start?.record.kind === 'step' ? tasksOf(start.record, mostTasks) : [],
    hazards: start && settled ? hazardsOf(settled, start.record) : [],
    fixes: [],
  };
}

/** The turns of a loop share their text, so one search serves them all. */
function withFixes(run: Run, work: readonly WorkReport[]): WorkReport[] {
  const searched = new Set<string>();
  return work.map((one) => {
    const { origin, ending } = run.world.records.get(one.key) ?? {};
    const stuck = one.wait !== null || one.started === null || ending === 'script-ended';
    const place = `${one.kind} ${origin?.command.id} ${one.line} ${stuck}`;
    if ((!stuck && one.hazards.length === 0) || searched.has(place) || searched.size >= MOST_SEARCHES) return one;
    searched.add(place);
    return { ...one, fixes: suggestFixes(run, one.key) };
  });
}

function problemsOf({ plan, world }: Run): CommandProblem[] {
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
      ...report.gaps.map(({ line, message }) => ({ command, line, severity: 'warning' as const, message })),
    ];
  });
}

export function reportPlan({ plan, fixes = true, mostTasks = Infinity }: ReportRequest): PlanReport {
  const loaded = loadCluster(plan.cluster);
  const run = runPlan(loaded.playable ? plan : { ...plan, commands: [] }, loaded);
  const { history, records, reports, cutShort } = run.world;
  const work = [...history.values()].map((phases) => describeWork(run, phases, mostTasks));
  return {
    title: plan.title,
    slurm: plan.slurm,
    refused: loaded.refused,
    played: loaded.playable,
    findings: loaded.findings.map((finding) => ({ ...finding, file: sitePath(plan.cluster, finding.file) })),
    cutShort,
    problems: problemsOf(run),
    work: fixes ? withFixes(run, work) : work,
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
