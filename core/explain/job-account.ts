import * as Bits from '../base/bitmap';
import { groupBy, sumBy } from '../base/lists';
import { formatRanges } from '../base/ranges';
import { counted } from '../base/units';
import type { Allocation } from '../model/allocation';
import { hostsOf } from '../simulate/queries/resource-text';
import { ownSteps } from '../simulate/queries/work-facts';
import type { JobRecord } from '../simulate/records';
import type { Moment } from '../simulate/run';
import { plainAccount, type Account, type Reason } from './account';
import { describeJobDecision } from './job-words';
import { amountOf, capitalised, ENDINGS, listed, resourceName } from './phrases';
import { gresAmounts } from './step-account';

const MOST_NODE_KINDS = 12;

/** What the job got, with nodes that got the same together. */
function grantReasons({ nodes }: Allocation): Reason[] {
  const alike = [
    ...groupBy(
      nodes,
      ({ cores, gres }) => `${cores} ${gres.map(({ name, devices }) => name + devices).join()}`,
    ).values(),
  ].slice(0, MOST_NODE_KINDS);
  return alike.flatMap((same) => {
    const [{ cores, gres } = { cores: Bits.EMPTY, gres: [] }] = same;
    const [indexes, on] = [same.map(({ node }) => node.index), hostsOf(same)];
    return [
      {
        stage: 'cores' as const,
        nodes: indexes,
        cores: Bits.members(cores),
        text: `On ${on} it gets cores ${formatRanges(Bits.members(cores))}.`,
      },
      ...gres.map(({ name, count, devices }) => {
        const own = Bits.members(devices);
        return {
          stage: 'gres' as const,
          nodes: indexes,
          gres: { name, devices: own },
          text: `On ${on} it gets ${amountOf(name, count)}${own.length > 0 ? ` (index ${formatRanges(own)})` : ''}.`,
        };
      }),
    ];
  });
}

/** A job that names no memory can take all of it, which is the commonest reason why a node seems full. */
function memoryCause({ submission, allocation }: JobRecord, { world }: Moment): boolean {
  return world.cluster.settings.select.tracksMemory && !submission?.sent.memory && allocation?.memory?.mebibytes === 0;
}

function pendingAccount(moment: Moment, job: JobRecord, reasons: Reason[]): Account {
  const { reason, decisions } = job;
  const ruledOut = decisions.filter((decision) => decision.kind === 'nodes-ruled-out');
  const nodes = new Set(ruledOut.flatMap(({ examples }) => examples));
  const ahead = decisions.find((decision) => decision.kind === 'behind')?.job;
  const holders = moment.jobs
    .filter(
      ({ id, state, allocation }) =>
        id === ahead || (state !== 'ended' && allocation?.nodes.some(({ node }) => nodes.has(node.index))),
    )
    .slice(0, 8);
  const short = [
    ...ruledOut,
    ...decisions.filter((decision) => decision.kind === 'too-little' && ruledOut.length === 0),
  ].flatMap((decision) => ('resource' in decision ? [decision.resource] : []));
  const wanted = short.map((resource) =>
    resource === 'whole node' || resource === 'sharing' ? 'nodes' : resourceName(resource),
  );
  const nothingRuns =
    reason === 'Resources' && moment.jobs.every(({ state }) => state !== 'running' && state !== 'suspended');
  const never =
    /^(Partition(Config|NodeLimit|TimeLimit)|MaxMemPerLimit|BadConstraints|DependencyNeverSatisfied)$/.test(
      reason ?? '',
    ) ||
    (nothingRuns && decisions.some(({ kind }) => kind === 'layout-failed' || kind === 'nodes-ruled-out'));
  const fallback =
    reason === 'BeginTime'
      ? 'It was requeued, and may start again after two minutes.'
      : reason === 'JobArrayTaskLimit'
        ? 'Its array’s limit on running tasks is reached.'
        : 'It is behind earlier jobs. Jobs start first in, first out here; backfill is not modelled.';
  const inTheWay =
    ahead === undefined && holders.length > 0
      ? ` ${holders.length > 1 ? 'Jobs' : 'Job'} ${listed(holders.map(({ label }) => label))} ${holders.length > 1 ? 'are' : 'is'} in its way.`
      : '';
  const greedy = short.includes('memory') ? holders.filter((holder) => memoryCause(holder, moment)) : [];
  return plainAccount(
    never
      ? 'Can never start'
      : wanted.length > 0
        ? `Waits for ${listed([...new Set(wanted)])}`
        : reason === 'Priority'
          ? 'Waits its turn'
          : 'Waits',
    (reasons
      .slice(-2)
      .map(({ text }) => text)
      .join(' ') || fallback) + inTheWay,
    {
      reasons,
      never,
      slurmSays: `Pending (${reason ?? 'None'})`,
      holders: holders.map(({ key }) => key),
      causes:
        greedy.length > 0
          ? [
              `Job ${listed(greedy.map(({ label }) => label))} names no memory and the site has no default, so it takes all of each node’s.`,
            ]
          : [],
    },
  );
}

function holdingAccount(moment: Moment, job: JobRecord, allocation: Allocation, reasons: Reason[]): Account {
  const { nodes, cpus, partition } = allocation;
  const memory = sumBy(nodes, (node) => node.memory);
  const gres = gresAmounts(nodes.flatMap((node) => node.gres));
  const held = `${counted(nodes.length, 'node')} in ${partition.name} (${hostsOf(nodes)}), with ${listed([amountOf('cpus', cpus), ...gres, ...(memory > 0 ? [amountOf('memory', memory)] : [])])}`;
  const own = ownSteps(moment.world, job);
  const causes = [
    ...(memoryCause(job, moment)
      ? ['It names no memory and the site has no default, so it takes all of each node’s.']
      : []),
    ...(own.length > 0
      ? [
          `Its ${listed(own)} ${own.length > 1 ? 'steps see' : 'step sees'} the job’s resources and ${own.length > 1 ? 'keep' : 'keeps'} none from other steps.`,
        ]
      : []),
    ...job.warnings.map((warning) => `${job.tool} warns: ${warning}.`),
  ];
  if (job.state === 'suspended')
    return plainAccount('Suspended', `It has given up its cores, and keeps its memory and GRES on ${hostsOf(nodes)}.`, {
      reasons,
    });
  return plainAccount([amountOf('cpus', cpus), ...gres].join(', ') + ` on ${hostsOf(nodes)}`, `${capitalised(held)}.`, {
    reasons,
    causes,
  });
}

export function jobAccount(moment: Moment, job: JobRecord): Account {
  const { allocation, refusal, state } = job;
  const reasons = [
    ...job.decisions.map((decision) => describeJobDecision(decision, moment.world.cluster)),
    ...(allocation ? grantReasons(allocation) : []),
  ];
  if (state === 'pending') return pendingAccount(moment, job, reasons);
  if (allocation && state !== 'ended') return holdingAccount(moment, job, allocation, reasons);
  if (!refusal) return plainAccount(...ENDINGS[job.ending ?? 'completed'], { reasons });
  const who = refusal.by === 'client' ? `${job.tool} refuses it before asking Slurm.` : 'Slurm refuses it.';
  return plainAccount('Refused', [who, ...reasons.slice(-2).map(({ text }) => text)].join(' '), {
    reasons,
    slurmSays: refusal.error,
  });
}
