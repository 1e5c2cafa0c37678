import { expandHostlist } from '../../base/hostlist';
import { LIMITS } from '../../base/limits';
import { unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { quoted } from '../../base/spelling';
import { isSharedGres } from '../../model/gres';
import { recordsOf } from '../load/records';
import type { NodeDraft } from './draft';
import type { Site } from './site';

/** Why a word cannot name a node, a partition or a GRES; null where it can. */
export function nameProblem(word: string): string | null {
  if (/^default$/i.test(word)) return `Slurm keeps the name ${word} for itself.`;
  if (/^[\w.+-]+$/.test(word)) return null;
  return `${quoted(word)} cannot be a name: use letters, digits, dots, dashes and underscores.`;
}

/** The names in a list for a node type that has the names `own` now, or why it cannot have them. */
export function checkNames(site: Site, hostlist: string, own: readonly string[]): Result<string[], string> {
  const { nodes, nodesByName } = site.cluster;
  const expanded = expandHostlist(hostlist, LIMITS.nodes - nodes.length + own.length);
  if (!expanded.ok)
    return fail(
      expanded.problem === 'too-many'
        ? `Stepscope’s limit is ${LIMITS.nodes} nodes.`
        : `${quoted(hostlist)} is not a list of names such as gpu[1-4].`,
    );
  const names = unique(expanded.value);
  if (names.length === 0) return fail('A node type needs at least one name.');
  const kept = new Set(own);
  const sets = new Set(recordsOf(site.statements, 'nodeset').map(({ head }) => head.value));
  for (const name of names.filter((some) => !kept.has(some))) {
    const problem = nameProblem(name);
    if (problem !== null) return fail(problem);
    if (name.toUpperCase() === 'ALL') return fail('ALL cannot name a node.');
    if (nodesByName.has(name)) return fail(`There is a node ${name} already.`);
    if (sets.has(name)) return fail(`There is a NodeSet ${name} already.`);
  }
  return succeed(names);
}

function countedProblem(before: NodeDraft, after: NodeDraft): string | null {
  const fresh = after.counted.filter(({ name }) => !before.counted.some((item) => item.name === name));
  for (const { name, type } of fresh) {
    if (name === 'gpu' || isSharedGres(name) || after.devices.some((device) => device.name === name))
      return `${name} stands for devices, so it cannot be a plain amount.`;
    const problem = nameProblem(name) ?? (type === null ? null : nameProblem(type));
    if (problem !== null) return problem;
  }
  return null;
}

/** Why a node cannot be changed so; null where it can. What was odd before the edit does not stand in its way. */
export function draftProblem(before: NodeDraft, after: NodeDraft): string | null {
  const { sockets, coresPerSocket, threadsPerCore, numaPerSocket, l3PerSocket } = after;
  const counts = [sockets, coresPerSocket, threadsPerCore, numaPerSocket, l3PerSocket, after.weight + 1];
  if (after.memory !== before.memory) counts.push(after.memory);
  if (
    ![...counts, ...after.counted.map(({ count }) => count)].every((count) => Number.isSafeInteger(count) && count > 0)
  )
    return 'Counts must be whole numbers above zero.';
  if (sockets * coresPerSocket * threadsPerCore > LIMITS.cpusPerNode)
    return `Stepscope’s limit is ${LIMITS.cpusPerNode} CPUs on a node.`;
  const uneven = (draft: NodeDraft): boolean =>
    draft.coresPerSocket % draft.numaPerSocket !== 0 || draft.coresPerSocket % draft.l3PerSocket !== 0;
  if (uneven(after) && (!uneven(before) || after.socketsAs !== before.socketsAs))
    return `A socket’s ${coresPerSocket} cores must divide evenly among its NUMA domains and its L3 groups.`;
  const isFull = (draft: NodeDraft): boolean => draft.reservedCores.length >= draft.sockets * draft.coresPerSocket;
  if (isFull(after) && !isFull(before)) return 'At least one core must be left for jobs.';
  return countedProblem(before, after);
}
