import { baseName } from '../../base/paths';
import { words as wordsOf } from '../../base/spelling';
import { readAccelerate } from './accelerate';
import { readDeepspeed } from './deepspeed';
import type { Launch, LaunchCall } from './launch';
import { readMpirun } from './mpi/mpirun';
import type { Reading, Started } from './outcomes';
import { readTorchrun } from './torchrun';

type Reader = (call: LaunchCall, args: readonly string[], launcher: string) => Reading<Started>;

/** By the words that start each. `python -m` is left out before a module's name. */
const LAUNCHERS = new Map<string, readonly [name: string, read: Reader]>([
  ['torchrun', ['torchrun', readTorchrun]],
  ['torch.distributed.run', ['torchrun', readTorchrun]],
  ['tune run', ['torchrun', readTorchrun]],
  ['torch.distributed.launch', ['torch.distributed.launch', readTorchrun]],
  ['accelerate launch', ['accelerate', readAccelerate]],
  ['accelerate-launch', ['accelerate', readAccelerate]],
  ['accelerate.commands.launch', ['accelerate', readAccelerate]],
  ['accelerate.commands.accelerate_cli launch', ['accelerate', readAccelerate]],
  ['deepspeed', ['deepspeed', readDeepspeed]],
  ['deepspeed.launcher.runner', ['deepspeed', readDeepspeed]],
  ...wordsOf('mpirun mpiexec orterun mpiexec.hydra mpirun.openmpi mpiexec.openmpi mpirun.mpich mpiexec.mpich').map(
    (name) => [name, [name, readMpirun]] as const,
  ),
]);

/** Python's own options come before the module or the script that it runs. */
function withoutPython(words: readonly string[]): readonly string[] {
  const runsModule = words[1] === '-m' && words[2]?.includes('.');
  if (!runsModule && !/^python[\d.]*$/.test(baseName(words[0] ?? ''))) return words;
  let place = 1;
  while (words[place]?.startsWith('-')) place += /^-[XW]$/.test(words[place] ?? '') ? 2 : 1;
  return words.slice(place);
}

function findLauncher(words: readonly string[]): { name: string; read: Reader; args: readonly string[] } | null {
  const own = withoutPython(words);
  const program = baseName(own[0] ?? '');
  const withCommand = LAUNCHERS.get(`${program} ${own[1]}`);
  const [name, read] = withCommand ?? LAUNCHERS.get(program) ?? [];
  const args = own.slice(withCommand ? 2 : 1);
  const onlyTalks = args.length === 1 && /^(--?(version|help)|-[hV])$/.test(args[0] ?? '');
  return name && read && !onlyTalks ? { name, read, args } : null;
}

export const isLauncher = (words: readonly string[]): boolean => findLauncher(words) !== null;

/** The workers that a program starts; null if it is no launcher. */
export function readLauncher(call: LaunchCall): Launch | null {
  const found = findLauncher(call.words);
  if (!found) return null;
  const started = found.read(call, found.args, found.name);
  const reach = found.read === readMpirun ? 'job' : 'node';
  const blank = { launcher: found.name, reach, workers: [], notes: [], problem: null, unknown: null } as const;
  return { ...blank, ...(started.ok ? started.value : started.problem) };
}
