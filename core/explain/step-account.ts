import { groupBy, sumBy, unique } from '../base/lists';
import { counted } from '../base/units';
import type { Cluster } from '../model/cluster';
import type { StepDecision } from '../model/decision/step';
import type { GresGrant } from '../model/gres';
import { hostsOf } from '../simulate/queries/resource-text';
import { stepLabel } from '../simulate/queries/work-facts';
import type { JobRecord, StepRecord } from '../simulate/records';
import type { Moment } from '../simulate/run';
import { RETRY_SECONDS } from '../simulate/steps/step-life';
import { createStep } from '../slurm/step/create-step';
import { idleUsage } from '../slurm/step/usage';
import { plainAccount, type Account, type Reason } from './account';
import { describeBindDecisions } from './bind-words';
import { amountOf, capitalised, ENDINGS, listed, resourceName } from './phrases';
import { causeOf, holds } from './step-causes';
import { describeStepDecisions } from './step-words';

export const gresAmounts = (grants: readonly GresGrant[]): string[] =>
  [...groupBy(grants, ({ name }) => name)].map(([name, same]) =>
    amountOf(
      name,
      sumBy(same, ({ count }) => count),
    ),
  );

/** The resources that a step found too little of, each with the nodes where it did; null for anywhere. */
export function shortages(decisions: readonly StepDecision[]): Map<string, Set<number> | null> {
  const found = new Map<string, Set<number> | null>();
  const counts = decisions.some(({ kind }) => kind === 'too-few');
  for (const decision of decisions) {
    const resource =
      decision.kind === 'node-ruled-out' || (decision.kind === 'node-limited' && counts)
        ? decision.resource
        : decision.kind === 'cores-short'
          ? 'cpus'
          : decision.kind === 'gres-short'
            ? decision.name
            : null;
    if (resource !== null && 'node' in decision)
      found.set(resource, (found.get(resource) ?? new Set<number>()).add(decision.node));
    else if (decision.kind === 'too-few' && decision.resource !== 'nodes' && found.size === 0)
      found.set(decision.resource, null);
  }
  return found;
}

const withoutNode = (text: string): string => capitalised(text.replace(/^(\S+) ruled out: (.*)\.$/, 'On $1 $2.'));

/** The decision that says most about why a step did not start. */
function obstacle(decisions: readonly StepDecision[], cluster: Cluster): string {
  const telling = decisions.filter(({ kind }) =>
    ['too-large', 'node-not-in-job', 'gres-short', 'cores-short', 'job-suspended'].includes(kind),
  );
  const ruledOut = decisions.filter(({ kind }) => kind === 'node-ruled-out' || kind === 'node-unusable');
  const few = decisions.filter(({ kind }) => kind === 'too-few');
  const chosen =
    telling.length > 0
      ? telling
      : few.some((decision) => 'resource' in decision && decision.resource !== 'nodes')
        ? few
        : ruledOut.length > 0
          ? ruledOut
          : few;
  return describeStepDecisions(chosen, cluster)
    .slice(0, 2)
    .map(({ text }) => withoutNode(text))
    .join(' ');
}

const causesOf = (step: StepRecord, who: string, resources: readonly string[]): string[] =>
  resources.flatMap((resource) => causeOf(step, resource) ?? []).map((cause) => `${who} ${cause}.`);

function waitingAccount(moment: Moment, step: StepRecord, job: JobRecord, reasons: Reason[]): Account {
  const { cluster } = moment.world;
  const { request, wait, decisions } = step;
  if (!request || !wait || !job.allocation)
    return plainAccount('Waits for its job', 'Its job has not started yet.', { holders: [job.key] });
  const slurmSays = `Job ${job.id} step creation temporarily disabled, retrying (${wait.error})`;
  const alone = createStep(request, {
    cluster,
    job: job.allocation,
    usage: idleUsage(job.allocation),
    isUp: () => true,
  });
  if (alone.outcome !== 'created') {
    const summary = `It would not start even alone in its job, though Slurm keeps it waiting. ${obstacle(alone.decisions, cluster)}`;
    return plainAccount('Can never start', summary, {
      reasons,
      slurmSays,
      never: true,
      causes: causesOf(step, 'This step', [...shortages(alone.decisions).keys()]),
    });
  }
  const short = shortages(decisions);
  const holders = moment
    .stepsOf(job)
    .filter((other) => [...short].some(([resource, nodes]) => holds(other, resource, nodes)));
  const names = holders.map((holder) => stepLabel(job, holder) ?? '');
  const held =
    holders.length > 0
      ? ` ${holders.length > 1 ? 'Steps' : 'Step'} ${listed(names)} ${holders.length > 1 ? 'are' : 'is'} in its way.`
      : '';
  const resources = [...short.keys()];
  const waiting = moment.stepsOf(job).filter((other) => other.wait !== null).length;
  const causes = unique([
    ...causesOf(step, 'This step', resources),
    ...[
      ...groupBy(
        holders.flatMap((holder, place) =>
          resources.flatMap((resource) =>
            holds(holder, resource, null) ? { cause: causeOf(holder, resource), name: names[place] ?? '' } : [],
          ),
        ),
        ({ cause }) => cause,
      ),
    ]
      .flatMap(([cause, same]) =>
        cause === null
          ? []
          : `${same.length > 1 ? 'Each of steps' : 'Step'} ${listed(unique(same.map(({ name }) => name)))} ${cause}.`,
      )
      .slice(0, 3),
    ...(wait.woken
      ? []
      : [`Slurm will not tell it when room is free: srun asks again about every ${RETRY_SECONDS} seconds.`]),
    ...(waiting > 1 ? ['Waiting steps start in the order of submission here; in real Slurm they race.'] : []),
  ]);
  const headline = resources.length > 0 ? `Waits for ${listed(resources.map(resourceName))}` : 'Waits';
  return plainAccount(headline, obstacle(decisions, cluster) + held, {
    reasons,
    slurmSays,
    causes,
    holders: holders.map(({ key }) => key),
  });
}

function runningAccount(step: StepRecord, reasons: Reason[]): Account {
  const { nodes = [], cpus = 0, memory = 0, request } = step.placement ?? {};
  const tasks = counted(
    sumBy(nodes, ({ ranks }) => ranks.length),
    'task',
  );
  const gres = gresAmounts(nodes.flatMap((node) => node.gres));
  const held = listed([
    `${amountOf('cpus', cpus)} on ${counted(
      sumBy(nodes, ({ cores }) => cores.length),
      'core',
    )}`,
    ...gres,
    ...(memory > 0 ? [amountOf('memory', memory)] : []),
  ]);
  const sharing =
    request?.kind !== 'tasks'
      ? ' It runs beside the job’s steps and keeps nothing from them.'
      : request.overlap
        ? ' With --overlap it keeps none of this from other steps.'
        : '';
  const partly =
    step.finishedOn.length > 0
      ? ` Its tasks on ${listed(step.finishedOn)} have exited, but Slurm frees nothing until all have.`
      : '';
  const inherited = ['cpus', 'memory', 'gres']
    .flatMap((resource) => causeOf(step, resource) ?? [])
    .filter((cause) => /inherited|names no GRES|neither/.test(cause));
  return plainAccount(
    [tasks, ...gres].join(', ') + ` on ${hostsOf(nodes)}`,
    `${capitalised(tasks)} on ${hostsOf(nodes)}, with ${held}.${sharing}${partly}`,
    {
      reasons,
      causes: [
        ...inherited.map((cause) => `It ${cause}.`),
        ...step.warnings.map((warning) => `srun warns: ${warning}.`),
      ],
    },
  );
}

export function stepAccount(moment: Moment, step: StepRecord, job: JobRecord): Account {
  const { cluster } = moment.world;
  const reasons = [
    ...describeStepDecisions(step.decisions, cluster),
    ...describeBindDecisions(step.launch?.decisions ?? [], cluster),
  ];
  const { refusal, state, ending } = step;
  if (state === 'waiting') return waitingAccount(moment, step, job, reasons);
  if (state === 'running') return runningAccount(step, reasons);
  if (!refusal) {
    const [headline, summary] = ENDINGS[ending ?? 'completed'];
    return plainAccount(step.placement ? headline : 'Never started', summary, { reasons });
  }
  const who = {
    client: 'srun refuses it before asking Slurm.',
    controller: 'Slurm refuses it.',
    node: 'Slurm creates the step, but a node refuses to launch it.',
  }[refusal.by];
  const slurmSays =
    refusal.by === 'controller' ? `Unable to create step for job ${job.id}: ${refusal.error}` : refusal.error;
  const causes = causesOf(
    step,
    'It',
    unique([
      ...shortages(step.decisions).keys(),
      ...step.decisions.flatMap((decision) =>
        decision.kind === 'too-large' && /cpus|memory/.test(decision.resource) ? decision.resource : [],
      ),
    ]),
  );
  return plainAccount(
    refusal.by === 'node' ? 'Fails to launch' : 'Refused',
    `${who} ${refusal.by === 'controller' ? obstacle(step.decisions, cluster) : ''}`.trim(),
    { reasons, slurmSays, causes },
  );
}
