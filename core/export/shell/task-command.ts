import * as Bits from '../../base/bitmap';
import { sameData } from '../../base/data';
import { at, cached, groupBy, unique } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import type { Process } from '../../model/process';
import type { Environment } from '../../model/request';
import { hostsSeenFrom, type Site } from '../../programs/follow';
import type { Launch } from '../../programs/launchers/launch';
import { isLauncher, readLauncher } from '../../programs/launchers/read-launcher';
import { processOf, type Running } from '../../programs/confinement';
import { GPU_VARIABLES } from '../../programs/visible-gpus';
import type { FollowedStep, FollowedTask } from '../../simulate/steps/followed-step';
import { callsIn, invocationsIn, sleepTime, type Action } from '../../syntax/shell/actions';
import { programName } from '../command-words';
import { shareDevices, UNKNOWN } from '../options';
import { commandLine } from './layout';
import { isPython, plainLaunchers } from './plain-launcher';

/** A program and its arguments. */
export type Argv = readonly string[];

/** What a wrapper can change. */
type Standing = Pick<Process, 'cpus' | 'effectiveCpus' | 'memoryDomains' | 'environment' | 'threads' | 'unknown'>;

const inShell = (text: string): Argv => ['bash', '-c', text];

/** No node has it, so taskset fails. */
const ABSENT_CPU = '65535';

function variableChanges(before: Standing, after: Standing): Argv {
  const changed = GPU_VARIABLES.filter((name) => before.environment[name] !== after.environment[name]);
  const values: [string, string | undefined][] = changed.map((name) => {
    const value = after.environment[name];
    return [name, value === undefined ? value : shareDevices(value)];
  });
  if (after.threads !== before.threads) values.push(['OMP_NUM_THREADS', after.threads?.toString()]);
  if (after.unknown.gpus !== undefined && before.unknown.gpus === undefined && changed.length === 0)
    values.push([GPU_VARIABLES.find((name) => name in before.environment) ?? 'CUDA_VISIBLE_DEVICES', UNKNOWN]);
  const unset = values.flatMap(([name, value]) => (value === undefined ? ['-u', name] : []));
  const set = values.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
  return values.length > 0 ? ['env', ...unset, ...set] : [];
}

/** Plain commands that do to a process all that its wrappers, containers and profilers did. */
function changes(before: Standing, after: Process): Argv {
  const isRebound = before.cpus !== after.cpus || before.effectiveCpus !== after.effectiveCpus;
  const masks = [
    ...(isRebound ? [formatRanges(Bits.members(after.effectiveCpus))] : []),
    ...(after.unknown.cpus !== undefined && before.unknown.cpus === undefined ? [UNKNOWN] : []),
    ...(after.failure ? [ABSENT_CPU] : []),
  ];
  const domains = sameData(before.memoryDomains, after.memoryDomains) ? null : after.memoryDomains;
  return [
    ...variableChanges(before, after),
    ...(domains ? ['numactl', `--membind=${domains.join()}`] : []),
    ...masks.flatMap((mask) => ['taskset', '-c', mask]),
  ];
}

function plainProcess(before: Standing, after: Process): Argv {
  const { cpus: file, gpus } = after.unknown;
  if (file === undefined || file !== gpus || file === before.unknown.cpus || /\s/.test(file))
    return [...changes(before, after), programName(after.program)];
  // Both rest on a wrapper that was not read, which the shared plan asks for too.
  const name = programName(`./${file}`);
  return [...changes(before, { ...after, unknown: {} }), ...(name.endsWith('.sh') ? [name] : ['bash', name])];
}

const sideBySide = (commands: readonly Argv[]): Argv =>
  commands.length === 1
    ? at(commands, 0)
    : inShell(`${commands.map((argv) => `${commandLine(argv)} &`).join(' ')} wait`);

export interface Numbered {
  /** By the variable that holds each, the most general first. */
  readonly numbers: Readonly<Record<string, number>>;
  readonly argv: Argv;
}

/** One command that does what each of several processes did, choosing by its number. */
export function byNumber(all: readonly Numbered[]): Argv {
  const lines = new Map<Argv, string>();
  const lineOf = ({ argv }: Numbered): string => cached(lines, argv, () => commandLine(argv));
  const groups = groupBy(all, lineOf);
  if (groups.size === 1) return at(all, 0).argv;
  const names = Object.keys(at(all, 0).numbers);
  const decides = (name: string): boolean =>
    [...groupBy(all, ({ numbers }) => numbers[name]).values()].every((same) => unique(same.map(lineOf)).length === 1);
  const name = names.find(decides) ?? at(names, names.length - 1);
  const numbersOf = (same: readonly Numbered[]): string => unique(same.map(({ numbers }) => numbers[name])).join('|');
  const general = unique([...groups].map(([line, same]) => line.replaceAll(`=${numbersOf(same)} `, `=$${name} `)));
  if (general.length === 1) return inShell(at(general, 0));
  return inShell(
    `case $${name} in ${[...groups].map(([line, same]) => `${numbersOf(same)}) ${line};;`).join(' ')} esac`,
  );
}

/** What a task's command is written with. */
export interface Writers {
  /** Writes the task's own sruns, sleeps and waits around its work. */
  shell(actions: readonly Action[], rank: number, start: Environment, work: Argv): string;
  /** Gives the name of a new file with this text. */
  hostfile(text: string): string;
}

const RANK_VARIABLES = ['OMPI_COMM_WORLD_RANK', 'PMI_RANK', 'RANK'];

/** What each worker runs, so that those of a plain launch end up as the task's did. */
function workerCommand(plain: Launch, { self, children }: FollowedTask, site: Site): Argv {
  const processes = groupBy(children, ({ process }) => process.worker?.rank);
  const workers = plain.workers.map(({ rank, cpus, variables }): Numbered => {
    const commands = (processes.get(rank) ?? []).map(({ process, host }) => {
      const confinement = host === null ? null : site.confinementOn(host);
      const inherited = confinement
        ? { ...self, ...confinement.task, environment: { ...self.environment, ...confinement.task.environment } }
        : self;
      const before = {
        ...inherited,
        // Whatever the cgroup cuts off a mask, it cuts off both.
        ...(cpus !== null && { cpus, effectiveCpus: cpus === process.cpus ? process.effectiveCpus : cpus }),
        environment: { ...inherited.environment, ...variables },
        threads: variables.OMP_NUM_THREADS === undefined ? self.threads : Number(variables.OMP_NUM_THREADS),
        unknown: { ...self.unknown, cpus: plain.unknownCpus ?? self.unknown.cpus },
      };
      return plainProcess(before, process);
    });
    return {
      numbers: { [RANK_VARIABLES.find((name) => name in variables) ?? 'RANK']: rank },
      argv: sideBySide(commands),
    };
  });
  const argv = workers.length > 0 ? byNumber(workers) : ['./program'];
  if (!isPython(plain)) return argv;
  return argv.join() === 'python' || workers.length === 0 ? ['program.py'] : ['--no_python', ...argv];
}

const confinementing = ({ workers }: Launch): string => workers.map(({ rank, host }) => `${rank}@${host}`).join();

/** The first plain launcher that is seen to start the same workers on the same nodes; null where none does. */
function launched(step: FollowedStep, task: FollowedTask, start: Running, writers: Writers): Argv | null {
  const { site } = step.step;
  const { launch, gpus } = at(task.launches, 0);
  const { hosts, here } = hostsSeenFrom(site, start.confinement, gpus);
  const calls = callsIn(task.actions).map(({ words }) => words.map(({ text }) => text));
  const written = calls.findLast(isLauncher) ?? calls.at(-1) ?? start.words;
  const files: Record<string, string> = {};
  const hostfile = (text: string): string => {
    const name = writers.hostfile(text);
    files[name] = text;
    return name;
  };
  const slurms = Object.entries(start.environment).filter(([name]) => name.startsWith('SLURM'));
  const threads = task.self.threads === null ? [] : [['OMP_NUM_THREADS', String(task.self.threads)] as const];
  const environment = { ...Object.fromEntries([...slurms, ...threads]), ...task.self.environment };
  for (const words of plainLaunchers(launch, written, hosts, hostfile)) {
    const plain = readLauncher({ words: [...words, 'program.py'], environment, files, hosts, here });
    if (plain && confinementing(plain) === confinementing(launch))
      return [...words, ...workerCommand(plain, task, site)];
    // A launcher that refuses, or rests on what is unknown, starts nothing.
    if (launch.workers.length === 0) return [at(words, 0), UNKNOWN, 'program.py'];
  }
  return null;
}

/** What finally runs for one task. */
function workOf(step: FollowedStep, task: FollowedTask, start: Running, writers: Writers): Argv {
  const { self, children, launches } = task;
  const standing = processOf(start);
  const isLaunched = launches.length === 1 && children.every(({ process }) => process.worker);
  const launcher = isLaunched ? launched(step, task, start, writers) : null;
  if (launcher) return [...changes(standing, self), ...launcher];
  if (children.length === 0) return plainProcess(standing, self);
  return sideBySide(children.map(({ process }) => plainProcess(standing, process)));
}

/** A step whose command ends in a sleep counts as timed when the other steps' durations are assumed. */
export function timedLike(written: Argv, plain: Argv): Argv {
  const endsInSleep = (argv: Argv): boolean => sleepTime(argv.slice(-2)) !== null;
  if (endsInSleep(plain) && !endsInSleep(written)) return inShell(commandLine(plain));
  return endsInSleep(written) && !endsInSleep(plain) ? [...plain, 'sleep', at(written, written.length - 1)] : plain;
}

/** The same for every task, since nothing stands between Slurm and the program. */
export function runsDirectly(step: FollowedStep): boolean {
  const { program } = step.step;
  if (program.words.length === 0 || sleepTime(program.words) !== null) return true;
  const { self, launches, actions } = step.task(0, 0);
  const [only, another] = actions;
  const isItself = !another && (!only || (only.kind === 'program' && only.via.length === 0));
  const isNamed = programName(self.program) === programName(at(program.words, 0));
  return (
    isItself &&
    isNamed &&
    !program.multiProg &&
    launches.length === 0 &&
    !self.unknown.cpus &&
    !self.failure &&
    servingWords(actions).length === 0
  );
}

const sleepsIn = (actions: readonly Action[]): boolean =>
  actions.some((action) => (action.kind === 'fork' ? sleepsIn(action.actions) : action.kind === 'sleep'));

/** The arguments by which Ray's daemon is known to outlast the work. */
function servingWords(actions: readonly Action[]): Argv {
  const texts =
    callsIn(actions)
      .at(-1)
      ?.words.map(({ text }) => text) ?? [];
  return /(^|\/)ray$/.test(texts[0] ?? '') && texts[1] === 'start' && texts.includes('--block')
    ? ['start', '--block']
    : [];
}

/** By rank, a command of nothing but names and numbers that comes to the same processes on the same CPUs and GPUs. */
export function taskCommands(step: FollowedStep, writers: Writers): Numbered[] {
  const known = new Map<FollowedTask, Argv>();
  const { placement, firstRank } = step.step;
  return placement.nodes.flatMap(({ ranks }, place) =>
    ranks.map((own, local) => {
      const [task, rank] = [step.task(place, local), firstRank + own];
      const argv = cached(known, task, () => {
        const start = step.startOf(place, local);
        const { actions, self } = task;
        const [only, another] = actions;
        if (only?.kind === 'sleep' && !another)
          return [...changes(processOf(start), self), 'sleep', String(only.seconds).toLowerCase()];
        const work = [...workOf(step, task, start, writers), ...servingWords(actions)];
        const isTimed = invocationsIn(actions).length > 0 || sleepsIn(actions);
        if (!isTimed) return work;
        const shell = inShell(writers.shell(actions, rank, start.environment, work));
        return callsIn(actions).length === 0 ? [...changes(processOf(start), self), ...shell] : shell;
      });
      return { numbers: { SLURM_LOCALID: local, SLURM_PROCID: rank }, argv };
    }),
  );
}
