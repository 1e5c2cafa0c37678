import { LIMITS } from '../../base/limits';
import { at, sumBy, upTo } from '../../base/lists';
import { fail, succeed } from '../../base/result';
import { commaList, quoted, words as wordsOf } from '../../base/spelling';
import type { Environment } from '../../model/request';
import { hasUnknowns } from '../../syntax/shell/scope';
import type { LaunchCall, LaunchedWorker } from './launch';
import { conventionNotes, likelyNodeRank, localWorkers } from './local-workers';
import { readCount, readFile, refuses, restsOn, tooMany, unknownGpus } from './outcomes';
import type { Reading, Started } from './outcomes';
import { readPythonOptions, workerWords, type PythonOptions } from './python-options';

const TABLE = {
  switches: wordsOf(`module no_python no_local_rank no_ssh no_ssh_check force_multi save_pid elastic_training
    bind_cores_to_rank quiet`),
  read: wordsOf('hostfile include exclude num_nodes num_gpus node_rank launcher'),
  aliases: { H: 'hostfile', i: 'include', e: 'exclude', num_accelerators: 'num_gpus', q: 'quiet' },
  counts: ['num_gpus', 'include'],
};

/** The GPUs that get a worker on one host. Null stands for the visible ones, as they are numbered. */
interface Share {
  readonly name: string;
  readonly slots: number;
  readonly ids: readonly number[] | null;
}

/** Lines of `NAME slots=N`. */
function readHostfile(text: string, launcher: string): Reading<Share[]> {
  if (hasUnknowns(text)) return restsOn(text, launcher);
  const shares: Share[] = [];
  for (const line of text.split('\n').map((one) => one.trim())) {
    if (line === '' || line.startsWith('#')) continue;
    const [, name, slots] = /^(\S+)\s+slots=(\d{1,4})\b/.exec(line) ?? [];
    if (name === undefined) return refuses(`A line of its hostfile is not "NAME slots=N": ${quoted(line)}.`);
    shares.push({ name, slots: Number(slots), ids: upTo(Number(slots)) });
  }
  return shares.length > 0 ? succeed(shares) : refuses('Its hostfile is empty.');
}

/** `NAME[:GPU,GPU]@NAME…` */
function filtered(pool: readonly Share[], filter: string, option: 'include' | 'exclude'): Reading<Share[]> {
  const named = new Map<string, number[] | null>();
  for (const part of filter.split('@')) {
    const [name = '', list] = part.split(':');
    if (!pool.some((share) => share.name === name)) return refuses(`--${option} names ${quoted(name)}, not a host.`);
    if (list !== undefined && !/^\d{1,4}(,\d{1,4})*$/.test(list)) return refuses(`--${option} has no list of GPUs.`);
    named.set(name, list === undefined ? null : commaList(list).map(Number));
  }
  return succeed(
    pool.flatMap((share): Share[] => {
      const listed = named.get(share.name);
      if (listed === undefined) return option === 'include' ? [] : [share];
      const all = upTo(share.slots);
      const ids = option === 'include' ? (listed ?? all) : all.filter((id) => listed?.includes(id) === false);
      return ids.length > 0 ? [{ ...share, ids }] : [];
    }),
  );
}

function chooseShares(call: LaunchCall, { options }: PythonOptions, launcher: string): Reading<Share[]> {
  const count = (name: string): Reading<number> =>
    readCount((options.get(name) ?? '0').replace(/^-1$/, '0'), `--${name}`, launcher);
  const [nodes, gpus] = [count('num_nodes'), count('num_gpus')];
  if (!nodes.ok) return nodes;
  if (!gpus.ok) return gpus;
  if (gpus.value > LIMITS.cpusPerNode) return tooMany(launcher);
  const option = (['include', 'exclude'] as const).find((name) => options.get(name));
  const filter = (option && options.get(option)) ?? '';
  if (hasUnknowns(filter)) return restsOn(filter, launcher);
  if (option && nodes.value + gpus.value > 0) return refuses(`--${option} cannot go with --num_gpus or --num_nodes.`);

  const hostfile = options.get('hostfile') ?? '';
  let pool: Reading<Share[]>;
  if (/^(|none|\/dev\/null)$/i.test(hostfile)) {
    const visible = at(call.hosts, call.here).gpus;
    if (nodes.value > 1) return refuses(`--num_nodes=${nodes.value} needs a --hostfile.`);
    if (visible === null && gpus.value === 0 && option !== 'include') return unknownGpus(launcher);
    if (visible === 0) return refuses('It finds no GPU.');
    pool = succeed([{ name: 'localhost', slots: visible ?? 0, ids: null }]);
  } else {
    const text = readFile(call.files, hostfile, launcher);
    pool = text.ok ? readHostfile(text.value, launcher) : text;
  }
  if (!pool.ok) return pool;
  if (option) return filtered(pool.value, filter, option);
  const used = pool.value.slice(0, nodes.value || undefined);
  return succeed(gpus.value > 0 ? used.map((share) => ({ ...share, ids: upTo(gpus.value) })) : used);
}

/**
 * DeepSpeed starts a worker for each chosen GPU of each host, and sets CUDA_VISIBLE_DEVICES to them. Where an option
 * chooses them, it disregards the value that it was given.
 */
export function startDeepspeed(call: LaunchCall, read: PythonOptions, launcher: string): Reading<Started> {
  const chosen = chooseShares(call, read, launcher);
  if (!chosen.ok) return chosen;
  const { options } = read;
  const shares = chosen.value;
  const sizeOf = ({ ids, slots }: Share): number => ids?.length ?? slots;
  const isLocal = shares.length === 1 || options.has('no_ssh');
  const claimed = readCount(options.get('node_rank') ?? '', '--node_rank', launcher);
  const own = claimed.ok && shares.length > 1 ? claimed.value : likelyNodeRank(call, shares.length);
  if (isLocal && own >= shares.length) return refuses(`--node_rank=${own} is past the last of its hosts.`);

  const places = new Map(call.hosts.map(({ node }, place) => [node.name, place]));
  const worldSize = sumBy(shares, sizeOf);
  const workers: LaunchedWorker[] = [];
  let firstRank = 0;
  for (const [nodeRank, share] of shares.entries()) {
    const host = isLocal ? call.here : places.get(share.name.replace(/\..*/, ''));
    if (host === undefined)
      return fail({ unknown: `The hostfile of ${launcher} names ${quoted(share.name)}, not one of this job’s nodes.` });
    const variables: Environment = share.ids ? { CUDA_VISIBLE_DEVICES: share.ids.join() } : {};
    const group = { host, size: sizeOf(share), nodeRank, firstRank, worldSize, words: workerWords(read), variables };
    if (!isLocal || nodeRank === own) workers.push(...localWorkers(call, group));
    firstRank += group.size;
  }
  const claim = claimed.ok && shares.length > 1 ? { rank: own, option: '--node_rank' } : null;
  return succeed({
    reach: isLocal ? 'node' : 'job',
    workers,
    notes: conventionNotes(launcher, workers),
    countOption: options.get('include') ? '--include' : '--num_gpus',
    ...(isLocal && { rendezvous: { least: shares.length, most: shares.length, option: '--hostfile', claim } }),
    ...(options.has('bind_cores_to_rank') && {
      unknownCpus: `${launcher} --bind_cores_to_rank, which is not modelled`,
    }),
  });
}

export function readDeepspeed(call: LaunchCall, args: readonly string[], launcher: string): Reading<Started> {
  const read = readPythonOptions(args, { ...TABLE, launcher });
  return read.ok ? startDeepspeed(call, read.value, launcher) : read;
}
