import { at } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { NodeAllocation } from '../../model/allocation';
import type { StepDecision } from '../../model/decision/step';
import type { GresDemand } from '../gres/demand';
import { ERRORS } from '../errors';
import { inTheWay, unsigned, type Attempt } from './attempt';
import { gresRoom, surplusOfGres, tightest, UNLIMITED, type Room } from './gres-room';
import { IDLE_NODE, type NodeUsage } from './usage';

/** What one of the job's nodes can do for a step now. */
export interface NodeOffer {
  /** Among the job's nodes. */
  readonly place: number;
  /** Zero where it can take no task. */
  readonly cpus: number;
  /** The CPUs that other steps keep from this one, by holding them or the memory and GRES that go with them. */
  readonly withheld: number;
  /** Where CPUs are free and yet no task fits, what Slurm says to a step that cannot do without the node. */
  readonly error: string | null;
  /** The job has none of the step's GRES to give here, whatever other steps do. */
  readonly lacksGres: boolean;
  readonly decision: StepDecision | null;
}

/**
 * A step without `--exact` wants a node's CPUs all or not at all. One that names fewer threads a core than the node has
 * counts only whole free cores; naming as many leaves an odd CPU usable (steps-counts/odd-cpu-all-threads).
 */
function freeCpus({ request, cluster }: Attempt, { node, cpus }: NodeAllocation, used: NodeUsage): number {
  const { threadsPerCore } = node.type;
  if (request.whole && used.cpus > 0) return 0;
  const free = unsigned(cpus - used.cpus);
  const asked = request.overlap || !cluster.settings.rules.countsFreeCpusByStepsThreads ? null : request.threadsPerCore;
  return asked === null || asked === threadsPerCore ? free : unsigned(Math.floor(free / threadsPerCore) * asked);
}

/** `--mem-per-cpu` leaves room for as many CPUs as it can be met for; `--mem` for all or none. */
function memoryRoom({ request, tracksMemory, cpusPerTask }: Attempt, held: NodeAllocation, used: NodeUsage): Room {
  const { memory } = request;
  const free = held.memory - used.memory;
  if (!tracksMemory || !memory?.mebibytes || free < 0) return UNLIMITED;
  const times = Math.floor(free / memory.mebibytes);
  const byCpu = memory.per === 'cpu';
  const needed = memory.mebibytes * (byCpu ? Math.max(1, cpusPerTask) : 1);
  return {
    cpus: byCpu || times === 0 ? times : Infinity,
    shortage: { resource: 'memory', needed, free, total: held.memory },
  };
}

/** What a step is told whose task would not fit a node even if no other step were there. */
function errorWhenAlone({ cluster }: Attempt, resource: string): string {
  if (resource === 'memory')
    return cluster.settings.rules.oversizedStepWaitsForMemory ? ERRORS.busy : ERRORS.taskMemory;
  return resource === 'cpus' ? ERRORS.busy : ERRORS.invalidGres;
}

function offerOf(attempt: Attempt, place: number, owed: (demand: GresDemand) => number): NodeOffer {
  const { request, job, demands, tracksMemory } = attempt;
  const held = at(job.nodes, place);
  const node = held.node.index;
  const used = inTheWay(attempt, place);
  const cpus = freeCpus(attempt, held, used);
  const plain = { place, cpus, withheld: used.cpus, error: null, lacksGres: false, decision: null };
  if (cpus === 0) {
    const { whole } = request;
    const needed = whole ? held.cpus : Math.max(1, request.cpusPerTask ?? 1);
    const shortage = { resource: 'cpus', needed, free: Math.max(0, held.cpus - used.cpus), total: held.cpus };
    return { ...plain, decision: { kind: 'node-ruled-out', node, whole, ...shortage } };
  }
  // Only a step that asks for memory or GRES has its tasks measured against the node at this stage.
  if (demands.length === 0 && !(tracksMemory && request.memory?.mebibytes)) return plain;

  const roomBeside = (others: NodeUsage): Room =>
    tightest([{ cpus, shortage: null }, memoryRoom(attempt, held, others), gresRoom(attempt, place, others, owed)]);
  const now = roomBeside(used);
  const alone = used === IDLE_NODE ? now : roomBeside(IDLE_NODE);
  const withheld = used.cpus + alone.cpus - now.cpus;
  const needed = Math.max(1, attempt.cpusPerTask);
  if (now.cpus >= needed)
    return {
      ...plain,
      cpus: now.cpus,
      withheld,
      decision: now.shortage && { kind: 'node-limited', node, ...now.shortage },
    };

  const shortage = now.shortage ?? { resource: 'cpus', needed, free: cpus, total: held.cpus };
  return {
    place,
    cpus: 0,
    withheld,
    error: alone.cpus < needed ? errorWhenAlone(attempt, shortage.resource) : ERRORS.busy,
    lacksGres: alone.cpus === 0 && now.cpus < memoryRoom(attempt, held, used).cpus && now.shortage !== null,
    decision: { kind: 'node-ruled-out', node, whole: false, ...shortage },
  };
}

/** A step on one node asks each for its whole total of a GRES, until one has it. The nodes after that need only have some. */
function offersOn(attempt: Attempt, places: readonly number[]): NodeOffer[] {
  const offers: NodeOffer[] = [];
  const onOneNode = attempt.request.maxNodes === 1;
  const withRoom: number[] = [];
  for (const place of places) {
    const surplus = onOneNode ? surplusOfGres(attempt, place, withRoom) : null;
    const offer = surplus
      ? { place, cpus: 0, withheld: 0, error: ERRORS.invalidGres, lacksGres: true, decision: surplus }
      : offerOf(attempt, place, ({ overall }) => (onOneNode && withRoom.length === 0 ? overall : 0));
    offers.push(offer);
    if (offer.cpus > 0) withRoom.push(place);
  }
  return offers;
}

/**
 * A step that needs every node of its job gets its answer from the first that has CPUs free and cannot take a task.
 * Any other is refused if too few nodes have its GRES at all.
 */
export function nodeOffers(attempt: Attempt, places: readonly number[]): Result<NodeOffer[], string> {
  const { request, job, decisions } = attempt;
  const offers = offersOn(attempt, places);
  const spareNodes = job.nodes.length - (request.minNodes ?? 1);
  const fatal = spareNodes === 0 ? offers.find(({ error }) => error !== null) : undefined;
  for (const { place, decision } of offers) if (decision && place <= (fatal?.place ?? place)) decisions.push(decision);
  if (fatal?.error) return fail(fatal.error);
  return offers.filter(({ lacksGres }) => lacksGres).length > Math.max(0, spareNodes)
    ? fail(ERRORS.invalidGres)
    : succeed(offers);
}
