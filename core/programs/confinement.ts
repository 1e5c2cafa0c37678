import * as Bits from '../base/bitmap';
import { jobDeviceIndex, taskDeviceIndex, type DeviceIndex, type OsCpu } from '../base/indexes';
import type { NodeType } from '../model/cluster';
import type { Process, Worker } from '../model/process';
import type { Environment } from '../model/request';
import type { Task } from '../model/task';
import { showUnknowns, type Host } from '../syntax/shell/scope';
import { GPU_VARIABLES, seenGpus } from './visible-gpus';

/** What Slurm gave a task, and the bounds that its cgroup sets on whatever it starts. */
export interface Confinement {
  /** The node's. */
  readonly name: string;
  readonly type: NodeType;
  readonly task: Task;
  readonly cpuset: Bits.Bitmap<OsCpu>;
  /** The GPUs that it can open, whatever its variables say. */
  readonly reachable: readonly DeviceIndex[];
  readonly jobGpus: readonly DeviceIndex[];
}

/** A command on its way from Slurm's task to the program that does the work. */
export interface Running extends Pick<Task, 'cpus' | 'effectiveCpus' | 'memoryDomains'> {
  readonly confinement: Confinement;
  readonly words: readonly string[];
  readonly environment: Environment;
  readonly changedBy: readonly string[];
  readonly unknownCpus?: string;
  readonly unknownGpus?: string;
  readonly failure?: string;
  readonly worker?: Worker;
  /** The one of its visible GPUs that a launcher's worker opens. */
  readonly device?: number;
}

export function startOf(confinement: Confinement, words: readonly string[], environment: Environment): Running {
  const { cpus, effectiveCpus, memoryDomains } = confinement.task;
  return { confinement, words, environment, cpus, effectiveCpus, memoryDomains, changedBy: [] };
}

/** What `hostname`, `nproc` and `nvidia-smi` would tell a shell. */
export const hostOf = ({ confinement, effectiveCpus }: Pick<Running, 'confinement' | 'effectiveCpus'>): Host => ({
  name: confinement.name,
  cpus: Bits.members(effectiveCpus),
  allCpus: confinement.type.hardware.osCpus.length,
  gpus: confinement.reachable.length,
});

const gpuVariablesOf = (environment: Environment): [string, string][] =>
  GPU_VARIABLES.flatMap((name) => (environment[name] === undefined ? [] : [[name, showUnknowns(environment[name])]]));

export const sameGpuVariables = (a: Environment, b: Environment): boolean =>
  GPU_VARIABLES.every((name) => a[name] === b[name]);

/** The GPUs that a command sees as it stands, in its own order. */
export function gpusSeenBy({ confinement, environment }: Running): NonNullable<ReturnType<typeof seenGpus>> {
  const { type, task, reachable } = confinement;
  const given = { gpus: task.gpus.map(({ node }) => node), absent: [] };
  const gres = type.gres.find(({ name }) => name === 'gpu');
  const seen = gres ? seenGpus(confinement, reachable, gres.vendors, environment, task.environment) : null;
  return seen?.unknown === undefined ? (seen ?? given) : { ...given, unknown: seen.unknown };
}

const SHOWN_VARIABLES = [...GPU_VARIABLES, 'OMP_NUM_THREADS'];

/** Only the variables that `processOf` reads, which is far less to copy for each of a launcher's workers. */
export function shownVariables(inherited: Environment, added: Environment): Environment {
  const shown: Record<string, string> = {};
  for (const name of SHOWN_VARIABLES) {
    const value = added[name] ?? inherited[name];
    if (value !== undefined) shown[name] = value;
  }
  return shown;
}

export function processOf(running: Running): Process {
  const { confinement, words, environment, device, unknownCpus } = running;
  const seen = gpusSeenBy(running);
  const gpus = seen.gpus.map((node, place) => ({
    node,
    job: jobDeviceIndex(confinement.jobGpus.indexOf(node)),
    task: taskDeviceIndex(place),
  }));
  const unknownGpus = running.unknownGpus ?? seen.unknown;
  const others = Object.entries(confinement.task.environment).filter(([name]) => !GPU_VARIABLES.includes(name));
  return {
    program: showUnknowns(words[0] ?? ''),
    cpus: running.cpus,
    effectiveCpus: running.effectiveCpus,
    memoryDomains: running.memoryDomains,
    gpus: device === undefined || unknownGpus !== undefined ? gpus : gpus.slice(device, device + 1),
    environment: Object.fromEntries([...gpuVariablesOf(environment), ...others]),
    changedBy: running.changedBy,
    worker: running.worker ?? null,
    threads: Number(environment.OMP_NUM_THREADS?.split(',')[0]) || null,
    absentGpus: seen.absent,
    failure: running.failure ?? null,
    unknown: {
      ...(unknownCpus !== undefined && { cpus: unknownCpus }),
      ...(unknownGpus !== undefined && { gpus: unknownGpus }),
    },
  };
}
