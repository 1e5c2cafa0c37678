import * as Bits from '../base/bitmap';
import { at, cached, unique } from '../base/lists';
import { baseName } from '../base/paths';
import type { Process } from '../model/process';
import type { Action, Call, Gap, ScriptFiles } from '../syntax/shell/actions';
import { interpretCommand } from '../syntax/shell/interpret';
import type { ParsedScripts } from '../syntax/shell/parsed-scripts';
import { Scope, showUnknowns, type GivenValues } from '../syntax/shell/scope';
import { rebind } from './affinity';
import type { Launch, LaunchCall, LaunchHost } from './launchers/launch';
import { isLauncher, readLauncher } from './launchers/read-launcher';
import { runInside } from './runners';
import {
  gpusSeenBy,
  hostOf,
  processOf,
  sameGpuVariables,
  shownVariables,
  startOf,
  type Running,
  type Confinement,
} from './confinement';

/** The job around a task. */
export interface Site {
  readonly given: GivenValues;
  readonly scripts: ParsedScripts;
  /** The job's nodes, as a launcher finds them. */
  hosts(): readonly LaunchHost[];
  placeOf(name: string): number;
  /** What a launcher's worker starts with on another of them. */
  confinementOn(host: number): Confinement;
}

/** The job's nodes for a launcher that runs under `confinement`. On its own node it has only those CPUs, and `gpus` GPUs. */
export function hostsSeenFrom(
  site: Site,
  confinement: Confinement,
  gpus: number | null,
): Pick<LaunchCall, 'hosts' | 'here'> {
  const [hosts, here] = [site.hosts(), site.placeOf(confinement.name)];
  return { here, hosts: hosts.with(here, { ...at(hosts, here), gpus, cpus: confinement.cpuset }) };
}

export interface Started {
  readonly process: Process;
  /** Its place among the job's nodes; null where it stays on its task's. */
  readonly host: number | null;
}

/** What one task comes to. */
export interface Followed {
  /** The task after its wrappers: its program, its launcher, or the shell that starts several. */
  readonly self: Process;
  /** Where the work is done, unless that is in `self`. */
  readonly children: readonly Started[];
}

const MOST_WRAPPERS = 20;

/** A shell's programs that run side by side: those that it leaves in the background, and its main one. */
function mainPrograms(actions: readonly Action[]): Call[] {
  const inTurn = actions.filter((action) => action.kind === 'program');
  const main = inTurn.findLast(({ words }) => isLauncher(words.map(({ text }) => text))) ?? inTurn.at(-1);
  const beside = actions.flatMap((action) => (action.kind === 'fork' ? mainPrograms(action.actions) : []));
  return main ? [...beside, main] : beside;
}

const changedBy = ({ changedBy: before }: Running, wrapper: string): string[] => unique([...before, wrapper]);

/** Follows one task through its wrappers, and keeps what it learns on the way. */
export class Follower {
  /** What the innermost shell of the task itself does, where Slurm or the clock would notice. */
  actions: readonly Action[] = [];
  readonly gaps: Gap[] = [];
  readonly soughtFiles = new Set<string>();
  readonly launches: { readonly launch: Launch; readonly gpus: number | null }[] = [];
  /** The variables that it read, and whether it asked which node it is on. */
  readonly used = new Set<string>();
  usedNode = false;

  constructor(private readonly site: Site) {}

  /** `running` may be any command. */
  command(running: Running, files: ScriptFiles, depth = 0): Followed {
    const { given, scripts } = this.site;
    const scope = Scope.of(running.environment, given, {}, { files, host: hostOf(running) });
    const { actions, gaps, error, last, soughtFiles } = interpretCommand(running.words, scope, scripts);
    for (const name of scope.used) this.used.add(name);
    this.usedNode ||= scope.usedOfHost.has('name');
    this.gaps.push(...gaps, ...(error ? [error] : []));
    for (const file of soughtFiles) this.soughtFiles.add(file);
    const programs = mainPrograms(actions);
    const [only, another] = programs;
    if (!running.worker && (actions.length > 1 || actions[0]?.kind !== 'program' || depth === 0))
      this.actions = actions;
    const reached = (call: Call): Running => this.reached(running, call, gaps);
    if (!only) return { self: processOf(last ? reached(last) : running), children: [] };
    if (!another) return this.program(reached(only), only.files, depth);
    const children = programs.flatMap((call) => leavesOf(this.program(reached(call), call.files, depth)));
    return { self: processOf(running), children };
  }

  /** `running` is no shell that can be followed. */
  program(running: Running, files: ScriptFiles, depth = 0): Followed {
    const inner = depth < MOST_WRAPPERS ? unwrapped(running) : null;
    if (inner?.failure !== undefined) return { self: processOf(inner), children: [] };
    if (inner) return this.command(inner, files, depth + 1);
    const launches = depth < MOST_WRAPPERS && isLauncher(running.words);
    return { self: processOf(running), children: launches ? this.workers(running, files, depth) : [] };
  }

  private reached(outer: Running, { words, environment, via }: Call, gaps: readonly Gap[]): Running {
    const texts = words.map(({ text }) => text);
    const wrapper = via.at(-1) ?? 'the script';
    const unread = gaps.find(({ file }) => file && texts.some((text) => text.endsWith(file)))?.file;
    return {
      ...outer,
      words: texts,
      environment,
      changedBy: sameGpuVariables(outer.environment, environment) ? outer.changedBy : changedBy(outer, wrapper),
      ...(unread !== undefined && { unknownCpus: unread, unknownGpus: unread }),
    };
  }

  private workers(running: Running, files: ScriptFiles, depth: number): Started[] {
    const { site } = this;
    const { words, environment } = running;
    const seen = gpusSeenBy(running);
    const gpus = (running.unknownGpus ?? seen.unknown) === undefined ? seen.gpus.length : null;
    const { hosts, here } = hostsSeenFrom(site, running.confinement, gpus);
    const launch = readLauncher({ words, environment, files, hosts, here });
    if (!launch) return [];
    this.launches.push({ launch, gpus });
    this.usedNode ||= launch.reach === 'job';
    const { launcher, unknown, expression = null, file, unknownCpus } = launch;
    if (unknown !== null) this.gaps.push({ line: 1, span: { start: 0, end: 0 }, expression, message: unknown, file });
    // Most workers run a program with no wrapper, and there can be very many.
    const plain = new Set<readonly string[]>();
    const starts = new Map([[here, running]]);
    return launch.workers.flatMap(({ host, rank, localRank, cpus, device, ...worker }) => {
      const from = cached(starts, host, () => elsewhere(running, site.confinementOn(host)));
      const isKnownPlain = plain.has(worker.words);
      const started: Running = {
        ...from,
        words: worker.words,
        environment: isKnownPlain
          ? shownVariables(from.environment, worker.variables)
          : { ...from.environment, ...worker.variables },
        worker: { launcher, rank, localRank },
        device: device ?? undefined,
        ...(cpus !== null && { cpus, effectiveCpus: Bits.intersect(cpus, from.confinement.cpuset) }),
        ...(unknownCpus !== undefined && { unknownCpus }),
      };
      const leaves = isKnownPlain
        ? [{ process: processOf(started), host: null }]
        : leavesOf(this.command(started, files, depth + 1));
      const isPlain = ({ process }: Started): boolean =>
        process.program === worker.words[0] && process.unknown.gpus === undefined && !process.failure;
      if (leaves.every(isPlain)) plain.add(worker.words);
      return host === here ? leaves : leaves.map((leaf) => ({ ...leaf, host: leaf.host ?? host }));
    });
  }
}

export const leavesOf = ({ self, children }: Followed): readonly Started[] =>
  children.length > 0 ? children : [{ process: self, host: null }];

/** On another node, a launcher's daemon has what Slurm gives it there, and the launcher's other variables. */
const elsewhere = ({ words, environment }: Running, confinement: Confinement): Running =>
  startOf(confinement, words, { ...environment, ...confinement.task.environment, SLURMD_NODENAME: confinement.name });

/** The command inside a tool that binds it, a container runner or a profiler; null for any other program. */
function unwrapped(running: Running): Running | null {
  const { words, confinement, environment, effectiveCpus } = running;
  const [path = '', ...args] = words;
  const name = baseName(showUnknowns(path));
  const bound = rebind(name, args, { type: confinement.type, cpus: effectiveCpus, cpuset: confinement.cpuset });
  if (bound && bound.rest.length > 0) {
    const { rest, cpus, memoryDomains = running.memoryDomains, failure, unknown } = bound;
    return {
      ...running,
      words: rest,
      memoryDomains,
      failure,
      changedBy: changedBy(running, name),
      ...(cpus !== undefined && { cpus, effectiveCpus: cpus }),
      ...(unknown !== undefined && { unknownCpus: unknown }),
    };
  }
  const inside = runInside(name, args, environment);
  if (!inside || inside.rest.length === 0) return null;
  const isSame = sameGpuVariables(environment, inside.environment);
  return {
    ...running,
    words: inside.rest,
    environment: inside.environment,
    changedBy: isSame ? running.changedBy : changedBy(running, name),
  };
}
