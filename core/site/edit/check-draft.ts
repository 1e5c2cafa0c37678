import { expandHostlist } from '../../base/hostlist';
import { LIMITS } from '../../base/limits';
import { unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { quoted } from '../../base/spelling';
import type { NodeDraft } from './draft';

/** Why a word cannot name a node, a partition or a GRES; null where it can. */
export const nameProblem = (word: string): string | null =>
  /^default$/i.test(word)
    ? `Slurm keeps the name ${word} for itself.`
    : /^[\w.+-]+$/.test(word)
      ? null
      : `${quoted(word)} cannot be a name: use letters, digits, dots, dashes and underscores.`;

/** The draft's node names, or why it cannot be written. `taken` says whether another kind of node has a name. */
export function checkDraft(draft: NodeDraft, taken: (name: string) => boolean): Result<string[], string> {
  const {
    sockets,
    coresPerSocket,
    threadsPerCore,
    numaPerSocket,
    l3PerSocket,
    memory,
    weight,
    devices,
    counted,
    sharing,
  } = draft;
  const expanded = expandHostlist(draft.hostlist);
  if (!expanded.ok)
    return fail(
      expanded.problem === 'too-many'
        ? `Stepscope’s limit is ${LIMITS.nodes} nodes.`
        : `${quoted(draft.hostlist)} is not a list of names such as gpu[1-4].`,
    );
  const names = unique(expanded.value);
  const words = [
    ...names,
    ...draft.partitions,
    ...[...devices, ...counted].flatMap(({ name, type }) => [name, ...(type === null ? [] : [type])]),
  ];
  const odd = words.map(nameProblem).find((problem) => problem !== null);
  const clash = names.find(taken);
  const counts = [
    sockets,
    coresPerSocket,
    threadsPerCore,
    numaPerSocket,
    l3PerSocket,
    memory,
    weight + 1,
    ...counted.map(({ count }) => count),
    ...sharing.flatMap(({ shares }) => shares.map((count) => count + 1)),
  ];
  if (names.length === 0) return fail('A node type needs at least one name.');
  if (odd !== undefined) return fail(odd);
  if (names.some((name) => name.toUpperCase() === 'ALL')) return fail('ALL cannot name a node.');
  if (clash !== undefined) return fail(`There is a node ${clash} already.`);
  if (!counts.every((count) => Number.isSafeInteger(count) && count > 0))
    return fail('Counts must be whole numbers above zero.');
  if (sockets * coresPerSocket * threadsPerCore > LIMITS.cpusPerNode)
    return fail(`Stepscope’s limit is ${LIMITS.cpusPerNode} CPUs on a node.`);
  if (devices.length > LIMITS.devicesPerNode)
    return fail(`Stepscope’s limit is ${LIMITS.devicesPerNode} devices on a node.`);
  if (coresPerSocket % numaPerSocket !== 0 || coresPerSocket % l3PerSocket !== 0)
    return fail(`A socket’s ${coresPerSocket} cores must divide evenly among its NUMA domains and its L3 groups.`);
  return draft.reservedCores.filter((core) => core < sockets * coresPerSocket).length < sockets * coresPerSocket
    ? succeed(names)
    : fail('At least one core must be left for jobs.');
}
