import { groupBy, sumBy, unique } from '../base/lists';
import { counted } from '../base/units';
import { isInherited } from '../model/options';
import type { Refusal } from '../model/refusal';
import { hostsOf } from '../simulate/queries/resource-text';
import { stepLabel } from '../simulate/queries/work-facts';
import { isProgram, type JobRecord, type StepRecord } from '../simulate/records';
import { Moment } from '../simulate/playback';
import { RETRY_SECONDS } from '../simulate/steps/step-life';
import { busyParts, heldParts } from '../simulate/steps/step-parts';
import { createStep } from '../slurm/stepmgr/create-step';
import { idleUsage } from '../slurm/stepmgr/usage';
import { plainAccount, type Account, type Reason } from './account';
import { describeBindDecisions } from './bind-words';
import { gpusIn } from './gpu-use';
import { amountOf, capitalised, ENDINGS, gresAmounts, inItsWay, listed, resourceName } from './phrases';
import { processCauses, programAccount } from './process-words';
import { refusalWords } from './refusal-words';
import { causeOf, holds } from './step-causes';
import { shortages, stepObstacle, type Shortages } from './step-obstacle';
import { describeStepDecisions } from './step-words';

const MOST_CAUSES_OF_OTHERS = 3;

const ownCauses = (step: StepRecord, short: Shortages): string[] =>
  unique([...short.keys()].flatMap((resource) => causeOf(step, resource)?.text ?? [])).map((cause) => `It ${cause}.`);

const holdersOf = (steps: readonly StepRecord[], short: Shortages): StepRecord[] =>
  steps.filter((other) => [...short].some(([resource, nodes]) => holds(other, resource, nodes)));

const labelsOf = (job: JobRecord, steps: readonly StepRecord[]): string[] =>
  unique(steps.flatMap((step) => stepLabel(job, step) ?? []));

/** Why it needs so much, and why others hold so much where their own flags do not show it. */
function waitCauses(job: JobRecord, step: StepRecord, holders: readonly StepRecord[], short: Shortages): string[] {
  const own = ownCauses(step, short);
  const found = holders.flatMap((holder) =>
    [...short.keys()].flatMap((resource) => {
      const cause = holds(holder, resource, null) ? causeOf(holder, resource) : null;
      return cause?.unwritten ? [{ holder, text: cause.text }] : [];
    }),
  );
  const byText = [...groupBy(found, ({ text }) => text)].slice(0, MOST_CAUSES_OF_OTHERS);
  const ofOthers = byText.map(([text, same]) => {
    const labels = labelsOf(
      job,
      same.map(({ holder }) => holder),
    );
    if (own.includes(`It ${text}.`)) return `Like step${labels.length > 1 ? 's' : ''} ${listed(labels)}, it ${text}.`;
    return `${labels.length > 1 ? 'Each of steps' : 'Step'} ${listed(labels)} ${text}.`;
  });
  return [...own.filter((cause) => !byText.some(([text]) => cause === `It ${text}.`)), ...ofOthers];
}

function waitingAccount(moment: Moment, step: StepRecord, job: JobRecord, reasons: Reason[]): Account {
  const { cluster } = moment.world;
  const { request, wait, decisions } = step;
  if (!request || !wait || !job.allocation) {
    return plainAccount('Waits for its job', 'Its job has not started yet.', { holders: [job.key] });
  }
  const slurmSays = `Job ${job.id} step creation temporarily disabled, retrying (${wait.error})`;
  const alone = createStep(request, {
    cluster,
    job: job.allocation,
    usage: idleUsage(job.allocation),
    isUp: () => true,
  });
  if (alone.outcome !== 'created') {
    const summary = `${stepObstacle(alone.decisions, cluster)} It would not start even alone in its job, but Slurm keeps it waiting.`;
    const causes = ownCauses(step, shortages(alone.decisions));
    return plainAccount('Can never start', summary.trim(), { reasons, slurmSays, causes, never: true });
  }
  const [short, siblings] = [shortages(decisions), moment.stepsOf(job)];
  const holders = holdersOf(siblings, short);
  const parent = holders.find(({ key }) => key === step.parent);
  if (parent && moment.world.records.get(step.key)?.clock.started === null) {
    const summary = `${stepObstacle(decisions, cluster)} Step ${stepLabel(job, parent)} holds that, and cannot end, because this srun runs inside it.`;
    const causes = waitCauses(job, step, [parent], short);
    return plainAccount('Can never start', summary.trim(), {
      reasons,
      slurmSays,
      causes,
      holders: [parent.key],
      never: true,
    });
  }
  const summary = [
    stepObstacle(decisions, cluster) || 'The job has no room for it now.',
    inItsWay('Step', labelsOf(job, holders)),
  ];
  const causes = [
    ...waitCauses(job, step, holders, short),
    ...(short.has('gpu') && sumBy(job.allocation.nodes, gpusIn) === 1
      ? ['Steps can share a GPU if they have --overlap, or if they and the job ask for shards or MPS.']
      : []),
    ...(wait.woken
      ? []
      : [`Slurm will not tell it when room is free: srun asks again about every ${RETRY_SECONDS} seconds.`]),
    ...(siblings.some((other) => other !== step && other.wait)
      ? ['Waiting steps start in the order of submission here; in real Slurm they race.']
      : []),
  ];
  const headline = short.size > 0 ? `Waits for ${listed([...short.keys()].map(resourceName))}` : 'Waits';
  return plainAccount(headline, summary.join(' ').trim(), {
    reasons,
    slurmSays,
    causes,
    holders: holders.map(({ key }) => key),
  });
}

/** What belongs beside a step's tasks: srun's warnings, and what wrappers and launchers do, assume or leave unknown. */
export const stepRemarks = (step: StepRecord): string[] => [
  ...step.warnings.map((warning) => `srun warns: ${warning}.`),
  ...processCauses(step),
];

function runningAccount(step: StepRecord, reasons: Reason[]): Account {
  const { cpus: countedCpus = 0, memory: countedMemory = 0, nodes: atStart = [], request } = step.placement ?? {};
  const [nodes, busy] = [heldParts(step), busyParts(step)];
  const lost = atStart.filter(({ node }) => step.lostOn.includes(node.name));
  const cpus = countedCpus - sumBy(lost, (part) => part.cpus);
  const memory = countedMemory - sumBy(lost, (part) => part.memory);
  const tasks = counted(
    sumBy(busy, ({ ranks }) => ranks.length),
    'task',
  );
  const gres = gresAmounts(nodes.flatMap((node) => node.gres));
  const cores = counted(
    sumBy(nodes, (node) => node.cores.length),
    'core',
  );
  const held = listed([
    cpus > 0 ? `${amountOf('cpus', cpus)} on ${cores}` : cores,
    ...gres,
    ...(memory > 0 ? [amountOf('memory', memory)] : []),
  ]);
  const summary = [
    `${capitalised(tasks)} on ${hostsOf(busy)}, with ${held}.`,
    request?.kind !== 'tasks' && 'It runs beside the job’s steps and keeps nothing from them.',
    request?.kind === 'tasks' && request.overlap && 'With --overlap it keeps none of this from other steps.',
  ];
  // A lone srun has its job to itself, so what it takes unasked is in nobody's way.
  const resources =
    step.key.slice(1) === step.job.slice(1)
      ? []
      : [
          'cpus',
          ...(memory > 0 && request?.memory?.per === 'node' ? ['memory'] : []),
          ...(gres.length > 0 ? ['gres'] : []),
        ];
  const unwritten = resources.flatMap((resource) => causeOf(step, resource) ?? []).filter((cause) => cause.unwritten);
  return plainAccount(`${[tasks, ...gres].join(', ')} on ${hostsOf(busy)}`, summary.filter(Boolean).join(' '), {
    reasons,
    causes: [...unwritten.map(({ text }) => `It ${text}.`), ...stepRemarks(step)],
  });
}

/** An srun inside a task takes that task's mask for its own --cpu-bind. */
function inheritedBinding({ intent, parent }: StepRecord): string[] {
  const binding = intent?.options['cpu-bind'];
  if (parent === null || !isInherited(binding)) return [];
  return [
    `It inherits SLURM_CPU_BIND=${binding?.text} from the task in which its srun runs, and that mask is the outer step’s.`,
  ];
}

function refusedAccount(
  moment: Moment,
  step: StepRecord,
  job: JobRecord,
  refusal: Refusal,
  reasons: Reason[],
): Account {
  const { by, error, variable } = refusal;
  const short = shortages(step.decisions);
  const takenByOthers = step.decisions.some(
    (decision) => decision.kind === 'node-ruled-out' && decision.needed <= decision.total,
  );
  // The steps in its way may have ended since.
  const then = new Moment(moment.world, (moment.phase(step.key)?.event ?? moment.position) + 1);
  const holders = takenByOthers ? holdersOf(then.stepsOf(then.job(job.key) ?? job), short) : [];
  const summary = [
    refusalWords('srun', refusal, stepObstacle(step.decisions, moment.world.cluster)),
    inItsWay('Step', labelsOf(job, holders)),
  ];
  return plainAccount(by === 'node' ? 'Fails to launch' : 'Refused', summary.join(' ').trim(), {
    reasons,
    slurmSays: by === 'controller' ? `Unable to create step for job ${job.id}: ${error}` : error,
    // A step with more tasks than the job has CPUs is no better off with --exact.
    causes: [
      ...(by === 'controller' && !(short.get('cpus') === null && step.request?.whole) ? ownCauses(step, short) : []),
      ...(variable ? [`It inherits ${variable} from its job’s own option.`] : []),
      ...(by === 'node' ? inheritedBinding(step) : []),
      ...(step.request?.overlap && short.has('memory') && takenByOthers
        ? ['Memory that is asked for by the CPU is not shared, even with --overlap.']
        : []),
    ],
    holders: holders.map(({ key }) => key),
  });
}

export function stepAccount(moment: Moment, step: StepRecord, job: JobRecord): Account {
  const { cluster } = moment.world;
  const reasons = [
    ...describeStepDecisions(step.decisions, cluster),
    ...describeBindDecisions(step.launch?.decisions ?? [], cluster),
  ];
  const { refusal, state, ending } = step;
  if (state === 'waiting') return waitingAccount(moment, step, job, reasons);
  if (state === 'running' && isProgram(step)) return programAccount(step);
  if (state === 'running') return runningAccount(step, reasons);
  if (refusal) return refusedAccount(moment, step, job, refusal, reasons);
  const [headline, summary] = ENDINGS[ending ?? 'completed'];
  return plainAccount(step.placement ? headline : 'Never started', summary, { reasons });
}
