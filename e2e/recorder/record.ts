import { setTimeout as pause } from 'node:timers/promises';
import type { RecordedResult, RecordedWork } from '../../core/service/replay/case-format';
import { DATABASE_FILE } from '../../core/site/load/database/read-database';
import { difference, withJobIds, type CaseEntry, type Recording } from './cases';
import { Clock } from './clock';
import { Cluster } from './cluster';
import { Controller } from './controller';
import { installDatabase, type Installed } from './install';
import { playThrough, type Question } from './question';
import { QueuePlayer } from './queue-player';
import { Sandbox } from './sandbox';
import { hostsIn } from './slurm-text';
import { LookedTooLate, Submission } from './submission';

/** Long enough for a step that was told to try again to do so, and for the nodes to act on a command to the controller. */
const SETTLING_MS = { step: 1000, control: 3000 };

const placementOf = ({ job, step }: RecordedWork): string =>
  JSON.stringify([job?.state, job?.nodes, step?.state, step?.nodes]);

/** Plays one case's commands on a cluster. */
class Player {
  /** Whether the answers to further commands would depend on how soon they were typed. */
  dependsOnTiming = false;
  private readonly submissions = new Map<number, Submission>();

  constructor(private readonly cluster: Cluster) {}

  private count(state: string): number {
    return [...this.submissions.values()].filter(({ work }) => [work.job?.state, work.step?.state].includes(state))
      .length;
  }

  async play(entry: CaseEntry, index: number): Promise<RecordedResult> {
    if ('wait' in entry) throw new Error('Only a case with "clock": true can wait.');
    if ('end' in entry) {
      const target = this.submissions.get(entry.end);
      await (entry.nodes === undefined ? target?.end() : target?.releaseTasks(hostsIn(entry.nodes)));
      return this.changes(entry.nodes !== undefined);
    }
    const line = withJobIds(entry.run, (other) => this.submissions.get(other)?.jobIds[0]);
    if (/^(scontrol|scancel)\b/.test(line)) {
      const { status } = await this.cluster.sandbox.run(line);
      return { ok: status === 0, ...(await this.changes(true)) };
    }
    const owner = this.submissions.get(Number(/--jobid=@(\d+)/.exec(entry.run)?.[1] ?? entry.in));
    const host = owner ? { owner, inherits: entry.in !== undefined } : null;
    // A pass between a submission and the first look at it would change the job's reason, so begin just after one.
    if (!host && !/\bsbatch\b/.test(line)) await this.cluster.awaitPasses(1);
    const submission = new Submission(this.cluster, `command${index}`, line, entry.observe ?? [], host);
    await submission.begin();
    const { work } = submission;
    const changes = work.step?.state === 'failed' && (await this.changes(false));
    this.submissions.set(index, submission);
    if (work.job?.state === 'pending') await this.watchQueue();
    return { ...work, ...changes };
  }

  /**
   * A pending job can start by itself a moment later: it may pass others in the queue, or fit once its first try has
   * left marks on its request. Its first answer stands.
   */
  private async watchQueue(): Promise<void> {
    const { changed = {} } = await this.changes(false);
    this.dependsOnTiming = Object.keys(changed).length > 0;
  }

  private async changes(takesLong: boolean): Promise<RecordedResult> {
    if (takesLong) await pause(SETTLING_MS.control);
    else if (this.count('waiting') > 0) await pause(SETTLING_MS.step);
    if (this.count('pending') > 0) await this.cluster.awaitScheduler();
    const changed: Record<string, RecordedWork> = {};
    for (const [index, submission] of this.submissions) {
      const before = placementOf(submission.work);
      await submission.refresh();
      if (placementOf(submission.work) !== before) changed[index] = submission.work;
    }
    return { changed };
  }
}

export interface Slurm extends Installed {
  readonly showsLog: boolean;
  /** The prefix of an Open MPI, for scripts that call mpirun. */
  readonly openMpi?: string;
}

function playInRealTime(question: Question, cluster: Cluster): Promise<Recording['commands']> {
  const player = new Player(cluster);
  return playThrough(question, (entry, index) => (player.dependsOnTiming ? null : player.play(entry, index)));
}

async function playByClock(question: Question, cluster: Cluster, clock: Clock): Promise<Recording['commands']> {
  const controller = new Controller(cluster, clock);
  const player = new QueuePlayer(cluster, controller);
  try {
    await controller.begin(question.decay === true);
    return await playThrough(question, (entry, index) => player.play(entry, index));
  } finally {
    controller.close();
  }
}

async function recordOnce(question: Question, slurm: Slurm): Promise<Recording> {
  const { root, version, showsLog } = slurm;
  if (DATABASE_FILE in question.files) {
    if (!question.clock || !question.decay)
      throw new Error(`A case with ${DATABASE_FILE} needs "clock": true and "decay": true.`);
    installDatabase(root);
  }
  const sandbox = await Sandbox.open(slurm);
  const cluster = new Cluster(sandbox);
  const log = cluster.watchLogs();
  const clock = question.clock ? new Clock(sandbox.folder) : null;
  try {
    await cluster.start(question);
    const commands = await (clock ? playByClock(question, cluster, clock) : playInRealTime(question, cluster));
    const { id, files, hardware, decay } = question;
    return { id, files, hardware, clock: question.clock, decay, slurm: version, commands };
  } finally {
    if (showsLog) console.error(log());
    clock?.close();
    await sandbox.close();
  }
}

export async function recordCommands(question: Question, slurm: Slurm, tries = 8): Promise<Recording> {
  try {
    return await recordOnce(question, slurm);
  } catch (error) {
    if (error instanceof LookedTooLate && tries > 1) return recordCommands(question, slurm, tries - 1);
    throw error;
  }
}

/** A recording can catch a race, so it counts only once Slurm has done the same twice. */
export async function confirmed<Answer>(record: () => Promise<Answer>): Promise<Answer> {
  const earlier: Answer[] = [];
  while (earlier.length < 3) {
    const latest = await record();
    if (earlier.some((other) => difference(other, latest) === null)) return latest;
    earlier.push(latest);
  }
  throw new Error('Slurm answered differently three times.');
}
