import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { sumBy } from '../../core/base/lists';
import {
  COMPONENTS,
  JOB_VARIABLES,
  type RecordedJob,
  type RecordedStep,
  type RecordedWork,
} from '../../core/service/replay/case-format';
import type { Cluster } from './cluster';
import { probesIn, type Probe } from './probes';
import { readJob } from './read-job';
import { readStep } from './read-step';
import { eventually, type Process } from './sandbox';
import { fieldsOf, pick } from './slurm-text';

export const REFUSAL =
  /(?:Job submit\/allocate failed|job submission failed|Unable to allocate resources|Unable to create step for job \d+): (.*)/;
const TOLD_TO_WAIT =
  /(step_create_from_msg|job_step_create) (queued async|for .*: (Requested nodes are busy|Requested operation is pres|Required ports are in use))/;

/** A job's first answer was missed, as happens on a busy machine. */
export class LookedTooLate extends Error {}

export const isLive = (part?: { readonly state: string }): boolean =>
  ['running', 'waiting', 'pending', 'suspended'].includes(part?.state ?? '');

/** One salloc, sbatch or srun. Its jobs and steps carry its name, which is how they are found again. */
export class Submission {
  jobIds: string[] = [];
  private jobs: RecordedJob[] = [];
  private steps: RecordedStep[] = [];
  private stepIds: string[] = [];
  private readonly tool: string;
  private readonly process: Process;
  private readonly log: () => string;

  constructor(
    private readonly cluster: Cluster,
    private readonly name: string,
    private readonly line: string,
    private readonly observe: readonly string[],
    /** The submission whose job a step runs in, and whether it is typed in that job's shell. */
    private readonly host: { readonly owner: Submission; readonly inherits: boolean } | null,
  ) {
    mkdirSync(join(cluster.sandbox.folder, name));
    this.tool = /\b(salloc|sbatch|srun)\b/.exec(line)?.[0] ?? '';
    const probe = `/opt/recorder/probe /run/case/${name}`;
    const program = this.tool === 'sbatch' ? `--output=/dev/null --wrap 'exec ${probe}'` : probe;
    const named = line.replace(/\b(salloc|sbatch|srun)\b| :(?= )/g, `$& --job-name=${name}`);
    const shell = host?.inherits ? `. ${host.owner.probes[0]?.exports};` : '';
    this.log = cluster.watchLogs();
    this.process = cluster.sandbox.start(`${shell} ${named} ${program}`);
  }

  private get probes(): Probe[] {
    return probesIn(this.cluster.sandbox, this.name);
  }

  get work(): RecordedWork {
    const part = (place: number): RecordedWork => ({ job: this.jobs[place], step: this.steps[place] });
    const others = (this.jobs.length > 0 ? this.jobs : this.steps).map((_, place) => part(place)).slice(1);
    return { ...part(0), ...(this.observe.includes(COMPONENTS) && { components: others }) };
  }

  /** Waits for Slurm's first answer. To a batch job, that is the outcome of the scheduler's first look at it. */
  async begin(): Promise<void> {
    const isAnswered = (): true | null => this.process.status !== null || this.log().includes('JobId=') || null;
    await eventually(`an answer to ${this.line}`, isAnswered);
    if (!this.host) await this.readJobs();
    const [id, ...others] = this.jobIds;
    const passesDue = this.tool === 'sbatch' ? 1 : 0;
    if (id !== undefined && others.length === 0 && this.cluster.passesOver(id) > passesDue)
      throw new LookedTooLate(`The scheduler was quicker than the first look at ${this.line}.`);
    await this.beginStep();
  }

  /** Looks again, after something else has happened. */
  async refresh(): Promise<void> {
    const wasPending = this.jobs[0]?.state === 'pending';
    if (isLive(this.jobs[0])) await this.readJobs();
    const [step] = this.steps;
    if (wasPending) return this.beginStep();
    if (!step || !isLive(step)) return;
    if (!isLive((this.host?.owner ?? this).jobs[0])) this.steps = [{ state: 'ended' }];
    else if (step.state === 'waiting') await this.beginStep();
    else if (!(await this.listedSteps()).length) this.steps = [{ state: 'ended' }];
  }

  async end(): Promise<void> {
    const { sandbox } = this.cluster;
    if (this.steps[0]?.state === 'running') {
      await this.releaseTasks();
      await eventually(`steps ${this.stepIds.join()} to end`, async () => !(await this.listedSteps()).length || null);
    } else if (this.steps[0]?.state === 'waiting') await this.process.kill();
    for (const id of this.jobIds) {
      await sandbox.run(`scancel --full --signal=KILL ${id}; scancel ${id}`);
      await eventually(`job ${id} to end`, async () => !(await sandbox.run(`squeue -h -j ${id}`)).output || null);
    }
    this.jobs = this.jobs.map(() => ({ state: 'ended' }));
    this.steps = this.steps.map(() => ({ state: 'ended' }));
  }

  /** Lets the tasks exit: all, or those on some nodes. */
  async releaseTasks(nodes?: readonly string[]): Promise<void> {
    const tasks = this.probes.filter(({ environment }) => nodes?.includes(environment.SLURMD_NODENAME ?? '') ?? true);
    await this.cluster.sandbox.run(`kill -USR1 ${tasks.map(({ pid }) => pid).join(' ')}`);
  }

  private refusal(state: string): RecordedStep {
    const note = this.process.output.trim().slice(0, 300);
    return { state, error: REFUSAL.exec(this.process.output)?.[1], note };
  }

  private async readJobs(): Promise<void> {
    this.jobs = await eventually(`the job of ${this.line}`, () => this.lookAtJobs());
  }

  private async lookAtJobs(): Promise<RecordedJob[] | null> {
    const { status } = this.process;
    const records = (await this.cluster.show('job')).filter((record) => fieldsOf(record).JobName === this.name);
    const jobs = records.map((record) => readJob(record, this.cluster));
    const granted = /_slurm_rpc_\w+:? JobId=|Submitted batch job/.test(this.log() + this.process.output);
    // A job that is refused is listed too, as failed.
    if (this.jobs.length === 0 && !granted && !isLive(jobs[0]))
      return status ? [{ ...this.refusal('rejected'), nodes: undefined }] : null;
    this.jobIds = records.map((record) => fieldsOf(record).JobId ?? '');
    const [first] = jobs;
    const awaitsScheduler = this.tool === 'sbatch' || jobs.length > 1;
    if (!first) return null;
    if (awaitsScheduler && first.note === 'None') {
      // Before the first pass, sched/builtin's own thread can give a reason that would not keep the job waiting.
      if (this.cluster.passesOver(this.jobIds[0] ?? '') === 0) await this.cluster.awaitPasses(1);
      return null;
    }
    if (first.state !== 'running' || this.tool === 'srun' || this.line.includes('--no-shell')) return jobs;
    const [shell] = this.probes;
    return shell ? jobs.with(0, { ...first, env: pick(shell.environment, [...JOB_VARIABLES, ...this.observe]) }) : null;
  }

  private async beginStep(): Promise<void> {
    if (this.tool !== 'srun' || (!this.host && !['running', 'ended'].includes(this.jobs[0]?.state ?? ''))) return;
    this.steps = await eventually(`the step of ${this.line}`, () => this.lookAtSteps());
    if (!this.host && !isLive(this.steps[0])) this.jobs = [{ state: 'ended' }];
  }

  private async listedSteps(): Promise<{ job: number; record: string }[]> {
    const { jobIds } = this.host?.owner ?? this;
    const lists = await Promise.all(jobIds.map((id) => this.cluster.show(`step ${id}`)));
    const found = lists.flatMap((records, job) => records.map((record) => ({ job, record })));
    return found.filter(({ job, record }) => {
      const { StepId = '', Name, State } = fieldsOf(record);
      const own = Name === this.name || (Name === 'interactive' && this.line.includes('--interactive'));
      return own && State === 'RUNNING' && StepId.startsWith(`${jobIds[job]}.`);
    });
  }

  private async lookAtSteps(): Promise<RecordedStep[] | null> {
    const launched = /^launch task /m.test(this.log());
    // A task that cannot be bound exits, and the step counts as failed even if others run on.
    if (this.process.output.includes('Exited with exit code')) await this.releaseTasks();
    const exited = this.line.includes('--async') ? Boolean(this.process.status) : this.process.status !== null;
    if (exited) return [this.refusal(launched ? 'failed' : 'rejected')];
    const listed = await this.listedSteps();
    if (listed.length === 0) return TOLD_TO_WAIT.test(this.log()) ? [{ state: 'waiting' }] : null;
    const { probes, observe, cluster } = this;
    const steps = listed.map(({ job, record }) => ({ job, step: fieldsOf(record) }));
    if (
      this.process.output.includes('Exited with exit code') ||
      probes.length !== sumBy(steps, ({ step }) => Number(step.Tasks))
    )
      return null;
    this.stepIds = steps.map(({ step }) => step.StepId ?? '');
    const { jobs } = this.host?.owner ?? this;
    return steps.map(({ job, step }) =>
      readStep({ step, jobNodes: Object.keys(jobs[job]?.nodes ?? {}), log: this.log(), probes, observe }, cluster),
    );
  }
}
