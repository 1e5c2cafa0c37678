import { cached } from '../../base/lists';
import type { Partition } from '../../model/cluster';
import type { Controller } from '../controller/controller';
import { preemptModeOf } from '../controller/preemption';
import type { RunningJob } from '../controller/running-jobs';
import { jobsInTheWay } from './in-the-way';

/** What the gang scheduler wants done with a job. `by` is the job that has its cores, if one has. */
export type GangOrder =
  | { readonly kind: 'resume'; readonly job: number }
  | { readonly kind: 'suspend' | 'evict'; readonly job: number; readonly by: number | null };

interface Member {
  readonly id: number;
  readonly partition: Partition;
  /** It has run since the start of this time slice, has come in since then, or waits. */
  share: 'whole' | 'part' | 'none';
}

export interface GangView extends Pick<Controller, 'cluster' | 'pool' | 'running'> {
  /** An admin has held or suspended the job, so it is given no turn. */
  isHeld(id: number): boolean;
}

/** The members of one partition that run together. */
type ActiveRow = ReadonlySet<number>;

const runs = ({ share }: Member): boolean => share !== 'none';

/**
 * `PreemptMode=GANG`. Node selection lets jobs have the same cores, and this decides which of them run. A running job
 * keeps the jobs of every lower `PriorityTier` off its cores, and the jobs of one partition take turns.
 */
export class Gang {
  /** A job has left, and its cores have not yet been offered to the others. */
  hasVacancy = false;
  private readonly members = new Map<number, Member>();
  /** Those first whose turn comes first. */
  private readonly lines = new Map<Partition, Member[]>();
  /** How many more jobs of higher tiers run than when the partition was last looked at. */
  private readonly unseen: Map<Partition, number>;
  private waiting = 0;

  constructor(original?: Gang) {
    this.unseen = new Map(original?.unseen);
    if (!original) return;
    this.hasVacancy = original.hasVacancy;
    this.waiting = original.waiting;
    for (const [partition, line] of original.lines) {
      const copies = line.map((member) => ({ ...member }));
      this.lines.set(partition, copies);
      for (const copy of copies) this.members.set(copy.id, copy);
    }
  }

  get hasWaitingJobs(): boolean {
    return this.waiting > 0;
  }

  /** A new job waits if a job of its partition or of a higher tier runs on its cores. Else those of lower tiers give way. */
  join(view: GangView, { id, allocation }: RunningJob): GangOrder[] {
    const member = this.enrol(id, allocation.partition);
    const by = this.rivalOf(view, member, null);
    if (by !== null) return [this.turnedOut(view, member, by)];
    this.setShare(member, 'part');
    const changesNothing = !this.hasWaitingJobs && jobsInTheWay(view, id).length === 0;
    return changesNothing ? [] : this.refill(view);
  }

  /** A job that an admin resumes runs at once, although Slurm counts it as waiting until its cores are free. */
  rejoin(view: GangView, { id, allocation }: RunningJob): GangOrder[] {
    const order = this.turnedOut(view, this.enrol(id, allocation.partition), null);
    return order.kind === 'evict' ? [order] : [];
  }

  leave(id: number): void {
    const member = this.members.get(id);
    if (!member) return;
    this.hasVacancy ||= this.hasWaitingJobs;
    this.setShare(member, 'part');
    this.members.delete(id);
    const line = this.lineOf(member.partition);
    line.splice(line.indexOf(member), 1);
  }

  /** Between time slices, jobs that run go on while they can, and those that wait fill what is left. */
  refill(view: GangView): GangOrder[] {
    this.hasVacancy = false;
    this.unseen.clear();
    return this.byTier(view).flatMap((partition) => {
      const line = this.lineOf(partition);
      const claimants = (['whole', 'part', 'none'] as const).flatMap((share) =>
        line.filter((member) => member.share === share && (runs(member) || !view.isHeld(member.id))),
      );
      return this.deal(view, claimants, (member) => (runs(member) ? member.share : 'part'));
    });
  }

  /** At the end of a time slice, the jobs that had all of it go to the back. Null where that changes nothing, now or later. */
  rotate(view: GangView): GangOrder[] | null {
    const before = this.fingerprint();
    let started = 0;
    let startedAbove = 0;
    const orders = this.byTier(view).flatMap((partition, place, all) => {
      if (partition.priorityTier !== all[place - 1]?.priorityTier) startedAbove = started;
      const line = this.lineOf(partition);
      const waiting = (): number => line.filter((member) => !runs(member)).length;
      const [waitedBefore, unseen] = [waiting(), (this.unseen.get(partition) ?? 0) + startedAbove];
      // Slurm goes by counts, so it overlooks a higher job that has merely taken another's place.
      const isContended = waitedBefore + unseen > 0;
      this.unseen.set(partition, isContended ? 0 : unseen);
      if (!isContended) return [];
      line.sort((a, b) => Number(a.share === 'whole') - Number(b.share === 'whole'));
      const own = this.deal(view, line, (member) => (view.isHeld(member.id) ? 'none' : 'whole'));
      started += waitedBefore - waiting();
      return own;
    });
    return this.fingerprint() === before ? null : orders;
  }

  /** Each of a partition's claimants in turn gets its share, if no job before it and none of a higher tier has its cores. */
  private deal(
    view: GangView,
    claimants: readonly Member[],
    shareOf: (member: Member) => Member['share'],
  ): GangOrder[] {
    const row = new Set<number>();
    const orders: GangOrder[] = [];
    for (const member of claimants) {
      const by = this.rivalOf(view, member, row);
      const ran = runs(member);
      this.setShare(member, by === null ? shareOf(member) : 'none');
      if (runs(member)) row.add(member.id);
      if (ran && !runs(member)) orders.push(this.turnedOut(view, member, by));
      if (!ran && runs(member)) orders.push({ kind: 'resume', job: member.id });
    }
    return orders;
  }

  /** With no `row`, that of the jobs that run now. */
  private rivalOf(view: GangView, { id, partition }: Member, row: ActiveRow | null): number | null {
    const outranks = (other: Member | undefined): boolean => {
      if (!other || !runs(other)) return false;
      return other.partition === partition
        ? (row?.has(other.id) ?? true)
        : other.partition.priorityTier > partition.priorityTier;
    };
    return jobsInTheWay(view, id).find((other) => outranks(this.members.get(other))) ?? null;
  }

  /** While any job of a higher tier runs, anywhere, a job that loses its turn is dealt with by its `PreemptMode`. */
  private turnedOut({ cluster, running }: GangView, { id, partition }: Member, by: number | null): GangOrder {
    const job = running.get(id);
    const mode = job && preemptModeOf({ cluster, running }, job);
    const isOutranked = (): boolean =>
      [...this.lines].some(([other, line]) => other.priorityTier > partition.priorityTier && line.some(runs));
    return { kind: (mode === 'cancel' || mode === 'requeue') && isOutranked() ? 'evict' : 'suspend', job: id, by };
  }

  private enrol(id: number, partition: Partition): Member {
    this.leave(id);
    const member: Member = { id, partition, share: 'none' };
    this.waiting++;
    this.members.set(id, member);
    this.lineOf(partition).push(member);
    return member;
  }

  private setShare(member: Member, share: Member['share']): void {
    this.waiting += Number(share === 'none') - Number(member.share === 'none');
    member.share = share;
  }

  private lineOf(partition: Partition): Member[] {
    return cached(this.lines, partition, () => []);
  }

  private byTier({ cluster }: GangView): Partition[] {
    return cluster.partitions.toSorted((a, b) => b.priorityTier - a.priorityTier);
  }

  private fingerprint(): string {
    return [...this.lines.values()].flatMap((line) => line.map(({ id, share }) => `${id} ${share}`)).join();
  }
}
