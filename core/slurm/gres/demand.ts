import { sumBy } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { GresAmount, GresRequest } from '../../model/request';
import { ERRORS } from '../errors';

/** All that a job or a step asks of one GRES name and type. Zero stands for "not asked". */
export interface GresDemand {
  readonly name: string;
  readonly type: string | null;
  /** For the whole job or step. */
  overall: number;
  perNode: number;
  perSocket: number;
  perTask: number;
  cpusEach: number;
  memoryEach: number;
  tasksEach: number;
  /** The least that these add up to. */
  total: number;
}

/** How many times each kind of amount is certain to count. */
export interface Multipliers {
  readonly perNode: number;
  readonly perSocket: number;
  readonly perTask: number;
}

export function demandFor(demands: GresDemand[], { name, type }: Pick<GresAmount, 'name' | 'type'>): GresDemand {
  const known = demands.find((demand) => demand.name === name && demand.type === type);
  const demand = known ?? {
    name,
    type,
    overall: 0,
    perNode: 0,
    perSocket: 0,
    perTask: 0,
    cpusEach: 0,
    memoryEach: 0,
    tasksEach: 0,
    total: 0,
  };
  if (!known) demands.push(demand);
  return demand;
}

export const ANY_GPU = { name: 'gpu', type: null } as const;

export const amountsOf = ({ total, perNode, perSocket, perTask }: GresRequest): GresAmount[] => [
  ...total,
  ...perNode,
  ...perSocket,
  ...perTask,
];

export function gatherDemands(
  request: GresRequest,
  times: Multipliers,
  gresTypes: readonly string[],
): Result<GresDemand[], string> {
  const demands: GresDemand[] = [];
  if (request.cpusPerGpu) demandFor(demands, ANY_GPU).cpusEach = request.cpusPerGpu;
  for (const [field, amounts, multiplier] of [
    ['overall', request.total, 1],
    ['perNode', request.perNode, times.perNode],
    ['perSocket', request.perSocket, times.perSocket],
    ['perTask', request.perTask, times.perTask],
  ] as const) {
    for (const amount of amounts.filter(({ count }) => count > 0)) {
      const demand = demandFor(demands, amount);
      demand[field] = amount.count;
      demand.total = Math.max(demand.total, amount.count * multiplier);
    }
  }
  if (request.memoryPerGpu !== null) demandFor(demands, ANY_GPU).memoryEach = request.memoryPerGpu;
  return demands.every(({ name }) => gresTypes.includes(name)) ? succeed(demands) : fail(ERRORS.invalidGres);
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
