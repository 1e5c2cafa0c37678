import { sumBy } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { GresAmount, GresRequest } from '../../model/request';
import { ERRORS } from '../errors';

/** All that a job or a step asks of one GRES name and type. Zero stands for "not asked". */
export interface GresDemand {
  readonly name: string;
  readonly type: string | null;
  /** For the whole job or step. */
  readonly overall: number;
  readonly perNode: number;
  readonly perSocket: number;
  readonly perTask: number;
  readonly cpusEach: number;
  readonly memoryEach: number;
  readonly tasksEach: number;
  /** The least that these add up to. */
  readonly total: number;
}

/** How many times each kind of amount is certain to count. */
export interface Multipliers {
  readonly perNode: number;
  readonly perSocket: number;
  readonly perTask: number;
}

type GresKind = Pick<GresAmount, 'name' | 'type'>;

const ANY_GPU: GresKind = { name: 'gpu', type: null };

const sameKind = (a: GresKind, b: GresKind): boolean => a.name === b.name && a.type === b.type;

export const amountsOf = ({ total, perNode, perSocket, perTask }: GresRequest): GresAmount[] => [
  ...total,
  ...perNode,
  ...perSocket,
  ...perTask,
];

/** Of an amount that is written twice the last holds, but the total is reckoned from the largest. */
function demandOf(kind: GresKind, request: GresRequest, times: Multipliers): GresDemand {
  const written = (amounts: readonly GresAmount[]): number[] =>
    amounts.filter((amount) => sameKind(amount, kind) && amount.count > 0).map(({ count }) => count);
  const last = (amounts: readonly GresAmount[]): number => written(amounts).at(-1) ?? 0;
  const most = (amounts: readonly GresAmount[]): number => Math.max(0, ...written(amounts));
  const { total, perNode, perSocket, perTask, cpusPerGpu, memoryPerGpu } = request;
  const anyGpu = sameKind(kind, ANY_GPU);
  return {
    name: kind.name,
    type: kind.type,
    overall: last(total),
    perNode: last(perNode),
    perSocket: last(perSocket),
    perTask: last(perTask),
    cpusEach: anyGpu ? (cpusPerGpu ?? 0) : 0,
    memoryEach: anyGpu ? (memoryPerGpu ?? 0) : 0,
    tasksEach: 0,
    total: Math.max(
      most(total),
      most(perNode) * times.perNode,
      most(perSocket) * times.perSocket,
      most(perTask) * times.perTask,
    ),
  };
}

/**
 * One demand for each name and type, in the order in which Slurm meets them, which is the order in which it serves
 * them. `--cpus-per-gpu` and `--mem-per-gpu` speak of GPUs of no type.
 */
export function gatherDemands(
  request: GresRequest,
  times: Multipliers,
  gresTypes: readonly string[],
): Result<GresDemand[], string> {
  const mentioned = [
    ...(request.cpusPerGpu ? [ANY_GPU] : []),
    ...amountsOf(request).filter(({ count }) => count > 0),
    ...(request.memoryPerGpu === null ? [] : [ANY_GPU]),
  ];
  if (!mentioned.every(({ name }) => gresTypes.includes(name))) return fail(ERRORS.invalidGres);
  const kinds = mentioned.filter((kind, place) => mentioned.findIndex((other) => sameKind(kind, other)) === place);
  return succeed(kinds.map((kind) => demandOf(kind, request, times)));
}

const NOTHING = { perNode: 0, perSocket: 0, perTask: 0, cpusEach: 0, memoryEach: 0, tasksEach: 0 };

/** `--ntasks-per-gpu` where no GPUs are asked for asks for as many, of any type, as the tasks fill. */
export function withGpusForTasks(demands: readonly GresDemand[], tasks: number, tasksEach: number): GresDemand[] {
  const gpus = Math.floor(tasks / tasksEach);
  const counts = { overall: gpus, total: gpus, tasksEach };
  if (demands.some((demand) => sameKind(demand, ANY_GPU)))
    return demands.map((demand) => (sameKind(demand, ANY_GPU) ? { ...demand, ...counts } : demand));
  return gpus > 0 ? [...demands, { ...ANY_GPU, ...NOTHING, ...counts }] : [...demands];
}

export const gpuTotal = (demands: readonly GresDemand[]): number =>
  sumBy(demands, ({ name, total }) => (name === 'gpu' ? total : 0));

/** An untyped demand beside typed ones may only carry CPUs or memory for each device, which it hands to them. */
export function foldUntyped(demands: readonly GresDemand[]): Result<GresDemand[], string> {
  const folded = demands.filter(
    (demand) => demand.type === null && demands.some(({ name, type }) => name === demand.name && type !== null),
  );
  if (folded.some(({ overall, perNode, perSocket, perTask }) => overall + perNode + perSocket + perTask > 0))
    return fail(ERRORS.mixedGresTypes);
  return succeed(
    demands
      .filter((demand) => !folded.includes(demand))
      .map((demand) => {
        const general = folded.find(({ name }) => name === demand.name);
        return general ? { ...demand, cpusEach: general.cpusEach, memoryEach: general.memoryEach } : demand;
      }),
  );
}
