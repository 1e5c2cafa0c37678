import { at, mapRuns, sumBy } from '../../../../base/lists';
import { fail, succeed, type Result } from '../../../../base/result';
import { cpusPerCore } from '../../../../model/cluster';
import type { Shape } from '../../shape';
import { bySocket, type Offer, type SocketCores } from '../offer/offer';
import { reachableCores } from '../offer/reachable-cores';
import { coreOrder, keepCores } from './keep-cores';
import { shareTasks, tasksOnWholeNodes } from './share-tasks';

/** A node whose tasks, cores and CPUs are decided. */
export interface SettledNode {
  readonly offer: Offer;
  readonly cores: SocketCores;
  readonly tasks: number;
  readonly cpus: number;
}

const coreTotal = (cores: SocketCores): number => sumBy(cores, ({ length }) => length);

/** A job on whole nodes gets every core within its reach. With `--core-spec` it keeps just what the node offered. */
function wholeNodeCores(shape: Shape, offer: Offer): Pick<SettledNode, 'cores' | 'cpus'> {
  const { specialized, threadsPerCore } = shape.request;
  if (specialized) return offer;
  const { type } = offer.load;
  const cores = bySocket(reachableCores(shape, type), type);
  return { cores, cpus: coreTotal(cores) * Math.min(cpusPerCore(type), threadsPerCore ?? Infinity) };
}

/**
 * Under `--threads-per-core` Slurm multiplies the count of CPUs by the threads of each node that has more. It applies
 * these factors to the job's first nodes, whichever they came from.
 */
function threadFactors({ unit, request: { threadsPerCore } }: Shape, offers: readonly Offer[]): number[] {
  if (threadsPerCore === null || unit === 'cpu') return [];
  return offers.map(({ load }) => cpusPerCore(load.type)).filter((threads) => threads !== threadsPerCore);
}

function settleWholeNodes(shape: Shape, offers: readonly Offer[]): Result<SettledNode[], 'tasks'> {
  const held = mapRuns(
    offers,
    (a, b) => (shape.request.specialized ? a === b : a.load.type === b.load.type),
    (offer) => wholeNodeCores(shape, offer),
  );
  const tasks = tasksOnWholeNodes(
    shape,
    offers,
    held.map(({ cpus }) => cpus),
  );
  if (!tasks) return fail('tasks');
  const factors = threadFactors(shape, offers);
  return succeed(
    held.map(({ cores, cpus }, place) => ({
      offer: at(offers, place),
      cores,
      tasks: at(tasks, place),
      cpus: cpus * (factors[place] ?? 1),
    })),
  );
}

function settleParts(
  shape: Shape,
  offers: readonly Offer[],
  listedTasks: readonly number[] | null,
): Result<SettledNode[], 'tasks' | 'cores'> {
  const shares = shareTasks(shape, offers, listedTasks);
  if (!shares) return fail('tasks');
  const uncut = shares.map(({ tasks, cpus }, place): SettledNode => {
    const offer = at(offers, place);
    return { offer, cores: offer.cores, tasks, cpus };
  });
  const kept = mapRuns(
    uncut,
    (a, b) => a.cores === b.cores && a.cpus === b.cpus,
    ({ offer, cores, cpus }) => keepCores(shape, offer.load.type, cores, cpus),
  );
  const firstShort = kept.findIndex(({ enough }) => !enough);
  if (firstShort >= 0 && coreOrder(shape) === 'cyclic') return fail('cores');
  // In block order the job starts all the same, with all that this node and the later ones offered.
  return succeed(
    uncut.map((node, place) => {
      if (firstShort >= 0 && place >= firstShort) return node;
      const { offer, tasks, cpus } = node;
      const { cores } = at(kept, place);
      const countsCores = shape.unit !== 'cpu' && cpus > 0;
      return { offer, cores, tasks, cpus: countsCores ? coreTotal(cores) * cpusPerCore(offer.load.type) : cpus };
    }),
  );
}

/** Settles tasks, cores and CPUs on the chosen nodes. A failure names what did not fit. */
export const settleNodes = (
  shape: Shape,
  offers: readonly Offer[],
  listedTasks: readonly number[] | null,
): Result<SettledNode[], 'tasks' | 'cores'> =>
  shape.wholeNodes ? settleWholeNodes(shape, offers) : settleParts(shape, offers, listedTasks);
