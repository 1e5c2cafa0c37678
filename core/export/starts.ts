import { groupBy } from '../base/lists';
import type { CommandId, Files, RunCommand } from '../plan/plan';
import { scriptStart } from '../simulate/jobs/job-script';
import { hostOf, startingEnvironment } from '../simulate/jobs/job-shell';
import type { JobRecord } from '../simulate/records';
import type { Playback } from '../simulate/playback';
import type { World } from '../simulate/world';
import { LOGIN_SHELL, readTypedLine, type Shell } from '../syntax/shell/typed-line';
import type { Start } from './shell/observe';

/** The job as it stood each time that it started. */
function asStarted(world: World, { key }: JobRecord): JobRecord[] {
  const running = (world.history.get(key) ?? []).flatMap(({ record }) =>
    record.kind === 'job' && record.allocation ? [record] : [],
  );
  return [...groupBy(running, ({ restarts }) => restarts).values()].flatMap((phases) => phases.slice(0, 1));
}

/** For a text whose job never starts, so that it is there if someone lets the job start. */
const trialShell = (text: string, job?: JobRecord): Shell => ({
  environment: {
    ...Object.fromEntries((text.match(/\bSLURM_\w+/g) ?? []).map((name) => [name, '1'])),
    ...job?.environment,
  },
  locals: {},
});

/** How a plan starts each of its scripts and typed lines. */
export class Starts {
  private readonly jobs: ReadonlyMap<string | null, JobRecord[]>;
  /** A line that its shell refuses has none. */
  readonly typed = new Map<CommandId, Start>();

  constructor(private readonly playback: Playback) {
    const leaders = playback.world.jobs.filter(({ key, components }) => (components[0] ?? key) === key);
    this.jobs = groupBy(leaders, ({ script }) => script);
    const commands = playback.plan.commands.filter((command) => command.kind === 'run');
    const byShell = groupBy(commands, (command) => command.in);
    const shells = new Map([...byShell].map(([id, own]) => [id, this.openingShell(id, own)]));
    for (const command of commands) {
      const [shell, given] = [shells.get(command.in) ?? LOGIN_SHELL, command.given ?? {}];
      const line = readTypedLine(command.text, shell, given);
      // While its job was pending, the line may have been read with fewer variables.
      const report = playback.world.reports.get(command.id);
      const wasRefused = report?.submitted.length === 0 && report.diagnostics.some(({ code }) => code === 'shell');
      if (line.diagnostics.length > 0 || wasRefused) continue;
      this.typed.set(command.id, {
        shell,
        given,
        scriptArguments: [],
        around: { files: this.filesOf(command) },
        place: { command, path: command.id },
        isTyped: true,
      });
      shells.set(command.in, line.shell);
    }
  }

  private filesOf({ files }: RunCommand): Files {
    return { ...this.playback.plan.cluster.files, ...files };
  }

  private openingShell(id: CommandId | undefined, commands: readonly RunCommand[]): Shell {
    if (id === undefined) return LOGIN_SHELL;
    const { world } = this.playback;
    const host = hostOf(world, id);
    const [started] = host ? asStarted(world, host) : [];
    if (started) return { environment: startingEnvironment(world, started), locals: {} };
    return trialShell(commands.map(({ text }) => text).join('\n'), host);
  }

  get scripts(): string[] {
    return [...this.jobs.keys()].filter((script) => script !== null);
  }

  of(script: string): Start[] {
    const { world } = this.playback;
    const jobs = this.jobs.get(script) ?? [];
    const trial = (job?: JobRecord): Start => ({
      shell: trialShell(script, job),
      given: job?.origin.command.given ?? {},
      scriptArguments: job?.scriptArguments ?? [],
      around: { files: job?.files ?? {} },
      place: null,
      isTyped: false,
    });
    const real = jobs
      .flatMap((job) => asStarted(world, job))
      .flatMap((job): Start[] => {
        if (!job.allocation) return [];
        const { environment, around } = scriptStart(world, job, job.allocation);
        const { command, path } = job.origin;
        const place = { command, path: job.restarts > 0 ? `${path}~${job.restarts}` : path };
        return [{ ...trial(job), shell: { environment, locals: {} }, around, place }];
      });
    return real.length > 0 ? real : [trial(jobs[0])];
  }
}
