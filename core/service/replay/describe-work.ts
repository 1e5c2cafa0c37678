import * as Bits from '../../base/bitmap';
import { at, cached, unique } from '../../base/lists';
import { formatInOrder, formatRanges } from '../../base/ranges';
import type { NodeAllocation } from '../../model/allocation';
import type { GresGrant } from '../../model/gres';
import type { Environment } from '../../model/request';
import { hasShell } from '../../simulate/jobs/job-shell';
import { reasonText } from '../../simulate/queries/work-facts';
import type { AnyRecord, JobRecord, StepRecord } from '../../simulate/records';
import type { World } from '../../simulate/world';
import type { ExpectedStart } from '../../slurm/sched/will-run/test-only';
import { holdingOf } from '../../slurm/task/gres-environment';
import {
  MEMORY_DOMAINS,
  type RecordedGres,
  type RecordedJob,
  type RecordedStep,
  type RecordedWillRun,
} from './case-format';

/** Empty objects are left out. */
export function unlessEmpty<Key extends string, Value extends object>(
  key: Key,
  value: Value,
): { [Name in Key]?: Value } {
  return Object.keys(value).length > 0 ? ({ [key]: value } as { [Name in Key]: Value }) : {};
}

const only = (environment: Environment, names: readonly string[]): Record<string, string> =>
  Object.fromEntries(names.flatMap((name) => (environment[name] === undefined ? [] : [[name, environment[name]]])));

const describeBits = (bits: Bits.Bitmap<number>): string => formatInOrder(Bits.members(bits));

function describeGres(grants: readonly GresGrant[], withCounts: boolean): RecordedGres {
  const entries = unique(grants.map(({ name }) => name)).flatMap((name): [string, RecordedGres[string]][] => {
    const { count, devices, shares } = holdingOf(grants, name);
    if (shares) return [[name, Object.fromEntries(devices.map((device) => [device, at(shares, device)]))]];
    return devices.length > 0 ? [[name, formatRanges(devices)]] : withCounts && count > 0 ? [[name, count]] : [];
  });
  return Object.fromEntries(entries);
}

/** The same few sets of cores recur throughout a case. */
export type CoreTexts = Map<bigint, string>;

function describeHeld(
  { cores, memory, gres }: NodeAllocation,
  texts: CoreTexts,
): NonNullable<RecordedJob['nodes']>[string] {
  const held = { cores: cached(texts, cores, () => describeBits(cores)), memory };
  return gres.length === 0 ? held : { ...held, ...unlessEmpty('gres', describeGres(gres, true)) };
}

const stateOf = ({ state, refusal }: AnyRecord): { state: string; error?: string } =>
  state === 'rejected' && refusal?.by === 'controller' ? { state, error: refusal.error } : { state };

export function describeJob(
  job: JobRecord,
  environment: (() => Environment) | null,
  variables: readonly string[],
  coreTexts: CoreTexts,
): RecordedJob {
  // scontrol gives such a job the state RESV_DEL_HOLD, which a recording does not tell from an end.
  if (job.reason === 'ReservationDeleted') return { state: 'ended' };
  if (job.state === 'pending') return { state: job.state, note: reasonText(job).replaceAll(' ', '_') };
  if (job.state !== 'running' || !job.allocation) return stateOf(job);
  // scontrol's detail, which recordings are read from, leaves out a node on which the job has no cores.
  const nodes = job.allocation.nodes
    .filter(({ cores }) => !Bits.isEmpty(cores))
    .map((held) => [held.node.name, describeHeld(held, coreTexts)] as const);
  return {
    state: job.state,
    cpus: job.allocation.cpus,
    nodes: Object.fromEntries(nodes),
    ...(environment && hasShell(job) && { env: only(environment(), variables) }),
  };
}

export function describeStep(step: StepRecord, variables: readonly string[]): RecordedStep {
  const { placement, launch, followed } = step;
  if (step.state !== 'running' || !placement || !launch || !followed) return stateOf(step);
  const nodes = placement.nodes.map(({ node, cores, gres, ranks }, place) => {
    const inherited = only(followed.inheritedOn(place), variables);
    const tasks = at(launch.tasks, place).map(({ cpus, memoryDomains, environment }, task) => ({
      rank: step.firstRank + at(ranks, task),
      cpus: cpus === null ? null : describeBits(cpus),
      ...(variables.includes(MEMORY_DOMAINS) && { memoryDomains: memoryDomains && formatRanges(memoryDomains) }),
      ...unlessEmpty('env', only({ ...inherited, ...environment }, variables)),
    }));
    return [
      node.name,
      { cores: formatRanges(cores), ...unlessEmpty('gres', describeGres(gres, false)), tasks },
    ] as const;
  });
  return { state: step.state, cpus: placement.cpus, memory: placement.memory, nodes: Object.fromEntries(nodes) };
}

export const describeWillRun = (
  world: World,
  { start, allocation: { cpus, nodes, partition }, preempts }: ExpectedStart,
): RecordedWillRun => ({
  start,
  cpus,
  nodes: nodes.map(({ node }) => node.name).sort(),
  partition: partition.name,
  preempts: preempts.map((id) => Number(world.jobWithId(id)?.origin.command.id)).sort((a, b) => a - b),
});
