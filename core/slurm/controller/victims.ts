import type { NodeIndex } from '../../base/indexes';
import { groupBy, sumBy } from '../../base/lists';
import { setMember } from '../../base/packed-set';
import type { JobRequest } from '../../model/request';
import { ChangedPool, poolWithout, type Eviction } from '../select/changed-pool';
import { mayTakeBusyCores } from '../select/cons-tres/busy-cores';
import { chooseNodes } from '../select/select-nodes';
import type { Selection } from '../select/selection';
import type { Controller } from './controller';
import { componentsOf, evictionsOf, preemptModeOf } from './preemption';
import type { RunningJob } from './running-jobs';

/** A job that looks for others to preempt, with how many of each licence it is short of. */
export interface Search {
  readonly controller: Controller;
  readonly selection: Selection;
  readonly lacking: JobRequest['licences'];
}

/** The jobs from the front of a list with whose going another fits, and the nodes that it then gets. */
interface Fit {
  readonly passed: readonly RunningJob[];
  readonly nodes: ReadonlySet<NodeIndex>;
}

/** The job's selection as it would be with some others preempted. */
export function selectionWithout({ controller, selection }: Search, jobs: readonly RunningJob[]): Selection {
  const { pool, running } = controller;
  const changed = poolWithout(pool, evictionsOf(controller, jobs), (id) => running.get(id)?.allocation);
  return { ...selection, decisions: [], pool: changed, overlay: { ...selection.overlay, isForeseen: true } };
}

const nodesOf = ({ controller }: Search, job: RunningJob): NodeIndex[] =>
  componentsOf(controller, job).flatMap(({ nodes }) => nodes);

const usableNodes = (search: Search, job: RunningJob): NodeIndex[] =>
  nodesOf(search, job).filter((node) => search.selection.nodes.has(node));

const licencesOf = ({ controller }: Search, job: RunningJob, name: string): number =>
  sumBy(componentsOf(controller, job), ({ admitted }) => admitted.request.licences.get(name) ?? 0);

const holdsLicences = (search: Search, job: RunningJob): boolean =>
  [...search.lacking.keys()].some((name) => licencesOf(search, job, name) > 0);

const couldHelp = (search: Search, job: RunningJob): boolean =>
  usableNodes(search, job).length > 0 || holdsLicences(search, job);

function fitWithout(search: Search, passed: readonly RunningJob[]): Fit | null {
  const isShort = [...search.lacking].some(
    ([name, count]) => sumBy(passed, (job) => licencesOf(search, job, name)) < count,
  );
  const nodes = isShort ? null : chooseNodes(selectionWithout(search, passed));
  return nodes && { passed, nodes: new Set(nodes) };
}

/** Where a job takes only idle cores, a node that can offer it nothing stays out of the search until a job leaves it. */
function isPlain({ selection: { shape, featureCounts, pool }, lacking }: Search): boolean {
  const isByCore = shape.settings.select.plugin !== 'linear' && !mayTakeBusyCores(shape);
  return isByCore && featureCounts.length === 0 && lacking.size === 0 && pool.hasRunJobs(shape.partition);
}

function firstPlainFit(search: Search, order: readonly RunningJob[]): Fit | null {
  const { controller, selection } = search;
  const gone = new Map<number, Eviction>();
  const pool = ChangedPool.without(controller.pool, gone);
  const offerOf = selection.answers.offers({ whenIdle: false, avoids: null, partitionUsed: true, stacked: 'none' });
  const hasOffer = (node: NodeIndex): boolean => offerOf(pool.loadOn(node)).ok;
  const ready = selection.nodes.filter(hasOffer).packed.slice();
  for (const [place, job] of order.entries()) {
    for (const [id, eviction] of evictionsOf(controller, [job])) gone.set(id, eviction);
    const improved = usableNodes(search, job).filter(hasOffer);
    if (improved.length === 0 && place > 0) continue;
    for (const node of improved) setMember(ready, node, true);
    const nodes = selection.nodes.only(ready.slice());
    const overlay = { isForeseen: true };
    const found =
      nodes.size < selection.counts.min ? null : chooseNodes({ ...selection, pool, nodes, overlay, decisions: [] });
    if (found) return { passed: order.slice(0, place + 1), nodes: new Set(found) };
  }
  return null;
}

function firstFit(search: Search, order: readonly RunningJob[]): Fit | null {
  if (isPlain(search)) return firstPlainFit(search, order);
  let fit: Fit | null = null;
  for (let count = 1; count <= order.length && !fit; count++) fit = fitWithout(search, order.slice(0, count));
  return fit;
}

/** Under `preempt/qos`, as many of the candidates are taken, in their order, as the job needs. */
export function chooseSuspended(search: Search, candidates: readonly RunningJob[]): readonly RunningJob[] {
  const order = candidates.filter(
    (job) => preemptModeOf(search.controller, job) === 'suspend' && couldHelp(search, job),
  );
  return (order.length > 0 && fitWithout(search, order) ? firstFit(search, order)?.passed : null) ?? [];
}

/**
 * Candidates go one by one until the job fits. The last to go was surely needed, so the search starts again with that
 * one first and, unless the order is strict, then those that had most of the nodes found. In the end those go that were
 * passed and are on the nodes found. `select/linear` searches just twice, counts all the nodes that the job could use, and
 * alone takes in the jobs that would only be suspended.
 */
export function chooseVictims(search: Search, candidates: readonly RunningJob[]): RunningJob[] {
  const { select, scheduling } = search.controller.cluster.settings;
  const { strictOrder, reorderCount } = scheduling.preempt;
  const isLinear = select.plugin === 'linear';
  const modes = isLinear ? ['cancel', 'requeue', 'suspend'] : ['cancel', 'requeue'];
  let order = candidates.filter(
    (job) => modes.includes(preemptModeOf(search.controller, job)) && couldHelp(search, job),
  );
  if (order.length === 0 || !fitWithout(search, order)) return [];
  for (let rounds = Math.min(isLinear ? 2 : reorderCount + 2, candidates.length); ; rounds--) {
    const fit = firstFit(search, order);
    if (!fit) return [];
    const { passed, nodes } = fit;
    const nodesHeld = (job: RunningJob): number => nodesOf(search, job).filter((node) => nodes.has(node)).length;
    if (rounds === 1) return passed.filter((job) => nodesHeld(job) > 0 || holdsLicences(search, job));
    const weight = (job: RunningJob): number =>
      isLinear ? usableNodes(search, job).length : strictOrder ? 0 : nodesHeld(job);
    const earlier = [...groupBy(passed.slice(0, -1), weight)].sort(([a], [b]) => b - a).flatMap(([, jobs]) => jobs);
    order = [...passed.slice(-1), ...earlier, ...order.slice(passed.length)];
  }
}
