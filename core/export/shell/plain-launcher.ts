import { at, groupBy } from '../../base/lists';
import { words as wordsOf } from '../../base/spelling';
import type { Launch, LaunchHost } from '../../programs/launchers/launch';
import { hasUnknowns } from '../../syntax/shell/scope';
import { UNKNOWN } from '../options';

/** With `-` for `_`, and no dashes before. */
const SWITCHES = wordsOf(`standalone multi-gpu cpu use-deepspeed use-fsdp oversubscribe use-hwthread-cpus no-ssh`);
const VALUED = wordsOf(`nnodes nproc-per-node node-rank rdzv-backend num-processes num-machines machine-rank gpu-ids
  num-gpus num-nodes np n N c ppn perhost npernode npersocket map-by bind-to rank-by cpus-per-proc cpus-per-rank`);
const VALUE_WORDS = wordsOf(`all auto gpu cpu static c10d none slot hwthread core socket package numa node ppr pe span
  l1cache l2cache l3cache oversubscribe nooversubscribe overload allowed hwtcpus corecpus`);

const isPlainValue = (value: string): boolean =>
  value.split(/[:=,-]/).every((part) => /^\d{1,7}$/.test(part) || VALUE_WORDS.includes(part.toLowerCase()));

/** Those of a launcher's options that say how many workers there are and where, up to its program. */
function placingOptions(args: readonly string[]): string[] {
  const kept: string[] = [];
  for (let place = 0; args[place]?.startsWith('-'); place++) {
    const [, option = '', attached] = /^([^=]*)(?:=(.*))?$/s.exec(at(args, place)) ?? [];
    const name = option.replace(/^--?/, '').replaceAll('_', '-');
    const isSwitch = SWITCHES.includes(name) || /^(-|$)/.test(args[place + 1] ?? '');
    const value = attached ?? (isSwitch ? undefined : args[++place]);
    if (/^(g?mca|genv|env)$/.test(name)) place++;
    if (SWITCHES.includes(name)) kept.push(option);
    if (!VALUED.includes(name) || value === undefined) continue;
    const shared = hasUnknowns(value) ? UNKNOWN : isPlainValue(value) ? value : null;
    if (shared !== null) kept.push(...(attached === undefined ? [option, shared] : [`${option}=${shared}`]));
  }
  return kept;
}

function startingWords(launcher: string): string[] {
  if (launcher === 'accelerate') return [launcher, 'launch'];
  return launcher.includes('distributed') ? ['python', '-m', launcher] : [launcher];
}

export const isPython = ({ launcher }: Launch): boolean => /torch|accelerate|deepspeed/.test(launcher);

/** Commands that say outright what a launch took from its files and its variables. */
function spelledOut(launch: Launch, hosts: readonly LaunchHost[], hostfile: (text: string) => string): string[][] {
  const { launcher, workers, rendezvous, reach } = launch;
  const shares = [...groupBy(workers, ({ host }) => at(hosts, host).node.name)];
  const size = shares[0]?.[1].length ?? 0;
  if (!isPython(launch)) {
    const count = ['-np', String(workers.length), '--oversubscribe', '--bind-to', 'none'];
    const maps = [[], ['--map-by', `ppr:${size}:node`], ['--map-by', 'node']];
    // Only Hydra goes round the nodes with several ranks at a time.
    const turn = workers.findIndex(({ host }) => host !== workers[0]?.host);
    const hydra = ['mpiexec.mpich', '-np', String(workers.length)];
    return [...maps.map((map) => ['mpirun', ...count, ...map]), hydra, [...hydra, '-ppn', String(turn)]];
  }
  if (reach === 'job')
    return [
      ['deepspeed', `--hostfile=${hostfile(shares.map(([name, own]) => `${name} slots=${own.length}\n`).join(''))}`],
    ];
  const { least = 1, most = 1, claim = null } = rendezvous ?? {};
  const meeting = (option: string): string[] =>
    most === 1 ? [] : [claim ? `${option}=${claim.rank}` : '--rdzv_backend=c10d'];
  const own = {
    accelerate: [`--num_machines=${most}`, `--num_processes=${size * most}`, ...meeting('--machine_rank')],
    deepspeed: [`--num_gpus=${size}`],
  }[launcher];
  const nodes = least === most ? most : `${least}:${most}`;
  const torchrun = ['torchrun', `--nnodes=${nodes}`, `--nproc_per_node=${size}`, ...meeting('--node_rank')];
  return own ? [[...startingWords(launcher), ...own], torchrun] : [torchrun];
}

/** Ways to write a launcher without its program, the nearest to `written` first. Each has to be tried. */
export function* plainLaunchers(
  launch: Launch,
  written: readonly string[],
  hosts: readonly LaunchHost[],
  hostfile: (text: string) => string,
): Generator<string[]> {
  const first = written.findIndex((word) =>
    /(^|\/)(torch|accelerate|deepspeed|mpi|orterun|prterun|ibrun)[\w.-]*$/.test(word),
  );
  const args = first < 0 ? [] : written.slice(first + (written[first + 1] === 'launch' ? 2 : 1));
  yield [...startingWords(launch.launcher), ...placingOptions(args)];
  yield* spelledOut(launch, hosts, hostfile);
}
