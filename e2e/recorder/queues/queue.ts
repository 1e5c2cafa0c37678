import { at } from '../../../core/base/lists';
import { joined, type Choices, type Dice } from '../dice';
import { inState } from '../question';
import { asArray, lineOf, plainJob, withOptions, withoutLimit, type Job } from './jobs';
import { anyMode, cpusOnly, graceTime, preemptSettings, type Mode } from './preemption';
import { dependency, holdAndRelease } from './priorities';
import { RESERVATION, reservations } from './reservations';
import { basePartitions, fewOf, listed, nodeKinds, type NodeKind, type Partition, type QueueSite } from './site';
import { arrivals, looks, type Happening, type Scenario } from './workload';

/** The counts are small, so that a short queue reaches them. */
const SCHEDULER: Choices = [
  [0.25, 'bf_window=60', 'bf_window=120', 'bf_window=4320', 'bf_window=10080'],
  [0.2, 'bf_resolution=30', 'bf_resolution=300', 'bf_resolution=600'],
  [0.12, 'bf_interval=60', 'bf_interval=120'],
  [0.25, 'bf_continue', 'bf_continue', 'bf_max_time=300', 'bf_yield_interval=1000000,bf_yield_sleep=200000'],
  [0.12, 'bf_max_job_test=3', 'bf_max_job_test=1000', 'bf_max_job_start=1', 'bf_node_space_size=4'],
  [0.15, 'bf_max_job_user=2', 'bf_max_job_part=3', 'bf_max_job_user_part=1'],
  [0.12, 'bf_job_part_count_reserve=1', 'bf_min_age_reserve=600', 'bf_min_prio_reserve=800'],
  [0.06, 'bf_busy_nodes'],
  [0.06, 'bf_one_resv_per_job'],
  [0.06, 'bf_running_job_reserve'],
  [0.05, 'bf_window_linear=300'],
  [0.05, 'bf_max_job_array_resv=2'],
  [0.06, 'bf_hetjob_immediate', 'bf_hetjob_prio=min', 'bf_hetjob_prio=max', 'bf_hetjob_prio=avg'],
  [0.03, 'bf_allow_magnetic_slot'],
  [0.08, 'partition_job_depth=2', 'sched_max_job_start=1', 'default_queue_depth=2'],
];

const SETTINGS: Choices = [
  [0.06, 'OverTimeLimit=5'],
  [0.15, 'DependencyParameters=kill_invalid_depend'],
  [0.15, 'EnforcePartLimits=ALL', 'EnforcePartLimits=ANY'],
];

const WEIGHTS: Choices = [
  [0.6, 'PriorityWeightJobSize=1000'],
  [0.6, 'PriorityWeightPartition=1000'],
  [0.15, 'PriorityFavorSmall=YES'],
];

/** A case has a few of these, each in many of its jobs. */
const HABITS = ['time-min', 'begin', 'deadline', 'array', 'heterogeneous', 'dependency', 'no-limit', 'range'] as const;
type Habit = (typeof HABITS)[number];

function partitionsOf(dice: Dice, kinds: readonly NodeKind[], mode: Mode | null): Partition[] {
  const own = joined(' ', dice.maybe(0.2, 'DefaultTime=45'), mode ? graceTime(dice, mode) : '');
  const base = basePartitions(dice, kinds).map((partition) => ({
    ...partition,
    settings: own,
    longest: dice.chance(0.4) ? dice.oneOf(120, 2880) : undefined,
  }));
  if (mode) {
    const settings = 'PriorityTier=10 PreemptMode=OFF';
    return [...base, { name: 'owners', kinds: dice.oneOf(fewOf(kinds), kinds), settings }];
  }
  const settings = dice.oneOf('PriorityTier=2', 'PriorityJobFactor=5', '');
  return dice.chance(0.45) ? [...base, { name: 'debug', kinds: fewOf(kinds), longest: 30, settings }] : base;
}

function queueSite(dice: Dice, mode: Mode | null): QueueSite {
  const kinds = nodeKinds(dice, 0.4);
  const multifactor = ['PriorityType=priority/multifactor', ...dice.roll(WEIGHTS)];
  return {
    kinds,
    partitions: partitionsOf(dice, kinds, mode),
    settings: [
      listed('SchedulerParameters', dice.roll(SCHEDULER)),
      ...(dice.chance(0.5) ? multifactor : ['PriorityType=priority/basic']),
      ...(mode ? preemptSettings(dice, 'partition_prio', mode) : []),
      ...dice.roll(SETTINGS),
    ],
  };
}

/** Of two components on a node each, so that any partition here has room for both. */
function heterogeneous(dice: Dice, { partitions }: QueueSite, job: Job): Job {
  const { cores, gpus } = at(at(partitions, 0).kinds, 0);
  const first = joined(' ', `-N1 -c${cores / 2}`, gpus > 0 ? `--gres=gpu:${dice.oneOf(2, gpus)}` : '');
  return { ...job, options: [`-t${dice.oneOf(20, 40)}`, first, ':', `-N1 -n${dice.oneOf(2, 8)}`] };
}

function withHabit(dice: Dice, site: QueueSite, job: Job, habit: Habit, live: readonly number[]): Job {
  const changes: Record<Habit, () => Job> = {
    'time-min': () => withOptions(job, `--time-min=${dice.oneOf(5, 10)}`),
    begin: () => withOptions(job, `--begin=now+${dice.oneOf('90', '10minutes', '30minutes')}`),
    deadline: () =>
      withOptions(job, `--deadline=now+${dice.oneOf(60, 90, 150)}minutes`, dice.maybe(0.3, '--time-min=10')),
    array: () => asArray(dice, job),
    heterogeneous: () => heterogeneous(dice, site, job),
    dependency: () =>
      withOptions(
        job,
        dependency(dice, 0.85, live, 'afterany', 'afterany', 'after', 'afterok', 'afternotok') ||
          '-J chain -d singleton',
      ),
    'no-limit': () => withoutLimit(job),
    range: () => ({ ...job, options: job.options.map((option) => option.replace(/^-N\d(?!.* -n)/, '-N1-3')) }),
  };
  return changes[habit]();
}

/** A busy queue with no accounting database: backfill, partitions, reservations and preemption by partition. */
export function queue(dice: Dice): Scenario {
  const mode = dice.chance(0.25) ? anyMode(dice) : null;
  const site = queueSite(dice, mode);
  const asked = mode === 'SUSPEND' ? cpusOnly(dice, site) : site;
  const habits = HABITS.filter(() => dice.chance(0.22));
  const reserved = dice.maybe(0.35, 'users', 'users', 'maintenance');
  const either = (option: string): string =>
    /^-p (debug|owners)/.test(option) && dice.chance(0.3) ? `${option},${at(site.partitions, 0).name}` : option;
  const job: Happening['make'] = (works) => {
    const plain = plainJob(dice, asked, dice.oneOf('u1', 'u1', 'u2', 'u3'));
    const inside = reserved === 'users' && plain.user === 'u1' ? dice.maybe(0.5, `--reservation=${RESERVATION}`) : '';
    const made = withOptions({ ...plain, options: plain.options.map(either) }, inside, dice.maybe(0.04, '--nice=100'));
    const live = [...inState(works, 'job', 'running'), ...inState(works, 'job', 'pending')];
    const hasHabit = habits.length > 0 && dice.chance(0.15 + 0.1 * habits.length);
    return hasHabit ? withHabit(dice, asked, made, dice.oneOf(...habits), live) : made;
  };
  const trial = lineOf(plainJob(dice, asked, ''), '--test-only');
  const happenings = [
    ...(reserved ? reservations(dice, site, reserved === 'users') : []),
    ...arrivals(dice, dice.between(12, 18), job),
    ...(dice.chance(0.12) ? holdAndRelease(dice) : []),
    ...looks(dice, 5, 5400, 'squeue --start', 'squeue --start', 'squeue', trial),
  ];
  return { site, happenings, horizon: 3 * 3600 };
}
