import { drawInOrder } from '../../base/amounts';
import * as Bits from '../../base/bitmap';
import type { CoreIndex, DeviceIndex } from '../../base/indexes';
import { at, groupBy, sum, sumBy } from '../../base/lists';
import type { NodeAllocation } from '../../model/allocation';
import type { GresGrant } from '../../model/gres';
import type { GresDemand } from '../gres/demand';
import { inTheWay, type Attempt } from './attempt';
import { isNoConsume, serves } from './gres-room';
import { sameKind, unheld } from './usage';

/** What a step gets of its GRES on one node. */
export interface PickedGres {
  readonly grants: readonly GresGrant[];
  /** What `--cpus-per-gpu` and `--mem-per-gpu` come to. */
  readonly cpus: number;
  readonly memory: number;
  readonly enough: boolean;
}

/** One of a step's nodes, when its turn comes. */
export interface GresTurn {
  readonly place: number;
  readonly tasks: number;
  readonly nodesAfter: number;
  /** What the nodes before it have given towards a demand. */
  readonly given: (demand: GresDemand) => number;
}

/** The amount that is fixed for a node, by the first of these that the step names; null if it names none. */
function fixedAmount({ perNode, perTask, tasksEach }: GresDemand, tasks: number): number | null {
  if (perNode || perTask) return perNode || perTask * tasks;
  return tasksEach ? Math.floor(tasks / tasksEach) : null;
}

interface Quota {
  readonly least: number;
  readonly most: number;
}

/**
 * Where every node but the last must give one, the rest of a total can fall below zero, and Slurm takes that for a vast
 * amount. The node then gives all that it has. The last node can never give enough, unless the rest is just minus one.
 */
function quotaOfEveryNode(rest: number, { nodesAfter }: GresTurn): Quota {
  if (nodesAfter > 0) return { least: 1, most: rest < nodesAfter ? Infinity : Math.max(1, rest - nodesAfter) };
  return rest >= 0 ? { least: rest, most: rest } : { least: rest === -1 ? 0 : Infinity, most: Infinity };
}

function quotaOfRest(rest: number, { nodesAfter }: GresTurn): Quota {
  const missing = Math.max(0, rest);
  const least = nodesAfter === 0 ? missing : Math.min(1, missing);
  return { least, most: missing > nodesAfter ? missing - nodesAfter : missing };
}

/**
 * What a node must give, and what is taken if it has that much. A total for the step is taken as early as can be, with
 * one kept back for each node to come; an overlapping step takes just one until its last node. A step that names no
 * amount, as with `--cpus-per-gpu` alone, takes all there is.
 */
function quota({ request, cluster }: Attempt, demand: GresDemand, turn: GresTurn): Quota {
  const fixed = fixedAmount(demand, turn.tasks);
  if (fixed !== null) return { least: fixed, most: fixed };
  if (!demand.overall) return { least: 0, most: Infinity };
  const share = cluster.settings.rules.takesGresFromEveryNodeOfStep ? quotaOfEveryNode : quotaOfRest;
  const { least, most } = share(demand.overall - turn.given(demand), turn);
  return { least, most: request.overlap && turn.nodesAfter > 0 ? least : most };
}

/** Part of one of the job's grants, which a step draws on from the lowest device up. */
interface Stock {
  readonly grant: GresGrant;
  readonly devices: readonly DeviceIndex[];
  readonly count: number;
  readonly nearFreeCores: boolean;
}

const amountOn = ({ shares }: GresGrant, device: DeviceIndex): number => (shares ? at(shares, device) : 1);

function isNear({ node }: NodeAllocation, name: string, device: DeviceIndex, cores: Bits.Bitmap<CoreIndex>): boolean {
  const groups = node.type.gres.find((gres) => gres.name === name)?.groups ?? [];
  return (
    groups.length === 0 ||
    groups.some(
      (group) => Bits.has(group.devices, device) && (group.cores === null || Bits.overlaps(group.cores, cores)),
    )
  );
}

/**
 * Free devices near cores that no step holds come first, then the rest. An overlapping step is offered each grant's
 * whole count a second time, so it can be counted more devices than it gets. Types come in the order in which the
 * job's nodes first show them. See site-steps/1030.
 */
function stocksFor(attempt: Attempt, place: number, demand: GresDemand): Stock[] {
  const { job, usage, request, cluster } = attempt;
  const held = at(job.nodes, place);
  // Slurm compares a device's cores with those of the whole job, which match only when the job has one node.
  const idleCores = job.nodes.length === 1 ? Bits.without(held.cores, at(usage.nodes, place).cores) : Bits.EMPTY;
  const firstNodeWith = (kind: GresGrant): number =>
    job.nodes.findIndex(({ gres }) => gres.some((grant) => sameKind(grant, kind)));
  const stocks = held.gres
    .filter((whole) => serves(whole, demand))
    .sort((a, b) => firstNodeWith(a) - firstNodeWith(b))
    .flatMap((whole) => {
      const grant = unheld(whole, inTheWay(attempt, place));
      const devices = Bits.members(grant.devices);
      const near = devices.filter((device) => isNear(held, grant.name, device, idleCores));
      const isOfferedAgain = request.overlap && !grant.shares && cluster.settings.rules.overlappingStepPicksGresTwice;
      const far = devices.filter((device) => isOfferedAgain || !near.includes(device));
      const count = devices.length > 0 ? sumBy(near, (device) => amountOn(grant, device)) : grant.count;
      return [
        { grant, devices: near, count, nearFreeCores: true },
        { grant, devices: far, count: request.overlap ? grant.count : grant.count - count, nearFreeCores: false },
      ];
    });
  return [...stocks.filter((stock) => stock.nearFreeCores), ...stocks.filter((stock) => !stock.nearFreeCores)];
}

/** What a step has drawn from one stock, with the amount on each device. */
interface Draw extends Stock {
  readonly amounts: ReadonlyMap<DeviceIndex, number>;
}

function draw(stock: Stock, count: number): Draw {
  const there = stock.devices.map((device) => amountOn(stock.grant, device));
  const drawn = drawInOrder(count, there).map((amount, place) => [at(stock.devices, place), amount] as const);
  const amounts = new Map(drawn.filter(([, amount]) => amount > 0));
  return { ...stock, devices: [...amounts.keys()], count, amounts };
}

const grantOf = (from: GresGrant, draws: readonly Draw[]): GresGrant => ({
  ...from,
  count: sumBy(draws, ({ count }) => count),
  devices: Bits.of(draws.flatMap(({ devices }) => devices)),
  shares:
    from.shares?.map((_, device) => sumBy(draws, ({ amounts }) => amounts.get(device as DeviceIndex) ?? 0)) ?? null,
});

function meetDemand(attempt: Attempt, turn: GresTurn, demand: GresDemand): PickedGres {
  const { job, decisions } = attempt;
  const { name } = demand;
  const node = at(job.nodes, turn.place).node.index;
  const { least, most } = quota(attempt, demand, turn);
  const stocks = stocksFor(attempt, turn.place, demand);
  const there = stocks.map(({ count }) => count);
  const counts = drawInOrder(most, there);
  const draws = counts.flatMap((count, place) => (count > 0 ? [draw(at(stocks, place), count)] : []));
  const total = sum(counts);
  for (const { count, devices, nearFreeCores } of draws)
    decisions.push({ kind: 'gres-picked', node, name, count, devices, nearFreeCores });
  if (least === Infinity) decisions.push({ kind: 'gres-surplus', node, name });
  else if (total < least) decisions.push({ kind: 'gres-short', node, name, missing: least - total });
  return {
    grants: [...groupBy(draws, ({ grant }) => grant)].map(([grant, same]) => grantOf(grant, same)),
    cpus: total * demand.cpusEach,
    memory: total * demand.memoryEach,
    enough: total >= least,
  };
}

/** A step's grants come in the order of its job's. A `no_consume` GRES is not handed out. */
export function pickGres(attempt: Attempt, turn: GresTurn): PickedGres {
  const held = at(attempt.job.nodes, turn.place);
  const met = attempt.demands
    .filter(({ name }) => !isNoConsume(held, name))
    .map((demand) => meetDemand(attempt, turn, demand));
  const grants = met.flatMap((one) => one.grants);
  return {
    grants: held.gres.flatMap((whole) => grants.filter((grant) => sameKind(grant, whole))),
    cpus: sumBy(met, ({ cpus }) => cpus),
    memory: sumBy(met, ({ memory }) => memory),
    enough: met.every(({ enough }) => enough),
  };
}
