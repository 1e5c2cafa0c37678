import { formatRanges, type ClusterView, type WorkKey } from '../../../core';
import type { Picture } from '../../draw/picture';
import type { Spotlight } from '../../draw/scene';

export interface Found {
  readonly nodes: readonly number[];
  readonly work?: WorkKey;
  readonly spotlight?: Spotlight;
  readonly note: string;
}

/** A mask as srun, taskset or /proc prints it: with 0x, or in comma-separated words of eight digits. */
const MASK = /^(?:0x[\da-f]+|[\da-f]{1,8}(?:,(?:0x)?[\da-f]{8})+|0x[\da-f]{1,8}(?:,(?:0x)?[\da-f]{8})+)$/;

function decodeMask(digits: string, node: number, cluster: ClusterView): Found {
  const mask = BigInt(`0x${digits.replace(/0x|,/g, '')}`);
  const { name = '', type = 0 } = cluster.nodes[node] ?? {};
  const { osCpus = [], threadsPerCore = 1 } = cluster.types[type] ?? {};
  const cpus = [...mask.toString(2)].reverse().flatMap((bit, cpu) => (bit === '1' ? [cpu] : []));
  const threads = osCpus.flatMap((cpu, thread) => ((mask >> BigInt(cpu)) & 1n ? [thread] : []));
  const cores = threads.map((thread) => Math.floor(thread / threadsPerCore));
  const missing =
    cpus.length > threads.length
      ? `; ${name} has no CPU ${formatRanges(cpus.filter((cpu) => !osCpus.includes(cpu)))}`
      : '';
  const note =
    cpus.length === 0
      ? 'That mask has no CPUs.'
      : `OS CPUs ${formatRanges(cpus)}: cores ${formatRanges(cores) || 'none'} of ${name}${missing}`;
  return { nodes: [node], spotlight: { nodes: [node], cores, threads }, note };
}

/** A hex mask, which is decoded onto node `near`; a job or a step, by number or name; or nodes, by part of their names. */
export function search(typed: string, cluster: ClusterView, picture: Picture, near: number): Found {
  const text = typed.trim().toLowerCase();
  if (MASK.test(text)) return decodeMask(text, near, cluster);
  const named = picture.live
    .values()
    .find(({ work, phase }) => phase.label === text || work.name.toLowerCase() === text);
  if (named) return { nodes: named.phase.nodes.map(({ node }) => node), work: named.work.key, note: '' };
  const exact = cluster.nodes.findIndex(({ name }) => name.toLowerCase() === text);
  const nodes =
    exact >= 0 ? [exact] : cluster.nodes.flatMap(({ name }, node) => (name.toLowerCase().includes(text) ? [node] : []));
  return nodes.length > 0 ? { nodes, spotlight: { nodes }, note: '' } : { nodes, note: 'No node or live job matches.' };
}
