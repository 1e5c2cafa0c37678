import type { DescribedLayout, NodeTypeView } from '../../../core/app';
import { gpusOf } from './node-board';

/** A rank for each GPU, with as many threads as fit beside it. */
export function openingLayout(type: NodeTypeView): DescribedLayout {
  const gpus = gpusOf(type);
  const ranksPerNode = gpus.length || type.sockets;
  const usable = (cores: readonly number[]): number =>
    cores.filter((core) => !type.reservedCores.includes(core)).length;
  const beside = gpus.map(({ cores }) =>
    cores ? usable(cores) / gpus.filter((other) => other.cores?.[0] === cores[0]).length : Infinity,
  );
  const threads = Math.min((type.sockets * type.coresPerSocket - type.reservedCores.length) / ranksPerNode, ...beside);
  return {
    kind: 'described',
    nodes: 1,
    ranksPerNode,
    threadsPerRank: Math.max(1, Math.floor(threads)),
    smt: false,
    gpusPerRank: Number(gpus.length > 0),
    ranksPerGpu: 1,
    nearGpu: gpus.every(({ cores }) => cores !== null),
  };
}
