import { at, cached, groupBy } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { ClusterNode } from '../../model/cluster';
import type { Process } from '../../model/process';
import type { Environment } from '../../model/request';
import type { Settings } from '../../model/settings';
import type { StepPlacement } from '../../model/step';
import type { Task } from '../../model/task';
import { Follower, leavesOf, type Followed, type Site } from '../../programs/follow';
import { commandOfRank, type MultiProg } from '../../programs/multi-prog';
import { processOf, sameGpuVariables, startOf, type Running, type Confinement } from '../../programs/confinement';
import { cpusetOf, gpusIn, reachableGpus } from '../../slurm/task/batch-task';
import { managedVariables } from '../../slurm/task/gres-environment';
import type { Launch } from '../../slurm/task/launch-step';
import { invocationsIn, type ScriptFiles } from '../../syntax/shell/actions';

/** What srun is to run. Its words may hold unknown values. */
export interface StepProgram {
  readonly words: readonly string[];
  readonly files: ScriptFiles;
  readonly multiProg?: MultiProg;
}

/** What one task of a step comes to. */
export type FollowedTask = Followed & Pick<Follower, 'actions' | 'gaps' | 'soughtFiles' | 'launches'>;

/** One of a step's tasks: what Slurm gave it, and what it made of that. */
export interface RankedTask {
  readonly rank: number;
  readonly node: ClusterNode;
  readonly task: Task;
  readonly followed: FollowedTask;
}

/** A process, with the rank of Slurm's task that it came from and what Slurm gave that task. */
export interface PlacedProcess {
  readonly rank: number;
  readonly task: Task;
  readonly process: Process;
}

export interface NodeProcesses {
  readonly node: ClusterNode;
  readonly processes: readonly PlacedProcess[];
}

export interface LaunchedStep {
  readonly placement: StepPlacement;
  readonly launch: Launch;
  readonly job: Allocation;
  readonly settings: Settings;
  readonly site: Site;
  readonly program: StepProgram;
  readonly firstRank: number;
  /** What all the tasks on one of its nodes start with, before their GRES variables. */
  readonly variablesOn: (place: number) => Environment;
  /** A batch script's program has been reached through its shell already, and Slurm sets nothing more for it. */
  readonly reachedBy?: string;
}

/** Tasks that differ in what their wrappers read are each followed by themselves, up to so many a step. */
export const MOST_FOLLOWED = 4096;
const TOO_MANY = `a wrapper that is followed for only ${MOST_FOLLOWED} tasks`;

/** A result, and the values that another task must share with it to come to the same. */
interface Precedent {
  readonly names: readonly string[];
  readonly results: Map<string, FollowedTask>;
}

/** Follows a step's tasks into their wrappers, each when it is first asked for. */
export class FollowedStep {
  private readonly variables = new Map<number, Environment>();
  private readonly precedents = new Map<Task, Map<string, Precedent>>();
  private followed = 0;
  private onNodes: readonly NodeProcesses[] | null = null;

  constructor(readonly step: LaunchedStep) {}

  task(place: number, local: number): FollowedTask {
    const task = at(at(this.step.launch.tasks, place), local);
    const own = this.ownVariables(place, local);
    const onNode = this.inheritedOn(place);
    const keyOf = (names: readonly string[]): string => names.map((name) => own[name] ?? onNode[name]).join('\0');
    const precedents = cached(this.precedents, task, () => new Map<string, Precedent>());
    for (const { names, results } of precedents.values()) {
      const known = results.get(keyOf(names));
      if (known) return known;
    }
    const start = this.startOf(place, local);
    if (this.followed++ >= MOST_FOLLOWED) {
      const self = processOf({ ...start, unknownCpus: TOO_MANY, unknownGpus: TOO_MANY });
      return { self, children: [], actions: [], gaps: [], soughtFiles: new Set(), launches: [] };
    }
    const { site, program, reachedBy } = this.step;
    const follower = new Follower(site);
    const followed =
      reachedBy === undefined ? follower.command(start, program.files) : follower.program(start, program.files);
    const { actions, gaps, soughtFiles, launches, used, usedNode } = follower;
    const result = { ...followed, actions, gaps, soughtFiles, launches };
    const byRank = program.multiProg !== undefined || invocationsIn(actions).length > 0;
    const names = [...used, ...(usedNode ? ['SLURMD_NODENAME'] : []), ...(byRank ? ['SLURM_PROCID'] : [])];
    cached(precedents, names.join(), () => ({ names, results: new Map() })).results.set(keyOf(names), result);
    return result;
  }

  /** Node by node. Only the step's first `most` ranks are followed. */
  rankedTasks(most = Infinity): RankedTask[] {
    const { placement, launch, firstRank } = this.step;
    return placement.nodes.flatMap(({ node, ranks }, place) =>
      ranks.flatMap((rank, local) => {
        if (rank >= most) return [];
        const task = at(at(launch.tasks, place), local);
        return { rank: firstRank + rank, node, task, followed: this.task(place, local) };
      }),
    );
  }

  /** Where a task's work is done. mpirun's ranks can lie on any node of the job. */
  placesOf({ node, followed }: RankedTask): { node: ClusterNode; process: Process }[] {
    const { nodes } = this.step.job;
    return leavesOf(followed).map(({ host, process }) => ({
      node: host === null ? node : at(nodes, host).node,
      process,
    }));
  }

  /** What finally runs on each node. Tasks that come to the same share one `Process`. */
  processes(): readonly NodeProcesses[] {
    if (this.onNodes) return this.onNodes;
    const all = this.rankedTasks().flatMap((one) =>
      this.placesOf(one).map(({ node, process }) => ({ node, rank: one.rank, task: one.task, process })),
    );
    this.onNodes = [...groupBy(all, ({ node }) => node)].map(([node, processes]) => ({ node, processes }));
    return this.onNodes;
  }

  /** A task as Slurm starts it. */
  startOf(place: number, local: number): Running {
    const { placement, program, reachedBy } = this.step;
    const confinement = this.confinementOf(place, local);
    if (reachedBy !== undefined) {
      const inherited = this.inheritedOn(place);
      const changedBy = sameGpuVariables(inherited, confinement.task.environment) ? [] : [reachedBy];
      return { ...startOf(confinement, program.words, inherited), changedBy };
    }
    const environment = {
      ...this.inheritedOn(place),
      ...confinement.task.environment,
      ...this.ownVariables(place, local),
    };
    const rank = at(at(placement.nodes, place).ranks, local);
    const words = program.multiProg
      ? [...commandOfRank(program.multiProg, rank), ...program.words.slice(1)]
      : program.words;
    const changedBy = sameGpuVariables(environment, confinement.task.environment) ? [] : ['the script'];
    return { ...startOf(confinement, words, environment), changedBy };
  }

  /** The node sets or clears the variables of its own GRES, and leaves any other as it came. */
  inheritedOn(place: number): Environment {
    const { placement, settings, variablesOn, reachedBy } = this.step;
    return cached(this.variables, place, () => {
      const managed = reachedBy === undefined ? managedVariables(at(placement.nodes, place).node, settings) : [];
      return Object.fromEntries(Object.entries(variablesOn(place)).filter(([name]) => !managed.includes(name)));
    });
  }

  private ownVariables(place: number, local: number): Environment {
    const { placement, firstRank } = this.step;
    const rank = firstRank + at(at(placement.nodes, place).ranks, local);
    return { SLURM_PROCID: String(rank), SLURM_LOCALID: String(local) };
  }

  private confinementOf(place: number, local: number): Confinement {
    const { placement, launch, job, settings, site } = this.step;
    const part = at(placement.nodes, place);
    const task = at(at(launch.tasks, place), local);
    const whole = site.confinementOn(site.placeOf(part.node.name));
    if (placement.request.kind !== 'tasks') return { ...whole, task };
    const shares = placement.request.gresFlags.includes('allow-task-sharing');
    const own = shares ? gpusIn(part.gres, settings) : task.gpus.map(({ node }) => node);
    return { ...whole, task, cpuset: cpusetOf(part, job, settings), reachable: reachableGpus(part, own, settings) };
  }
}
