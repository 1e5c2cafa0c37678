import type { NodeIndex } from '../base/indexes';
import { cached, groupBy } from '../base/lists';
import { TimeQueue } from '../base/time-queue';
import type { Allocation } from '../model/allocation';
import type { Cluster } from '../model/cluster';
import type { Diagnostic } from '../model/diagnostic';
import type { Options } from '../model/options';
import type { CommandId, Files, RunCommand } from '../plan/plan';
import type { LoadedCluster } from '../site/load/load-cluster';
import { Policy } from '../slurm/accounting/policy';
import { PartitionTable } from '../slurm/controller/partition-table';
import { RunningJobs } from '../slurm/controller/running-jobs';
import { Gang } from '../slurm/gang/gang';
import { Priorities } from '../slurm/priority/priorities';
import { Reservations } from '../slurm/controller/reservations/reservations';
import type { Forecast } from '../slurm/sched/backfill/forecast';
import { MainScheduler } from '../slurm/sched/main-scheduler';
import { Futures } from '../slurm/sched/will-run/futures';
import type { ExpectedStart } from '../slurm/sched/will-run/test-only';
import { NodePool } from '../slurm/select/node-pool';
import { readOptions, type OptionSources } from '../syntax/command/submission';
import type { ValueContext } from '../syntax/command/values';
import type { Gap } from '../syntax/shell/actions';
import { ParsedScripts } from '../syntax/shell/parsed-scripts';
import { withPlainPlaceholders } from '../syntax/shell/placeholders';
import type { Shell } from '../syntax/shell/typed-line';
import { copyJob } from './copy-job';
import { Repeats } from './jobs/repeats';
import { Periodic } from './periodic';
import type { Rank, RankedTicket } from './rank';
import {
  elapsed,
  isProgram,
  type AnyRecord,
  type JobRecord,
  type Phase,
  type SimEvent,
  type StepRecord,
  type ShellProcess,
  type Timer,
  type WorkKey,
} from './records';
import { withStandIns } from './stand-ins';

/** What one command of the plan has had to say. */
export interface Report {
  /** Spans are into the command's text. */
  readonly diagnostics: Diagnostic[];
  /** Spans are into its script. */
  readonly scriptDiagnostics: Diagnostic[];
  readonly gaps: Gap[];
  /** Files that are worth reading if they lie beside its script, though nothing need be said if they do not. */
  readonly soughtFiles: Set<string>;
  readonly output: string[];
  /** Why figures in the output look odd. */
  readonly notes: string[];
  readonly submitted: WorkKey[];
  /** What `--test-only` answered. */
  expectedStart?: ExpectedStart;
  /** A control command did not do what it was told. */
  failed: boolean;
  /** The line with its shell and its job numbers settled, where the plan leaves those to the moment. */
  typed?: RunCommand;
}

/** Slurm and its users' shells at one moment. Records never change: a new one takes the place of the old. */
export class World {
  now = 0;
  nextJobId: number;
  nextOrder = 0;
  nextShellProcess = 0;
  timers = new TimeQueue<Timer>();
  records = new Map<WorkKey, AnyRecord>();
  jobKeys = new Map<number, WorkKey>();
  /** How many tasks of each array have nodes, by the array's id. */
  runningTasks = new Map<number, number>();
  /** By the command that opened each; the login shell is under the empty string. */
  shells = new Map<CommandId, Shell>();
  /** The commands whose jobs gave a shell, the newest last. */
  openedShells: CommandId[] = [];
  shellProcesses = new Map<number, ShellProcess>();
  /** Cores that Slurm goes on counting as in use, though their job has lost the node. */
  staleCores: readonly Allocation[] = [];
  nodeReasons = new Map<NodeIndex, string>();
  /** The first task of each array, by its command. */
  arrayHeads = new Map<CommandId, WorkKey>();
  /** When each waiting step last asked. It is kept out of the history, where a long queue would fill memory. */
  askedAt = new Map<WorkKey, number>();
  /** Where each step manager last began to look for cores to share: by its job, or under null for the controller. */
  sharingTurns = new Map<WorkKey | null, number>();
  /** Waiting steps' requests and decisions as text, to compare them by. Neither ever changes, so copies share this. */
  stepTexts = new WeakMap<object, string>();
  /** By an array's id: the steps of its tasks so far, and how long the last of those tasks takes. */
  arrayWork = new Map<number, { readonly steps: number; readonly seconds: number }>();
  /** Who types the commands that name no user, where that is known. */
  typist: string | null = null;
  reservations = new Reservations();
  /** The start or end of a reservation for which a timer is set. */
  awaitedBoundary: number | null = null;
  ranks = new Map<WorkKey, Rank>();
  /** By id: where an array's task stands among the jobs, if that is not at its `order`. Only preemption goes by this. */
  listedAt = new Map<number, number>();
  /** When each pending job last preempted others. */
  preemptedAt = new Map<WorkKey, number>();
  /** That of the last pass of backfill, if it was asked for one. */
  forecast: Forecast | null = null;
  needsScheduling = false;
  /** Slurm's scheduler runs a moment after each change, and a recording can look in between. */
  schedulerPaused = false;
  /** Jobs whose script or only step has just ended. */
  readonly finished: WorkKey[] = [];
  /** The clock was stopped at the limit on events. */
  cutShort = false;

  /** What has happened since this world was made or cloned. */
  readonly events: SimEvent[] = [];
  readonly history = new Map<WorkKey, Phase[]>();
  readonly reports = new Map<CommandId, Report>();
  private readonly touched: WorkKey[] = [];
  private stepIndex: { readonly records: number; readonly byJob: Map<WorkKey, StepRecord[]> } | null = null;

  readonly cluster: Cluster;
  readonly files: Files;
  readonly pool: NodePool;
  readonly partitions: PartitionTable;
  readonly running: RunningJobs;
  readonly gang: Gang;
  readonly futures: Futures;
  readonly policy: Policy;
  readonly priorities: Priorities;
  readonly scheduler: MainScheduler<RankedTicket>;
  readonly periodic: Periodic;
  readonly repeats: Repeats;
  readonly scripts: ParsedScripts;

  /** The one way to make a world. Its caches start here, and only its clones, which name it as `original`, share them. */
  constructor({ cluster, files }: Pick<LoadedCluster, 'cluster' | 'files'>, original?: World) {
    this.cluster = cluster;
    this.files = files;
    this.nextJobId = cluster.settings.firstJobId;
    this.pool = original?.pool.clone() ?? NodePool.empty(cluster);
    this.running = new RunningJobs(original?.running);
    this.gang = new Gang(original?.gang);
    this.futures = new Futures(this);
    this.policy = new Policy(cluster, original?.policy);
    this.priorities = new Priorities(cluster, original?.priorities);
    this.partitions = original?.partitions ?? new PartitionTable(cluster, this.policy);
    this.periodic = new Periodic(cluster.settings, original?.periodic);
    this.scheduler = new MainScheduler(original?.scheduler);
    this.repeats = original?.repeats ?? new Repeats();
    this.scripts = original?.scripts ?? new ParsedScripts();
  }

  /** The same present with no past, to try something on. */
  clone(): World {
    const copy = new World(this, this);
    const { now, nextJobId, nextOrder, nextShellProcess, needsScheduling } = this;
    return Object.assign(copy, {
      now,
      nextJobId,
      nextOrder,
      nextShellProcess,
      needsScheduling,
      typist: this.typist,
      reservations: this.reservations,
      awaitedBoundary: this.awaitedBoundary,
      ranks: new Map(this.ranks),
      listedAt: new Map(this.listedAt),
      preemptedAt: new Map(this.preemptedAt),
      timers: this.timers.clone(),
      records: new Map(this.records),
      jobKeys: new Map(this.jobKeys),
      runningTasks: new Map(this.runningTasks),
      shells: new Map(this.shells),
      openedShells: [...this.openedShells],
      shellProcesses: new Map(this.shellProcesses),
      arrayHeads: new Map(this.arrayHeads),
      nodeReasons: new Map(this.nodeReasons),
      staleCores: this.staleCores,
      askedAt: new Map(this.askedAt),
      sharingTurns: new Map(this.sharingTurns),
      stepTexts: this.stepTexts,
      arrayWork: new Map(this.arrayWork),
    });
  }

  /** A command's options as this cluster reads them. */
  readOptions(
    sources: OptionSources,
    context: ValueContext,
    diagnostics: Diagnostic[],
    ofScript?: Diagnostic[],
  ): Options {
    const { settings, standIns } = this.cluster;
    return readOptions(
      withStandIns({ ...sources, siteDefaults: settings.siteDefaults, slurm: settings }, standIns),
      context,
      diagnostics,
      ofScript,
    );
  }

  /** A batch script as this cluster reads it. */
  readScript(text: string): string {
    return this.cluster.standIns ? withPlainPlaceholders(text) : text;
  }

  job(key: WorkKey): JobRecord {
    const record = this.records.get(key);
    if (record?.kind !== 'job') throw new RangeError(`No job ${key}`);
    return record;
  }

  step(key: WorkKey): StepRecord {
    const record = this.records.get(key);
    if (record?.kind !== 'step') throw new RangeError(`No step ${key}`);
    return record;
  }

  /** Those that srun started, and that run or wait. */
  stepsOf({ liveSteps }: JobRecord): StepRecord[] {
    return liveSteps.map((key) => this.step(key)).filter((step) => !isProgram(step));
  }

  /** Every step that a job has had, as it last stood. */
  allStepsOf(job: JobRecord): StepRecord[] {
    // Records are never removed, so the index holds until there are more of them.
    if (this.stepIndex?.records !== this.records.size) {
      const steps = [...this.records.values()].filter((record) => record.kind === 'step');
      this.stepIndex = { records: this.records.size, byJob: groupBy(steps, (step) => step.job) };
    }
    return (this.stepIndex.byJob.get(job.key) ?? []).map(({ key }) => this.step(key));
  }

  jobWithId(id: number): JobRecord | undefined {
    const key = this.jobKeys.get(id);
    return key === undefined ? undefined : this.job(key);
  }

  /** An array's tasks, by their index. The last has the array's own id, and the others those after it. */
  tasksOf({ job, indexes }: Pick<NonNullable<JobRecord['array']>, 'job' | 'indexes'>): JobRecord[] {
    return indexes.flatMap((_, place) => this.jobWithId(job + ((place + 1) % indexes.length)) ?? []);
  }

  /** Every job that got an id, in order. */
  get jobs(): JobRecord[] {
    return [...this.jobKeys.values()].map((key) => this.job(key));
  }

  put<Record extends AnyRecord>(record: Record): Record {
    const phase = { event: this.events.length, record };
    const phases = this.history.get(record.key);
    const again = phases?.at(-1)?.event === phase.event;
    if (phases) phases[phases.length - Number(again)] = phase;
    else this.history.set(record.key, [phase]);
    if (!again) this.touched.push(record.key);
    this.records.set(record.key, record);
    return record;
  }

  updateJob(key: WorkKey, change: Partial<JobRecord>): JobRecord {
    return this.put(Object.assign(copyJob(this.job(key)), change));
  }

  updateStep(key: WorkKey, change: Partial<StepRecord>): StepRecord {
    return this.put({ ...this.step(key), ...change });
  }

  report(command: CommandId): Report {
    return cached(this.reports, command, () => ({
      diagnostics: [],
      scriptDiagnostics: [],
      gaps: [],
      soughtFiles: new Set(),
      output: [],
      notes: [],
      submitted: [],
      failed: false,
    }));
  }

  /** Closes the current event. One that the user did not type and that changed nothing is dropped. */
  endEvent({ command, line }: Pick<SimEvent, 'command' | 'line'>, typed: boolean): void {
    if (this.touched.length === 0 && !typed) return;
    this.events.push({
      command,
      line,
      typed,
      time: this.now,
      nodeStates: this.pool.states,
      changed: this.touched.slice(),
    });
    this.touched.length = 0;
  }

  /** When a running record's program exits and when its limit strikes; Infinity for never. */
  dueTimes(record: AnyRecord): { finish: number; limit: number } {
    const grace =
      record.kind === 'job' ? (record.allocation?.partition.overTimeLimit ?? this.cluster.settings.overTimeLimit) : 0;
    const since = this.now - elapsed(record.clock, this.now);
    return { finish: since + (record.duration?.seconds ?? Infinity), limit: since + (record.timeLimit + grace) * 60 };
  }

  /** Timers are never taken back: one that is out of date is ignored when it fires. Work that is done at its limit is in time. */
  setTimers(record: AnyRecord): void {
    const { finish, limit } = this.dueTimes(record);
    if (finish <= limit && finish < Infinity)
      this.timers.add(Math.max(this.now, finish), { kind: 'finish', key: record.key });
    else if (limit < Infinity) this.timers.add(Math.max(this.now, limit), { kind: 'limit', key: record.key }, true);
  }

  startShellProcess(
    shellProcess: Pick<ShellProcess, 'command' | 'path' | 'job' | 'step' | 'actions' | 'parent'>,
    pid = 0,
  ): void {
    const id = this.nextShellProcess++;
    this.shellProcesses.set(id, {
      ...shellProcess,
      id,
      pid,
      next: 0,
      children: [],
      waitsFor: null,
      sleepsUntil: 0,
      isStopped: false,
    });
    this.wake(id);
  }

  /** Lets the script that ran a job or step in the foreground go on. */
  wake(shellProcess: number | null): void {
    if (shellProcess !== null) this.timers.add(this.now, { kind: 'resume-script', shellProcess });
  }

  /** Something has been freed or has changed, so every queue deserves another look. */
  reschedule(): void {
    this.scheduler.reconsider();
    this.needsScheduling = true;
  }
}
