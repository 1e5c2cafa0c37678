import { at } from '../../../core/base/lists';
import { joined, type Choices, type Dice } from '../dice';
import { accountingSettings, accountLines, accountOption, busyUser, qosLines } from './accounts';
import { asArray, plainJob, withOptions, withoutLimit, type Job } from './jobs';
import { basePartitions, fewOf, gpusOf, listed, nodeKinds, type NodeKind, type QueueSite } from './site';
import { arrivals, looks, type Scenario } from './workload';

/** Each limit is of a size that a few jobs reach on these nodes. */
function qosLimits(kinds: readonly NodeKind[]): Choices {
  const { gpus, cores, gpuType } = at(kinds, 0);
  const half = gpusOf(kinds) / 2;
  const perUser = [
    `gres/gpu=${gpus}`,
    `gres/gpu=${half}`,
    `gres/gpu=${gpus},cpu=${cores}`,
    `gres/${joined(':', 'gpu', gpuType)}=${gpus}`,
    `cpu=${cores * 2},mem=200G`,
    'node=2',
  ];
  return [
    [0.55, ...perUser.map((tres) => `MaxTRESPerUser=${tres}`)],
    [0.15, `MaxTRESPerAccount=gres/gpu=${half + 2}`, `MaxTRESPerAccount=cpu=${cores * 2}`],
    [0.15, `GrpTRES=gres/gpu=${half + 2}`, `GrpTRES=cpu=${cores * 2}`, 'GrpTRES=node=2'],
    [0.12, `MaxTRESPerJob=gres/gpu=${gpus}`, 'MaxTRESPerJob=node=2', `MaxTRESPerNode=gres/gpu=${gpus / 2}`],
    [0.06, 'MinTRESPerJob=gres/gpu=1'],
    [0.2, 'MaxJobsPerUser=1', 'MaxJobsPerUser=2', 'MaxJobsPerAccount=3', 'GrpJobs=3'],
    [0.15, 'MaxSubmitJobsPerUser=4', 'MaxSubmitJobsPerAccount=6', 'GrpSubmitJobs=8'],
    [0.25, 'MaxWall=01:00:00', 'MaxWall=90', 'MaxWall=2-00:00:00'],
    [0.05, `GrpTRESRunMins=gres/gpu=${gpus * 90}`, `MaxTRESRunMinsPerUser=gres/gpu=${gpus * 60}`],
    [0.05, `MaxTRESMinsPerJob=cpu=${cores * 60}`, `GrpTRESMins=gres/gpu=${gpus * 200}`, 'GrpWall=240'],
    [0.3, 'Flags=DenyOnLimit', 'Flags=DenyOnLimit', 'Flags=OverPartQOS', 'Flags=DenyOnLimit,OverPartQOS'],
  ];
}

function associationLimits(kinds: readonly NodeKind[]): Choices {
  const { gpus, cores } = at(kinds, 0);
  return [
    [0.15, `GrpTRES=gres/gpu=${gpus}`, `GrpTRES=gres/gpu=${gpus + 2}`, `GrpTRES=cpu=${cores * 2}`, 'GrpTRES=mem=200G'],
    [0.08, 'MaxJobs=2', 'GrpJobs=2', 'MaxSubmitJobs=4', 'GrpSubmitJobs=5'],
    [0.05, 'MaxWall=60', `MaxTRESPerJob=gres/gpu=${gpus}`, 'MaxTRESPerJob=node=2'],
    [0.03, `GrpTRESRunMins=cpu=${cores * 90}`, `GrpTRESMins=gres/gpu=${gpus * 120}`],
  ];
}

const ENFORCE = ['associations,limits,qos', 'associations,limits,qos', 'limits,qos', 'limits', 'safe,qos'];
const ACCESS = ['AllowAccounts=physics,biology', 'DenyAccounts=vision', 'AllowQos=short,long', 'DenyQos=long'];
const SCHEDULER: Choices = [
  [0.08, 'assoc_limit_stop'],
  [0.08, 'bf_max_job_assoc=2', 'bf_max_job_user=2'],
];

function limitedSite(dice: Dice, hasLicences: boolean): QueueSite {
  const kinds = nodeKinds(dice, 0.3);
  const limits = (): string => joined(' ', ...dice.roll(qosLimits(kinds)));
  const terms = (): string => joined(' ', ...dice.roll(associationLimits(kinds)));
  const partitions = basePartitions(dice, kinds).map((partition, place) => ({
    ...partition,
    settings: joined(' ', place === 0 ? dice.maybe(0.4, 'QOS=part') : '', dice.maybe(0.2, 'DefaultTime=30')),
  }));
  const restricted = { name: 'owners', kinds: fewOf(kinds), settings: dice.oneOf(...ACCESS) };
  const licences = hasLicences ? ['license/solver'] : [];
  return {
    kinds,
    partitions: dice.chance(0.4) ? [...partitions, restricted] : partitions,
    settings: [
      ...accountingSettings(kinds, dice.oneOf(...ENFORCE), ...licences),
      dice.oneOf('PriorityType=priority/basic', 'PriorityType=priority/multifactor'),
      hasLicences ? `Licenses=solver:${dice.between(2, 4)}` : '',
      listed('SchedulerParameters', dice.roll([...SCHEDULER, [hasLicences ? 0.4 : 0, 'bf_licenses']])),
    ],
    database: [
      ...['normal', 'short', 'long', 'part'].flatMap((name) => qosLines(dice, name, limits())),
      ...accountLines(dice, ['normal', 'short', 'long'], { account: terms, user: () => dice.maybe(0.5, terms()) }),
      dice.maybe(0.2, 'modify user u3 set DefaultQOS=short', 'modify user u1 set QOS-=long'),
      hasLicences ? dice.maybe(0.3, 'modify account physics set GrpTRES=license/solver=1') : '',
    ],
  };
}

/** Users who run into the limits of QOS and associations, partitions' lists, and licences. */
export function limits(dice: Dice): Scenario {
  const hasLicences = dice.chance(0.25);
  const site = limitedSite(dice, hasLicences);
  function job(): Job {
    const user = dice.chance(0.02) ? 'guest' : busyUser(dice);
    const made = withOptions(
      plainJob(dice, site, user),
      dice.maybe(0.02, '-A vision') || accountOption(dice, user),
      dice.maybe(0.35, '-q short', '-q short', '--qos=long', '--qos=long', '-q normal') || dice.maybe(0.02, '-q part'),
      hasLicences ? dice.maybe(0.5, '-L solver', '-L solver:2') : '',
    );
    if (dice.chance(0.08)) return withoutLimit(made);
    return dice.chance(0.05) ? asArray(dice, made) : made;
  }
  const happenings = [...arrivals(dice, dice.between(12, 18), job), ...looks(dice, 5, 5400, 'squeue')];
  return { site, happenings, horizon: 3 * 3600 };
}
