import { joined, type Choices, type Dice } from '../dice';
import { inState } from '../question';
import { accountingSettings, accountLines, accountOption, busyUser, qosLines } from './accounts';
import { plainJob, withOptions, type Job } from './jobs';
import { basePartitions, fewOf, listed, nodeKinds, type QueueSite } from './site';
import { arrivals, looks, type Happening, type Scenario } from './workload';

/** What a family adds to the settings of priority/multifactor that all share. */
interface Emphasis {
  readonly settings: Choices;
  readonly flags: Choices;
  readonly qos: Choices;
  readonly account: Choices;
  readonly user: Choices;
  readonly partition: Choices;
}

const SETTINGS: Choices = [
  [0.4, 'PriorityWeightJobSize=1000', 'PriorityWeightJobSize=200'],
  [0.15, 'PriorityFavorSmall=YES'],
  [0.4, 'PriorityWeightPartition=1000', 'PriorityWeightPartition=500'],
  [0.4, 'PriorityCalcPeriod=1', 'PriorityCalcPeriod=2', 'PriorityCalcPeriod=10'],
];

const AGE: Emphasis = {
  settings: [
    [1, 'PriorityWeightAge=1000', 'PriorityWeightAge=10000', 'PriorityWeightAge=70000'],
    [0.8, 'PriorityMaxAge=01:00:00', 'PriorityMaxAge=04:00:00', 'PriorityMaxAge=1-0', 'PriorityMaxAge=14-0'],
    [0.5, 'PriorityWeightQOS=500', 'PriorityWeightQOS=2000'],
  ],
  flags: [
    [0.2, 'ACCRUE_ALWAYS'],
    [0.1, 'SMALL_RELATIVE_TO_TIME'],
  ],
  qos: [[0.25, 'MaxJobsAccruePerUser=1', 'MaxJobsAccruePerUser=2', 'MaxJobsAccruePerAccount=2', 'GrpJobsAccrue=3']],
  account: [[0.08, 'GrpJobsAccrue=2']],
  user: [[0.08, 'MaxJobsAccrue=1']],
  partition: [],
};

const FAIR_SHARE: Emphasis = {
  settings: [
    [1, 'PriorityWeightFairshare=10000', 'PriorityWeightFairshare=100000'],
    [0.6, 'PriorityWeightAge=1000'],
    [0.7, 'PriorityDecayHalfLife=01:00:00', 'PriorityDecayHalfLife=1-0', 'PriorityDecayHalfLife=14-0'],
    [0.6, 'PriorityWeightQOS=5000', 'PriorityWeightQOS=50000'],
    [0.5, 'PriorityWeightTRES=CPU=1000,Mem=500,GRES/gpu=3000', 'PriorityWeightTRES=GRES/gpu=10000'],
    [0.2, 'PriorityWeightAssoc=1000'],
  ],
  flags: [
    [0.15, 'MAX_TRES'],
    [0.12, 'NO_FAIR_TREE', 'NO_FAIR_TREE', 'DEPTH_OBLIVIOUS'],
    [0.08, 'NO_NORMAL_PART', 'NO_NORMAL_ASSOC', 'CALCULATE_RUNNING'],
  ],
  qos: [[0.2, 'UsageFactor=2', 'UsageFactor=0.5', 'UsageFactor=0']],
  account: [[0.8, 'Fairshare=10', 'Fairshare=30', 'Fairshare=100']],
  user: [
    [0.35, 'Fairshare=parent', 'Fairshare=2', 'Fairshare=5'],
    [0.15, 'Priority=5', 'Priority=20'],
  ],
  partition: [[0.6, 'TRESBillingWeights="CPU=1.0,Mem=0.25G,GRES/gpu=8.0"', 'TRESBillingWeights="CPU=1,GRES/gpu=16"']],
};

function weightedSite(dice: Dice, emphasis: Emphasis): QueueSite {
  const kinds = nodeKinds(dice, 0.2);
  const rolled = (choices: Choices) => (): string => joined(' ', ...dice.roll(choices));
  const partitions = basePartitions(dice, kinds).map((each) => ({ ...each, settings: rolled(emphasis.partition)() }));
  const short = { name: 'short', kinds: fewOf(kinds), longest: 30, settings: 'PriorityJobFactor=4' };
  return {
    kinds,
    partitions: dice.chance(0.4) ? [...partitions, short] : partitions,
    settings: [
      ...accountingSettings(kinds, dice.oneOf('associations,limits,qos', 'associations,limits,qos', 'associations')),
      'PriorityType=priority/multifactor',
      ...dice.roll([...emphasis.settings, ...SETTINGS]),
      listed('PriorityFlags', dice.roll(emphasis.flags)),
    ],
    database: [
      ...qosLines(dice, 'normal', dice.maybe(0.7, 'Priority=10'), rolled(emphasis.qos)()),
      ...qosLines(dice, 'high', `Priority=${dice.oneOf(20, 100)}`, rolled(emphasis.qos)()),
      ...accountLines(dice, ['normal', 'high'], { account: rolled(emphasis.account), user: rolled(emphasis.user) }),
    ],
  };
}

function weightedJob(dice: Dice, site: QueueSite): Job {
  const user = busyUser(dice);
  const job = plainJob(dice, site, user);
  const either = `-p short,${site.partitions[0]?.name}`;
  const options = job.options.map((option) => (option === '-p short' && dice.chance(0.4) ? either : option));
  return withOptions(
    { ...job, options },
    accountOption(dice, user),
    dice.maybe(0.2, '-q high'),
    dice.maybe(0.08, '--nice=100', '--nice=2000'),
  );
}

/** Holds a waiting job, and releases it ten minutes later. */
export function holdAndRelease(dice: Dice): Happening[] {
  const second = 60 * dice.between(5, 30);
  let held: number | undefined;
  const hold: Happening['make'] = (works) => {
    held = inState(works, 'job', 'pending').at(-1);
    return held === undefined ? null : `scontrol hold @${held}`;
  };
  return [
    { second, make: hold },
    { second: second + 600, make: () => (held === undefined ? null : `scontrol release @${held}`) },
  ];
}

/** Now and then, a dependency on a job that has not ended. */
export function dependency(dice: Dice, share: number, running: readonly number[], ...kinds: string[]): string {
  return running.length > 0 ? dice.maybe(share, `-d ${dice.oneOf(...kinds)}:@${dice.oneOf(...running)}`) : '';
}

/** Jobs that gain priority as they wait, and what keeps them from it. */
export function age(dice: Dice): Scenario {
  const site = weightedSite(dice, AGE);
  const job: Happening['make'] = (works) =>
    withOptions(
      weightedJob(dice, site),
      dice.maybe(0.08, '--begin=now+10minutes'),
      dependency(dice, 0.08, inState(works, 'job', 'running'), 'afterany'),
    );
  const happenings = [
    ...arrivals(dice, dice.between(14, 18), job),
    ...(dice.chance(0.3) ? holdAndRelease(dice) : []),
    ...looks(dice, 6, 7200, 'sprio'),
  ];
  return { site, happenings, horizon: 3 * 3600 };
}

/** Two waves of jobs, so that the second meets the usage of the first. */
export function fairShare(dice: Dice): Scenario {
  const site = weightedSite(dice, FAIR_SHARE);
  const wave = (start: number): Happening[] =>
    arrivals(dice, dice.between(8, 10), () => weightedJob(dice, site)).map((happening) => ({
      ...happening,
      second: start + happening.second,
    }));
  return { site, happenings: [...wave(0), ...wave(1800), ...looks(dice, 7, 7200, 'sprio')], horizon: 3 * 3600 };
}
