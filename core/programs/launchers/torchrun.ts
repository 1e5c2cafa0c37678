import { LIMITS } from '../../base/limits';
import { at } from '../../base/lists';
import { succeed } from '../../base/result';
import { words as wordsOf } from '../../base/spelling';
import { hasUnknowns } from '../../syntax/shell/scope';
import type { LaunchCall, Rendezvous } from './launch';
import { conventionNotes, likelyNodeRank, localWorkers } from './local-workers';
import { readCount, refuses, restsOn, tooMany, unknownGpus } from './outcomes';
import type { Reading, Started } from './outcomes';
import { readPythonOptions, workerWords } from './python-options';

const TABLE = {
  switches: wordsOf('standalone module no_python run_path use_env virtual_local_rank'),
  read: wordsOf('nnodes nproc_per_node node_rank rdzv_backend numa_binding'),
  aliases: { m: 'module' },
  counts: ['nproc_per_node'],
};

function workersPerNode(text: string, { hosts, here }: LaunchCall, launcher: string): Reading<number> {
  if (!['gpu', 'cpu', 'auto', 'xpu'].includes(text)) return readCount(text, '--nproc_per_node', launcher);
  const { gpus, node } = at(hosts, here);
  // Python counts the node's CPUs, not those that the job holds.
  if (text === 'cpu' || (text === 'auto' && gpus === 0)) return succeed(node.type.hardware.osCpus.length);
  if (gpus === null) return unknownGpus(launcher);
  return gpus > 0 ? succeed(gpus) : refuses(`--nproc_per_node=${text} finds no GPU.`);
}

/** `N`, or `MIN:MAX`. */
function readNodes(text: string, launcher: string): Reading<Pick<Rendezvous, 'least' | 'most'>> {
  if (hasUnknowns(text)) return restsOn(text, launcher);
  const [first = '', last = first] = text.split(':');
  const [least, most] = [readCount(first, '--nnodes', launcher), readCount(last, '--nnodes', launcher)];
  if (!least.ok) return least;
  if (!most.ok) return most;
  if (least.value < 1 || least.value > most.value) return refuses(`--nnodes=${text} is no range of nodes.`);
  return succeed({ least: least.value, most: most.value });
}

/** torchrun, torch.distributed.run and torch.distributed.launch, as PyTorch 2 documents them. */
export function readTorchrun(call: LaunchCall, args: readonly string[], launcher: string): Reading<Started> {
  const read = readPythonOptions(args, { ...TABLE, launcher });
  if (!read.ok) return read;
  const { options } = read.value;
  const option = (name: string): string | undefined =>
    options.get(name) ?? call.environment[`PET_${name.toUpperCase()}`];

  const size = workersPerNode(option('nproc_per_node') ?? '1', call, launcher);
  if (!size.ok) return size;
  if (size.value === 0) return refuses('--nproc_per_node must be at least 1.');
  if (size.value > LIMITS.cpusPerNode) return tooMany(launcher);
  const nodes = readNodes(option('nnodes') ?? '1', launcher);
  // A node's own workers are the same however many nodes there are.
  if (!nodes.ok && nodes.problem.problem) return nodes;
  const { least, most } = nodes.ok ? nodes.value : { least: 1, most: call.hosts.length };
  const met = Math.min(most, Math.max(least, call.hosts.length));

  // Only the static rendezvous, which is the default, heeds --node_rank.
  const isStatic = !options.has('standalone') && (option('rdzv_backend') ?? 'static') === 'static';
  const claimed = readCount(option('node_rank') ?? '0', '--node_rank', launcher);
  if (!claimed.ok && claimed.problem.problem) return claimed;
  const claim = isStatic && claimed.ok ? { rank: claimed.value, option: '--node_rank' } : null;
  const nodeRank = claim?.rank ?? likelyNodeRank(call, met);

  const limitsThreads = size.value > 1 && call.environment.OMP_NUM_THREADS === undefined;
  const workers = localWorkers(call, {
    host: call.here,
    size: size.value,
    nodeRank,
    firstRank: nodeRank * size.value,
    worldSize: met * size.value,
    words: workerWords(read.value),
    variables: limitsThreads ? { OMP_NUM_THREADS: '1' } : {},
  });
  return succeed({
    reach: 'node',
    workers,
    notes: conventionNotes(launcher, workers),
    countOption: '--nproc_per_node',
    ...(nodes.ok && { rendezvous: { least, most, option: '--nnodes', claim } }),
    ...(option('numa_binding') && { unknownCpus: `${launcher} --numa-binding, which is not modelled` }),
  });
}
