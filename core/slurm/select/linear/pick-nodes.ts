import type { NodeIndex } from '../../../base/indexes';
import { groupBy, sumBy, unique } from '../../../base/lists';
import { coreCount } from '../../../model/cluster';
import { aroundRequired, bestSet, outwardsFrom, type ConsecutiveSet } from '../../topology/best-fit';
import type { Selection } from '../selection';

type Nodes = readonly NodeIndex[];

interface NodeRow extends ConsecutiveSet {
  /** In the order in which they are taken. */
  readonly nodes: Nodes;
}

/** Some nodes, and the CPUs that the job can use on them. */
interface Picked {
  readonly nodes: Nodes;
  readonly cpus: number;
}

/** A node counts with all its CPUs, or with those of the tasks that `--ntasks-per-core` and `-node` allow on it. */
function cpusOn({ shape: { tasksPerCore, tasksPerNode, cpusPerTask }, pool }: Selection, node: NodeIndex): number {
  const { type } = pool.loadOn(node);
  const tasks = Math.min(tasksPerCore * coreCount(type) || Infinity, tasksPerNode || Infinity);
  return Math.min(type.cpus, tasks * cpusPerTask);
}

const cpusOf = (selection: Selection, nodes: Nodes): number => sumBy(nodes, (node) => cpusOn(selection, node));

const wantedNodes = ({ counts }: Selection): number => Math.max(counts.min, counts.preferred);

const isDone = (selection: Selection, nodes: number, cpus: number): boolean =>
  nodes >= selection.counts.max || (nodes >= wantedNodes(selection) && cpus >= selection.shape.minCpus);

const meetsLeast = ({ counts, shape }: Selection, nodes: number, cpus: number): boolean =>
  nodes >= counts.min && cpus >= shape.minCpus;

/** With as many more from the front of `order` as the job wants. */
function extended(selection: Selection, picked: Picked, order: Nodes): Picked {
  const nodes = [...picked.nodes];
  let { cpus } = picked;
  for (const node of order) {
    if (isDone(selection, nodes.length, cpus)) break;
    nodes.push(node);
    cpus += cpusOn(selection, node);
  }
  return { nodes, cpus };
}

/** The rows of consecutive nodes. Weights play no part here: the caller adds heavier nodes only when it must. */
function rowsOf(selection: Selection, usable: Nodes): NodeRow[] {
  const required = new Set(selection.required);
  // Along a row, a node's index and its place in the list rise together.
  const rows = groupBy(usable.entries(), ([place, node]) => node - place);
  return [...rows.values()].flatMap((row) => {
    const all = row.map(([, node]) => node);
    const anchor = all.find((node) => required.has(node)) ?? null;
    const open = all.filter((node) => !required.has(node));
    const nodes = anchor === null ? open : outwardsFrom(anchor, open);
    return open.length > 0 ? [{ nodes, size: open.length, cpus: cpusOf(selection, open), weight: 0, anchor }] : [];
  });
}

const sufficesAfter =
  (selection: Selection, picked: Picked) =>
  ({ size, cpus }: NodeRow): boolean =>
    meetsLeast(selection, picked.nodes.length + size, picked.cpus + cpus);

/** A `--contiguous` job takes its nodes from the best row, which must suffice. */
function fromOneRow(selection: Selection, required: Picked, rows: readonly NodeRow[]): Picked {
  const suffices = sufficesAfter(selection, required);
  const row = bestSet(required.nodes.length > 0 ? aroundRequired(rows) : rows, suffices, true);
  return row && suffices(row) ? extended(selection, required, row.nodes) : required;
}

/** Any other takes one best row after another. */
function fromBestRows(selection: Selection, required: Picked, rows: readonly NodeRow[]): Picked {
  const unused = new Set(rows);
  let picked = required;
  while (!isDone(selection, picked.nodes.length, picked.cpus)) {
    const row = bestSet([...unused], sufficesAfter(selection, picked), false);
    if (!row) break;
    picked = extended(selection, picked, row.nodes);
    unused.delete(row);
  }
  return picked;
}

/** Whether the nodes differ in size, and the job would be short of CPUs if all that it still wants were of the smallest. */
function needsLargeNodes(selection: Selection, required: Picked, usable: Nodes): boolean {
  const sizes = unique(usable.map((node) => cpusOn(selection, node)));
  const withSmallest = required.cpus + Math.min(...sizes) * (wantedNodes(selection) - required.nodes.length);
  return sizes.length > 1 && withSmallest < selection.shape.minCpus;
}

/**
 * The job's nodes among the `usable`, ascending; null where they will not do. A job that needs large nodes takes the
 * largest, and the last of equals, wherever they lie. Any other keeps to rows of consecutive nodes.
 */
export function pickNodes(selection: Selection, usable: Nodes): NodeIndex[] | null {
  const required = { nodes: selection.required, cpus: cpusOf(selection, selection.required) };
  const rows = rowsOf(selection, usable);
  const largestFirst = (a: NodeIndex, b: NodeIndex): number => cpusOn(selection, b) - cpusOn(selection, a) || b - a;
  const { nodes, cpus } = needsLargeNodes(selection, required, usable)
    ? extended(selection, required, rows.flatMap((row) => row.nodes).sort(largestFirst))
    : (selection.shape.request.contiguous ? fromOneRow : fromBestRows)(selection, required, rows);
  return meetsLeast(selection, nodes.length, cpus) ? nodes.toSorted((a, b) => a - b) : null;
}
