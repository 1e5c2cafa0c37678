import { sumBy } from '../../base/lists';
import type { Plan, PlanCommand } from '../../plan/plan';
import { stepLabel } from '../../simulate/queries/work-facts';
import type { AnyRecord, JobRecord, StepRecord, WorkKey } from '../../simulate/records';
import { Moment, runPlan, type Run } from '../../simulate/run';
import type { FlagChanges } from '../../syntax/command/edit-flags';
import { accountOf, hazardsOf } from '../explain';
import type { HazardKind } from '../hazards';
import { listed } from '../phrases';
import { waysToAskLess, waysToBind, waysToDrop, waysToGrow, waysToShare, waysToShrink } from './ideas';
import { applyRewrites, describeChanges, type Rewrite } from './rewrite';

/** A change of flags that has been simulated and does what it says. */
export interface Fix {
  readonly label: string;
  /** What the job or step then gets. */
  readonly outcome: string;
  /** The hazard that it removes; null where it makes the job or step start. */
  readonly cures: HazardKind | null;
  /** These take the place of the plan's commands with the same ids. */
  readonly commands: readonly PlanCommand[];
}

interface Idea {
  readonly who: string;
  readonly records: readonly AnyRecord[];
  readonly changes: FlagChanges;
}

const MOST_FIXES = 3;

/** Every choice of at most one from each group, the shortest first. */
const combinations = (groups: readonly (readonly FlagChanges[])[]): FlagChanges[] =>
  groups
    .reduce<FlagChanges[]>(
      (all, group) => [...all, ...all.flatMap((some) => group.map((one) => ({ ...some, ...one })))],
      [{}],
    )
    .slice(1)
    .sort((a, b) => Object.keys(a).length - Object.keys(b).length);

function ideasForStep(moment: Moment, step: StepRecord, job: JobRecord): Idea[] {
  const { allocation } = job;
  const on =
    (who: string, records: readonly AnyRecord[]) =>
    (changes: FlagChanges): Idea => ({ who, records, changes });
  const [onSelf, onJob] = [on('this step', [step]), on('the job', [job])];
  if (!allocation) return [];
  const { holders: keys, never } = accountOf(moment, step);
  if (step.state !== 'waiting' || never)
    return [
      ...[...waysToShrink(allocation, step), ...waysToDrop(step)].map(onSelf),
      ...waysToGrow(allocation, step, 1).map(onJob),
    ];

  const siblings = moment.stepsOf(job).filter(({ request }) => !request?.overlap);
  const holders = siblings.filter(({ key }) => keys.includes(key));
  const everyone = on(siblings.length === 2 ? 'both steps' : `all ${siblings.length} steps`, siblings);
  const onHolder =
    holders.length === 1 ? [on(`step ${listed(holders.map((holder) => stepLabel(job, holder) ?? ''))}`, holders)] : [];
  const shared = combinations(waysToShare(allocation, step, siblings.length)).flatMap((changes) =>
    [everyone, onSelf, ...onHolder].map((target) => target(changes)),
  );
  const inheritors = [step, ...holders].filter(({ decisions }) =>
    decisions.some(({ kind }) => kind === 'gres-inherited'),
  );
  const withoutGres = inheritors
    .slice(0, 2)
    .map((record) => on(record === step ? 'this step' : `step ${stepLabel(job, record)}`, [record])({ gres: 'none' }));
  return [
    ...shared,
    ...withoutGres,
    ...waysToGrow(allocation, step, siblings.length).map(onJob),
    onSelf({ overlap: true }),
  ];
}

function ideasForJob(moment: Moment, job: JobRecord): Idea[] {
  const holders = accountOf(moment, job)
    .holders.slice(0, 2)
    .flatMap((key) => moment.job(key) ?? []);
  return [job, ...holders].flatMap((record) =>
    [...waysToAskLess(record), ...(record === job ? waysToDrop(job) : [{ exclusive: null }])].map((changes) => ({
      who: record === job ? 'this job' : `job ${record.label}`,
      records: [record],
      changes,
    })),
  );
}

/** The end of the instant in which a job or step was submitted: all that follows at once has happened. */
function onArrival({ world }: Run, key: WorkKey): Moment {
  const first = world.history.get(key)?.[0]?.event ?? 0;
  const later = world.events.findIndex(
    ({ time, typed }, event) => event > first && (typed || time > (world.events[first]?.time ?? 0)),
  );
  return new Moment(world, later < 0 ? world.events.length : later);
}

const tasksOf = (record: AnyRecord | undefined): number =>
  record?.kind === 'step' ? sumBy(record.placement?.nodes ?? [], ({ ranks }) => ranks.length) : 0;

/** Tries ideas by simulating them, and keeps the first few that work and are not a longer form of one that does. */
function verify(run: Run, key: WorkKey, ideas: readonly Idea[], cures: HazardKind | null): Fix[] {
  const before = onArrival(run, key);
  const last = run.plan.commands.findIndex(({ id }) => id === before.record(key)?.origin.command.id);
  const plan: Plan = { ...run.plan, commands: run.plan.commands.slice(0, last + 1) };
  const running = [...run.world.history.keys()].filter((other) => before.record(other)?.state === 'running');
  const hazardsBefore = new Set(hazardsOf(before, before.record(key) as AnyRecord).map(({ kind }) => kind));
  const tries = Math.max(
    6,
    Math.min(200, Math.floor(2_000_000 / (before.position * (run.loaded.cluster.nodes.length + 200)))),
  );
  const kept: (Idea & Fix)[] = [];
  const tried = new Set<string>();
  for (const idea of ideas) {
    if (kept.length === MOST_FIXES || (tried.size >= tries && idea !== ideas.at(-1))) continue;
    if (kept.some(({ changes }) => Object.keys(changes).every((name) => name in idea.changes))) continue;
    const changed = applyRewrites(
      plan,
      idea.records.map((record): Rewrite => ({ record, changes: idea.changes })),
    );
    const commands = changed.commands.filter(
      (command, place) => JSON.stringify(command) !== JSON.stringify(plan.commands[place]),
    );
    if (commands.length === 0 || tried.has(JSON.stringify(commands))) continue;
    tried.add(JSON.stringify(commands));
    const after = onArrival(runPlan(changed, run.loaded), key);
    const record = after.record(key);
    if (record?.state !== 'running' || running.some((other) => after.record(other)?.state !== 'running')) continue;
    const hazards = cures ? hazardsOf(after, record).map(({ kind }) => kind) : [];
    if (
      cures &&
      (tasksOf(record) !== tasksOf(before.record(key)) ||
        hazards.some((kind) => kind === cures || (!hazardsBefore.has(kind) && kind !== 'isolated-gpus')))
    )
      continue;
    kept.push({
      ...idea,
      cures,
      commands,
      label: `${describeChanges(idea.changes)} on ${idea.who}`,
      outcome: accountOf(after, record).headline,
    });
  }
  return kept.map(({ label, outcome, commands }) => ({ label, outcome, cures, commands }));
}

/** The smallest changes of flags that make a job or step start as soon as it is submitted, or rid it of a hazard. */
export function suggestFixes(run: Run, key: WorkKey): Fix[] {
  const moment = onArrival(run, key);
  const record = moment.record(key);
  const job = record?.kind === 'step' ? moment.job(record.job) : record;
  if (!record || !job) return [];
  if (record.state === 'ended') return [];
  if (record.state !== 'running')
    return verify(
      run,
      key,
      record.kind === 'step' ? ideasForStep(moment, record, job) : ideasForJob(moment, record),
      null,
    );
  const { allocation } = job;
  if (record.kind !== 'step' || !allocation) return [];
  return hazardsOf(moment, record).flatMap(({ kind }) =>
    verify(
      run,
      key,
      waysToBind(kind, allocation, record).map((changes) => ({ who: 'this step', records: [record], changes })),
      kind,
    ).slice(0, 2),
  );
}
