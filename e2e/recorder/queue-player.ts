import { group } from 'd3';
import { COMPONENTS, type RecordedResult, type RecordedWork } from '../../core/service/replay/case-format';
import { withJobIds, type CaseEntry } from './cases';
import { CLOCK_LIBRARY } from './clock';
import type { Cluster } from './cluster';
import { BATCH_SCRIPT, type Controller } from './controller';
import { readJob } from './read-job';
import { QUERIES, readWillRun, type CommandOf } from './read-queue';
import type { Process } from './sandbox';
import { fieldsOf, numbersIn } from './slurm-text';
import { REFUSAL } from './submission';

const WRAP = `--output=/dev/null --wrap='${BATCH_SCRIPT}'`;

interface BatchJob {
  readonly id: string;
  readonly showsComponents: boolean;
  /** Its lines in squeue when `work` was read. */
  listed: string;
  work: RecordedWork;
}

const placementOf = ({ job, components = [] }: RecordedWork): string =>
  JSON.stringify([job?.state, job?.nodes, components.map(placementOf)]);

/** Plays a case with a clock: batch jobs, and the commands that steer and show the queue. */
export class QueuePlayer {
  private readonly jobs = new Map<number, BatchJob>();

  constructor(
    private readonly cluster: Cluster,
    private readonly controller: Controller,
  ) {}

  private readonly commandOf: CommandOf = (id) => [...this.jobs].find(([, job]) => job.id === id)?.[0];

  async play(entry: CaseEntry, index: number): Promise<RecordedResult> {
    if ('wait' in entry) {
      await this.controller.wait(entry.wait);
      return this.changes(null);
    }
    const own = 'end' in entry ? await this.end(entry.end) : await this.run(entry.run, entry.observe ?? [], index);
    await this.controller.catchUp();
    const changes = await this.changes('end' in entry ? entry.end : index);
    return { ...own, ...this.jobs.get(index)?.work, ...changes };
  }

  private async end(command: number): Promise<RecordedResult> {
    const job = this.jobs.get(command);
    if (job) await this.type(`scancel ${job.id}`);
    return {};
  }

  private async run(written: string, observe: readonly string[], index: number): Promise<RecordedResult> {
    const line = withJobIds(written, (other) => this.jobs.get(other)?.id);
    const query = QUERIES.get(line);
    if (query) return query.read((await this.type(query.line)).output, this.commandOf);
    const tool = /^(?:sudo -u \S+ |(?:\w+=\S* )+)?(\S+)/.exec(line)?.[1] ?? '';
    if (['scontrol', 'scancel', 'sshare', 'sacctmgr'].includes(tool)) {
      const { status, output } = await this.type(line);
      return { ok: status === 0, ...(output !== '' && { note: output }) };
    }
    if (tool !== 'sbatch') throw new Error(`Command ${index}: a case with a clock cannot run “${written}”.`);
    const { output } = await this.type(`${line} ${WRAP}`);
    if (line.includes('--test-only')) return readWillRun(output, this.commandOf);
    const id = /Submitted batch job (\d+)/.exec(output)?.[1];
    if (id === undefined) return { job: { state: 'rejected', error: REFUSAL.exec(output)?.[1], note: output.trim() } };
    this.jobs.set(index, { id, showsComponents: observe.includes(COMPONENTS), listed: 'new', work: {} });
    return {};
  }

  private type(line: string): Promise<Process> {
    const { sandbox, users } = this.cluster;
    users.addNamedIn(line);
    const asUser = line.replace(/^sudo -u (\S+)/, 'setpriv --reuid=$1 --regid=$1 --init-groups');
    return sandbox.run(`LD_PRELOAD=${CLOCK_LIBRARY} ${asUser}`);
  }

  /** Reads again each job whose lines in squeue have changed. */
  private async changes(except: number | null): Promise<RecordedResult> {
    const changed: Record<string, RecordedWork> = {};
    const rows = group(this.controller.rows, ({ submitted }) => submitted);
    for (const [index, job] of this.jobs) {
      const listed = (rows.get(job.id) ?? []).map(({ text }) => text).join('\n');
      if (listed === job.listed) continue;
      const before = placementOf(job.work);
      job.listed = listed;
      job.work = await this.read(job);
      if (index !== except && placementOf(job.work) !== before) changed[index] = job.work;
    }
    return { changed };
  }

  /** An array's tasks count as components, in the order of their indexes. Those that wait share one record. */
  private async read({ id, showsComponents }: BatchJob): Promise<RecordedWork> {
    const parts = (await this.cluster.show(`job ${id}`)).flatMap((record) => {
      const { ArrayTaskId, HetJobOffset = '0' } = fieldsOf(record);
      const places = numbersIn((ArrayTaskId ?? HetJobOffset).replace(/%.*/, ''));
      return places.map((place) => ({ place, job: readJob(record, this.cluster) }));
    });
    const [first, ...components] = parts.sort((a, b) => a.place - b.place).map(({ job }) => ({ job }));
    return { ...first, ...(showsComponents && { components }) };
  }
}
