import { maxBy } from '../../base/lists';
import { coreCount, gpusOf, type NodeType } from '../../model/cluster';
import type { Listing } from '../../syntax/hardware/listing';
import { typeOfNode, type LoadedCluster } from '../load/load-cluster';
import type { LoadedType } from '../load/nodes';
import { wholeGpus } from './gpu-cores';
import { shapeOf, type Shape } from './listed-facts';

/** `Sockets=` may count NUMA domains or L3 groups, as `parts` of a socket. */
export const agreesWith = (type: NodeType, shape: Shape, parts: readonly (number | undefined)[]): boolean =>
  coreCount(type) === coreCount(shape) &&
  type.threadsPerCore === shape.threadsPerCore &&
  [1, ...parts].includes(type.sockets / shape.sockets);

export const highestCpu = (gpus: readonly { readonly cpus: readonly number[] | null }[] = []): number =>
  maxBy(gpus, ({ cpus }) => maxBy(cpus ?? [], (cpu) => cpu));

/** How well a listing suits a type; zero where nothing speaks for it. */
function fitOf({ type }: LoadedType, listing: Listing): number {
  const { gpus, numaPerSocket, l3PerSocket, memory = Infinity } = listing;
  const shape = listing.confined ? undefined : shapeOf(listing);
  const threads = coreCount(type) * type.threadsPerCore;
  const hasGpus = gpusOf(type).length > 0;
  const sameGpus = gpus !== undefined && (wholeGpus(type)?.length ?? gpus.length) === gpus.length;
  if (!shape) return hasGpus && gpus?.length ? 1 + 4 * Number(sameGpus) + Number(highestCpu(gpus) < threads) : 0;
  if (gpus && hasGpus !== gpus.length > 0) return 0;
  const sameCount = coreCount(type) === coreCount(shape) || threads === coreCount(shape) * shape.threadsPerCore;
  const agrees = agreesWith(type, shape, [numaPerSocket, l3PerSocket]);
  return sameCount ? 1 + 4 * Number(agrees) + 2 * Number(sameGpus) + Number(type.memory <= memory) : 0;
}

/** By its id, or the name of one of its nodes, with or without a domain. */
export function findType(loaded: LoadedCluster, name: string | null | undefined): LoadedType | undefined {
  if (!name) return undefined;
  const withId = loaded.types.find(({ id }) => id === name);
  return withId ?? typeOfNode(loaded, name) ?? typeOfNode(loaded, name.replace(/\..*/, ''));
}

/** The type that a listing suits best. Of several that are as good, one of `preferred` wins, or else the largest. */
export function bestFit(
  loaded: LoadedCluster,
  listing: Listing,
  preferred: readonly (string | null | undefined)[],
): LoadedType | undefined {
  const best = maxBy(loaded.types, (type) => fitOf(type, listing));
  const suited = loaded.types.filter((type) => best > 0 && fitOf(type, listing) === best);
  const favourite = preferred.map((name) => findType(loaded, name)).find((type) => type && suited.includes(type));
  return favourite ?? suited.toSorted((a, b) => b.names.length - a.names.length)[0];
}
