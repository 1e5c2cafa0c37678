import { unique } from '../../base/lists';
import { stepLabel } from '../../simulate/queries/work-facts';
import type { AnyRecord, JobRecord, StepRecord, WorkKey } from '../../simulate/records';
import { runPlan, type Moment, type Run } from '../../simulate/run';
import type { FlagChanges } from '../../syntax/command/edit-flags';
import { accountOf, hazardsOf } from '../explain';
import { onArrival } from '../instants';
import { inheritsGres } from '../step-causes';
import {
  waysToAskLess,
  waysToBind,
  waysToDrop,
  waysToFit,
  waysToGrow,
  waysToShare,
  waysToShrink,
  waysToSqueezeIn,
  waysToSpare,
} from './ideas';
import { verify, type Fix, type Idea } from './verify';

export type { Fix };

const MOST_FIXES_OF_A_HAZARD = 2;

const on =
  (who: string, records: readonly AnyRecord[]) =>
  (changes: FlagChanges): Idea => ({ who, records, changes });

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
  if (!allocation) return [];
  const siblings = unique([...moment.stepsOf(job).filter(({ request }) => !request?.overlap), step]);
  // The turns of a loop share one line, so a change to one is a change to all.
  const sharesLine = ({ origin }: StepRecord): boolean =>
    siblings.filter((other) => other.origin.command === origin.command && other.origin.span.start === origin.span.start)
      .length > 1;
  const onStep = (target: StepRecord): ReturnType<typeof on> =>
    on(
      sharesLine(target)
        ? `line ${target.origin.line}`
        : target === step
          ? 'this step'
          : `step ${stepLabel(job, target)}`,
      [target],
    );
  const onJob = on('the job', [job]);
  const { holders: keys, never } = accountOf(moment, step);
  if (never || (step.state !== 'waiting' && keys.length === 0)) {
    return [
      ...[...waysToShrink(allocation, step), ...waysToDrop(step)].map(onStep(step)),
      ...waysToGrow(allocation, step, 1).map(onJob),
    ];
  }
  const holders = siblings.filter(({ key }) => keys.includes(key));
  const everyone = on(siblings.length === 2 ? 'both steps' : `all ${siblings.length} steps`, siblings);
  const targets = [everyone, onStep(step), ...(holders.length === 1 ? holders.map(onStep) : [])];
  return [
    ...combinations(waysToShare(allocation, step, siblings)).flatMap((changes) =>
      targets.map((target) => target(changes)),
    ),
    ...[step, ...holders]
      .filter(inheritsGres)
      .slice(0, 2)
      .map((target) => onStep(target)({ gres: 'none' })),
    ...waysToGrow(allocation, step, siblings.length).map(onJob),
    ...waysToSqueezeIn(step).map(onStep(step)),
    onStep(step)({ overlap: true }),
  ];
}

function ideasForJob(moment: Moment, job: JobRecord): Idea[] {
  const { cluster } = moment.world;
  const holders = accountOf(moment, job)
    .holders.slice(0, 2)
    .flatMap((key) => moment.job(key) ?? []);
  return [
    ...(job.state === 'rejected' ? waysToFit(job, cluster) : waysToAskLess(job, cluster)).map(on('this job', [job])),
    ...holders.flatMap((holder) =>
      [...waysToAskLess(holder, cluster), { exclusive: null }].map(on(`job ${holder.label}`, [holder])),
    ),
    ...waysToDrop(job).map(on('this job', [job])),
  ];
}

function cures(run: Run, moment: Moment, record: AnyRecord, job: JobRecord): Fix[] {
  const { allocation } = job;
  if (!allocation) return [];
  return hazardsOf(moment, record).flatMap(({ kind }) => {
    const ways =
      record.kind === 'step'
        ? waysToBind(kind, allocation, record)
        : kind === 'stranded-gpus'
          ? waysToSpare(allocation)
          : [];
    return verify(run, record.key, ways.map(on(`this ${record.kind}`, [record])), kind).slice(
      0,
      MOST_FIXES_OF_A_HAZARD,
    );
  });
}

/** For a step that is killed because its script ends first. */
function addWait({ plan, loaded, world }: Run, key: WorkKey): Fix[] {
  const { command } = world.step(key).origin;
  if (command.script === undefined) return [];
  const newline = command.script.includes('\r\n') ? '\r\n' : '\n';
  const changed = { ...command, script: `${command.script.trimEnd()}${newline}wait${newline}` };
  const commands = plan.commands.map((other) => (other.id === command.id ? changed : other));
  const works = runPlan({ ...plan, commands }, loaded).world.records.get(key)?.ending === 'completed';
  return works
    ? [
        {
          label: 'Add wait to the end of the script',
          outcome: 'The step runs to its end',
          cures: null,
          commands: [changed],
        },
      ]
    : [];
}

/** The smallest changes of flags that make a job or step start as soon as it is submitted, or rid it of a hazard. */
export function suggestFixes(run: Run, key: WorkKey): Fix[] {
  const moment = onArrival(run.world, key);
  const record = moment.record(key);
  const job = record?.kind === 'step' ? moment.job(record.job) : record;
  if (run.world.records.get(key)?.ending === 'script-ended') return addWait(run, key);
  if (!record || !job || record.state === 'ended') return [];
  if (record.state === 'running') return cures(run, moment, record, job);
  return verify(
    run,
    key,
    record.kind === 'step' ? ideasForStep(moment, record, job) : ideasForJob(moment, record),
    null,
  );
}
