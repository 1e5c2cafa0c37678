import { sum, sumBy } from '../base/lists';
import { hazardsOf } from '../explain/explain';
import { endOfInstant } from '../explain/instants';
import type { Diagnostic } from '../model/diagnostic';
import type { Options } from '../model/options';
import type { ClusterSource, PlanCommand, RunCommand } from '../plan/plan';
import { Repeats } from '../simulate/jobs/repeats';
import { playCommand, runClock } from '../simulate/play';
import type { AnyRecord, Phase } from '../simulate/records';
import { withStandIns } from '../simulate/stand-ins';
import { rankedTasks } from '../simulate/steps/processes';
import { World } from '../simulate/world';
import { loadCluster } from '../site/load/load-cluster';
import { errorAt } from '../syntax/command/flags';
import type { OptionSources } from '../syntax/command/submission';
import type { ValueContext } from '../syntax/command/values';
import { withPlainPlaceholders } from '../syntax/shell/placeholders';
import { loadOnNode, type Ask } from './ask';
import type { Chosen } from './choices';
import { CommonStandIns } from './common-stand-ins';

/** What the commands ask for, and how they fare on one cluster. */
export interface Survey {
  readonly asks: readonly Ask[];
  readonly common: CommonStandIns;
  /** A script has placeholders that must be made plain words for it to be read. */
  readonly isTemplate: boolean;
  /** Those among its commands, which bash would not read as they stand. */
  readonly placeholders: readonly string[];
  /** Zero where all runs at once and well. One fault of a kind outweighs any number of the lesser kinds. */
  readonly trouble: number;
}

export const TROUBLE = { job: 1e6, step: 1e4, wait: 100, hazard: 1 } as const;

/** The first turns of a loop ask for what the rest do. */
const [MOST_EVENTS, MOST_STEPS, MOST_JUDGED] = [3000, 300, 24];

/** Steps past this many tasks in all are read and not launched, so that fitting a large job costs less than playing it. */
const MOST_TASKS = 4096;

const MOST_NODES_FOR_HAZARDS = 256;

class NoRepeats extends Repeats {
  override recall(): null {
    return null;
  }
}

/** Notes each command's options as it is played. Of an array it plays one task. */
class SurveyWorld extends World {
  override readonly repeats = new NoRepeats();
  readonly asks: Ask[] = [];
  readonly askOfJob = new Map<number, Ask>();
  command: RunCommand | null = null;
  isTemplate = false;
  private tasksLeft = MOST_TASKS;
  readonly placeholders = new Set<string>();
  private last: { readonly context: ValueContext; readonly component: number } | null = null;
  private readonly commandOf = new Map<Ask, RunCommand | null>();

  constructor(
    source: ClusterSource,
    readonly common: CommonStandIns,
    private readonly isGuessed: boolean,
  ) {
    super(loadCluster(source));
  }

  override readScript(text: string): string {
    const plain = withPlainPlaceholders(text);
    this.isTemplate ||= plain !== text;
    const commands = plain.replace(/^#SBATCH.*/gm, (line) => ' '.repeat(line.length));
    for (const { 0: word, index } of commands.matchAll(/‹[^›]*›/g))
      this.placeholders.add(text.slice(index, index + word.length));
    return plain;
  }

  override readOptions(
    sources: OptionSources,
    context: ValueContext,
    diagnostics: Diagnostic[],
    ofScript?: Diagnostic[],
  ): Options {
    const host = this.askOfJob.get(Number(context.environment.SLURM_JOB_ID));
    const command = (host && this.commandOf.get(host)) ?? this.command;
    // The defaults of an inferred site are a guess, and must not pass for what the script asks.
    const siteDefaults = this.isGuessed ? [] : this.cluster.settings.siteDefaults;
    const asked = this.common.read({ ...sources, siteDefaults }, context, command, (id) => this.jobKeys.has(id));
    const isStep = sources.tool === 'srun' && asked.jobid !== undefined;
    if (isStep) this.noteStep(asked, sources.group);
    else this.noteJob(asked, context, command);
    // An error keeps the step from being sent, and its script goes on.
    if (isStep && !this.canLaunch(asked)) diagnostics.push(errorAt(sources.span, 'not-launched', 'It is only read.'));
    const options = super.readOptions(withStandIns(sources, this.common), context, diagnostics, ofScript);
    const { array } = options;
    if (!array) return options;
    return { ...options, array: { ...array, value: { indexes: array.value.indexes.slice(0, 1), atOnce: null } } };
  }

  private canLaunch(step: Options): boolean {
    const tasks = step.ntasks?.value ?? (step.nodes?.value.min ?? 1) * loadOnNode(step).tasks;
    // A step costs as much as a dozen of its tasks.
    const cost = tasks + 12;
    if (cost > this.tasksLeft) return false;
    this.tasksLeft -= cost;
    return true;
  }

  private noteJob(options: Options, context: ValueContext, command: RunCommand | null): void {
    // The components of a heterogeneous job are read one after another, and get consecutive ids.
    const component = this.last?.context === context ? this.last.component + 1 : 0;
    this.last = { context, component };
    const { indexes = [0], atOnce = null } = options.array?.value ?? {};
    const ask: Ask = {
      options,
      copies: Math.min(indexes.length, atOnce ?? Infinity),
      scripted: command?.script !== undefined,
      script: command?.script ?? command?.text ?? '',
      steps: [],
      programs: [],
      workers: [],
    };
    this.asks.push(ask);
    this.commandOf.set(ask, command);
    this.askOfJob.set(this.nextJobId + component, ask);
  }

  private noteStep(options: Options, group: number | null): void {
    const id = options.jobid?.value.job ?? 0;
    const isRead = group !== null || (this.jobWithId(id)?.components.length ?? 1) === 1;
    const steps = this.askOfJob.get(id + (group ?? 0))?.steps;
    if (isRead && steps && steps.length < MOST_STEPS) steps.push(options);
  }
}

const waitsByChoice = (record: AnyRecord): boolean =>
  record.kind === 'job' && /^(Dependency|JobHeld|BeginTime)/.test(record.reason ?? '');

function troubleOf(world: SurveyWorld, phases: readonly Phase[]): number {
  const [first, last] = [phases[0], phases.at(-1)?.record];
  if (!first || !last) return 0;
  if (last.state === 'rejected' || last.state === 'failed') return TROUBLE[last.kind];
  const arrived = endOfInstant(world, first.event).record(last.key) ?? last;
  if (arrived.state === 'pending') return waitsByChoice(arrived) ? 0 : TROUBLE.job;
  return arrived.state === 'waiting' ? TROUBLE.wait : 0;
}

function hazardTrouble(world: SurveyWorld, phases: readonly Phase[]): number {
  const start = phases.find(({ record }) => record.state === 'running');
  if (!start || world.cluster.nodes.length > MOST_NODES_FOR_HAZARDS) return 0;
  const hazards = hazardsOf(endOfInstant(world, start.event), start.record);
  return sumBy(hazards, ({ kind }) => (kind === 'launch-fails' ? TROUBLE.step : TROUBLE.hazard));
}

/** Each line counts once, however many turns it has. */
function judge(world: SurveyWorld): number {
  const worst = new Map<string, number>();
  for (const phases of world.history.values()) {
    const { kind, origin } = phases[0]?.record ?? {};
    const place = `${kind} ${origin?.command.id} ${origin?.line}`;
    const hazards = worst.has(place) || worst.size >= MOST_JUDGED ? 0 : hazardTrouble(world, phases);
    worst.set(place, Math.max(worst.get(place) ?? 0, troubleOf(world, phases) + hazards));
  }
  return sum([...worst.values()]);
}

/** Stops the clock once it has ticked so many times. */
function after(ticks: number): () => boolean {
  let left = ticks;
  return () => left-- <= 0;
}

/** Plays the commands on a cluster, to see what they ask for. A job that is refused does not show its steps. */
export function survey(
  commands: readonly PlanCommand[],
  source: ClusterSource,
  chosen: Chosen,
  on: 'preset' | 'guess',
): Survey {
  const world = new SurveyWorld(source, new CommonStandIns(chosen), on === 'guess');
  for (const command of commands) {
    if (command.kind === 'run') world.command = command;
    playCommand(world, command, after(MOST_EVENTS));
  }
  runClock(world, Infinity, after(MOST_EVENTS));
  for (const record of world.records.values()) {
    const ask = record.kind === 'step' ? world.askOfJob.get(world.job(record.job).id) : undefined;
    if (record.kind !== 'step' || !ask || ask.programs.length >= MOST_STEPS) continue;
    ask.programs.push(record.origin.text);
    const launches = rankedTasks(record, 1).flatMap(({ followed }) => followed.launches);
    for (const { launch } of launches) if (launch.reach === 'node') ask.workers.push(launch.workers.length);
  }
  const { asks, common, isTemplate, placeholders } = world;
  let trouble: number | undefined;
  return {
    asks,
    common,
    isTemplate,
    placeholders: [...placeholders],
    get trouble() {
      trouble ??= judge(world);
      return trouble;
    },
  };
}
