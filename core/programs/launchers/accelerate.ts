import { LIMITS } from '../../base/limits';
import { at } from '../../base/lists';
import { succeed } from '../../base/result';
import { commaList, words as wordsOf } from '../../base/spelling';
import { hasUnknowns, showUnknowns } from '../../syntax/shell/scope';
import { startDeepspeed } from './deepspeed';
import type { LaunchCall } from './launch';
import { conventionNotes, likelyNodeRank, localWorkers } from './local-workers';
import { readCount, readFile, refuses, restsOn, tooMany, unknownGpus } from './outcomes';
import type { Reading, Started } from './outcomes';
import { readPythonOptions, workerWords, type PythonOptions } from './python-options';

const PARALLEL = wordsOf('multi_gpu use_deepspeed use_fsdp use_megatron_lm');

const TABLE = {
  switches: [
    ...PARALLEL,
    ...wordsOf(`quiet cpu tpu enable_cpu_affinity dynamo_use_fullgraph dynamo_use_dynamic same_network module no_python
      dynamo_use_regional_compilation use_parallelism_config downcast_bf16 fp8_use_autocast_during_eval debug fp16`),
  ],
  read: wordsOf(`config_file num_processes num_machines machine_rank gpu_ids rdzv_backend num_cpu_threads_per_process
    deepspeed_hostfile deepspeed_multinode_launcher`),
  aliases: { m: 'module', q: 'quiet' },
  counts: ['num_processes', 'config_file'],
};

/** The plain values of a configuration in YAML or JSON. No key that matters occurs twice, so depth is disregarded. */
function settingsIn(text: string): Map<string, string> {
  const pairs = [...text.matchAll(/(?:^|[{,])[ \t]*"?(\w+)"?:[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s#{}]+))/gm)];
  const values = pairs.map(([, key = '', double, single, plain]): [string, string] => [
    key,
    double ?? single ?? plain?.replace(/,$/, '') ?? '',
  ]);
  return new Map(values.filter(([, value]) => value !== 'null' && value !== ''));
}

interface Configured {
  /** The command line's options over those of the file. */
  readonly settings: ReadonlyMap<string, string>;
  readonly notes: readonly string[];
}

function configure({ files }: LaunchCall, { options }: PythonOptions, launcher: string): Reading<Configured> {
  const path = options.get('config_file');
  if (path === undefined) {
    const isSpelledOut = options.has('num_processes') && options.has('num_machines');
    const note = `${launcher} is taken to have no default_config.yaml. If it has, name it with --config_file.`;
    return succeed({ settings: options, notes: isSpelledOut ? [] : [note] });
  }
  const text = readFile(files, path, launcher);
  if (text.ok) return succeed({ settings: new Map([...settingsIn(text.value), ...options]), notes: [] });
  if (!options.has('num_processes') || !options.has('num_machines')) return text;
  const note = `${showUnknowns(path)} is taken to choose training on several GPUs, and to leave none out.`;
  return succeed({
    settings: new Map([['distributed_type', 'MULTI_GPU'], ['rdzv_backend', 'unknown'], ...options]),
    notes: [note],
  });
}

/** `accelerate launch`, as Accelerate 1 documents it. --num_processes counts the workers of all machines together. */
export function readAccelerate(call: LaunchCall, args: readonly string[], launcher: string): Reading<Started> {
  const read = readPythonOptions(args, { ...TABLE, launcher });
  if (!read.ok) return read;
  const configured = configure(call, read.value, launcher);
  if (!configured.ok) return configured;
  const { settings, notes } = configured.value;
  const { gpus } = at(call.hosts, call.here);
  const type = settings.get('distributed_type')?.toUpperCase();

  const asked = settings.get('num_processes') ?? (type === undefined ? gpus?.toString() : '1');
  if (asked === undefined) return unknownGpus(launcher);
  const total = readCount(asked, '--num_processes', launcher);
  const machines = readCount(settings.get('num_machines') ?? '1', '--num_machines', launcher);
  if (!total.ok) return total;
  if (!machines.ok) return machines;
  if (settings.has('multi_gpu') && total.value < 2 && read.value.options.has('num_processes'))
    return refuses('--multi_gpu needs --num_processes of at least 2.');

  // With no configuration, several GPUs in sight switch --multi_gpu on. Otherwise one process runs, whatever is asked.
  const byDefault = type === undefined ? total.value > 1 && (gpus ?? 2) > 1 : !/^(NO|MULTI_CPU|XLA)$/.test(type);
  const isParallel = !settings.has('cpu') && (byDefault || PARALLEL.some((name) => settings.has(name)));
  const nodes = isParallel ? Math.max(1, machines.value) : 1;
  const size = isParallel ? Math.floor(total.value / nodes) : 1;
  if (size === 0) return refuses(`--num_processes=${total.value} is the total of all machines, and leaves each none.`);
  if (size > LIMITS.cpusPerNode) return tooMany(launcher);

  const hostfile = settings.get('deepspeed_hostfile');
  const usesDeepspeed = type === 'DEEPSPEED' || settings.has('use_deepspeed');
  const remote = settings.get('deepspeed_multinode_launcher') ?? 'pdsh';
  if (usesDeepspeed && nodes > 1 && hostfile !== undefined && !['standard', 'nossh'].includes(remote)) {
    const options = new Map([...read.value.options, ['hostfile', hostfile], ['num_gpus', String(size)]]);
    return startDeepspeed(call, { ...read.value, options }, launcher);
  }

  const ids = settings.get('gpu_ids') ?? 'all';
  if (hasUnknowns(ids)) return restsOn(ids, launcher);
  const claimed = readCount(settings.get('machine_rank') ?? '0', '--machine_rank', launcher);
  const isStatic = nodes > 1 && (settings.get('rdzv_backend') ?? 'static') === 'static';
  const claim = isStatic && claimed.ok ? { rank: claimed.value, option: '--machine_rank' } : null;
  const nodeRank = claim?.rank ?? likelyNodeRank(call, nodes);
  const threads = settings.get('num_cpu_threads_per_process') ?? call.environment.OMP_NUM_THREADS;
  const workers = localWorkers(call, {
    host: call.here,
    size,
    nodeRank,
    firstRank: nodeRank * size,
    worldSize: nodes * size,
    words: workerWords(read.value),
    variables: {
      ...(!settings.has('cpu') && { OMP_NUM_THREADS: threads ?? '1' }),
      ...(ids !== 'all' && { CUDA_VISIBLE_DEVICES: commaList(ids.replace(/[[\]]/g, '')).join() }),
    },
  }).map((worker) => (settings.has('cpu') ? { ...worker, device: null } : worker));
  const bindsCpus = /^(true)?$/i.test(settings.get('enable_cpu_affinity') ?? 'false');
  return succeed({
    reach: 'node',
    workers,
    notes: [...notes, ...conventionNotes(launcher, workers)],
    countOption: '--num_processes',
    ...(isParallel && { rendezvous: { least: nodes, most: nodes, option: '--num_machines', claim } }),
    ...(bindsCpus && { unknownCpus: `${launcher} --enable_cpu_affinity, which is not modelled` }),
  });
}
