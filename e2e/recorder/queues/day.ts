import { at, upTo } from '../../../core/base/lists';
import { DAY } from '../../../core/base/quantities';
import { TICK } from '../../../core/service/replay/case-format';
import type { Dice } from '../dice';
import { accountingSettings, accountLines, accountOption, busyUser, qosLines } from './accounts';
import { sizeIn, timeOf, type Job } from './jobs';
import type { NodeKind, QueueSite } from './site';
import { looks, type Happening, type Scenario } from './workload';

const JOBS = 300;

const KINDS: readonly NodeKind[] = [
  { prefix: 'g', count: 8, cores: 32, threads: 1, gibibytes: 512, gpus: 8, gpuType: 'h100' },
  { prefix: 'a', count: 4, cores: 32, threads: 1, gibibytes: 256, gpus: 4, gpuType: 'a100' },
  { prefix: 'c', count: 4, cores: 32, threads: 1, gibibytes: 128, gpus: 0, gpuType: '' },
];

function daySite(dice: Dice): QueueSite {
  const shares = (): string => `Fairshare=${dice.oneOf(10, 20, 40)}`;
  const billing = 'TRESBillingWeights="CPU=1.0,Mem=0.125G,GRES/gpu=8.0"';
  return {
    kinds: KINDS,
    partitions: [
      { name: 'gpu', kinds: KINDS.slice(0, 2), longest: 1440, settings: billing },
      { name: 'cpu', kinds: KINDS.slice(2), longest: 1440 },
    ],
    settings: [
      ...accountingSettings(KINDS, 'associations,limits,qos'),
      `SchedulerParameters=bf_continue,bf_window=2880,bf_resolution=${dice.oneOf(60, 300)},bf_max_job_user=20`,
      'PriorityType=priority/multifactor',
      'PriorityWeightAge=10000',
      'PriorityMaxAge=1-0',
      'PriorityWeightFairshare=10000',
      `PriorityDecayHalfLife=${dice.oneOf(1, 7)}-0`,
      'PriorityWeightJobSize=1000',
      'PriorityWeightQOS=20000',
      'PreemptType=preempt/qos',
      'PreemptMode=REQUEUE',
    ],
    database: [
      ...qosLines(dice, 'scavenger', 'UsageFactor=0.25', dice.maybe(0.5, 'GraceTime=120')),
      ...qosLines(dice, 'normal', `Priority=50 Preempt=scavenger MaxTRESPerUser=gres/gpu=${dice.oneOf(32, 40)}`),
      ...qosLines(dice, 'debug', 'Priority=100 Preempt=scavenger MaxWall=30 MaxJobsPerUser=1 Flags=DenyOnLimit'),
      ...accountLines(dice, ['normal', 'scavenger', 'debug'], { account: shares, user: () => '' }),
      'modify account vision set GrpTRES=gres/gpu=48',
    ],
  };
}

function dayJob(dice: Dice, { partitions }: QueueSite): Job {
  const user = busyUser(dice);
  const partition = at(partitions, dice.chance(0.8) ? 0 : 1);
  const qos = dice.maybe(0.35, 'scavenger', 'scavenger', 'debug');
  const minutes = qos === 'debug' ? dice.oneOf(10, 30) : dice.oneOf(30, 60, 60, 120, 120, 240, 480);
  const { options, lasts } = timeOf(dice, minutes);
  const place = [`-p ${partition.name}`, qos && `-q ${qos}`, accountOption(dice, user)];
  return { user, options: [...place, sizeIn(dice, partition), ...options], lasts };
}

/** One whole day of a GPU cluster. Most jobs arrive in working hours. */
export function day(dice: Dice): Scenario {
  const site = daySite(dice);
  const jobs = upTo(JOBS).map((): Happening => {
    const [from, to] = dice.chance(0.5) ? [8, 18] : [0, 23];
    return { second: TICK * dice.between((from * 3600) / TICK, (to * 3600) / TICK), make: () => dayJob(dice, site) };
  });
  return { site, happenings: [...jobs, ...looks(dice, 12, DAY, 'squeue', 'squeue --start', 'sprio')], horizon: DAY };
}
