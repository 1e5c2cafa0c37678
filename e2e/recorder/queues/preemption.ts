import { joined, type Choices, type Dice } from '../dice';
import { accountingSettings, accountLines, busyUser, qosLines } from './accounts';
import { lineOf, plainJob, withOptions, type Job } from './jobs';
import { basePartitions, gpusOf, listed, nodeKinds, type QueueSite } from './site';
import { arrivals, looks, type Happening, type Scenario } from './workload';

export type Mode = 'CANCEL' | 'REQUEUE' | 'SUSPEND';

const PARAMETERS: Choices = [
  [0.15, 'youngest_first'],
  [0.1, 'strict_order', 'reorder_count=2'],
];

export const anyMode = (dice: Dice): Mode => dice.oneOf('CANCEL', 'REQUEUE', 'REQUEUE', 'SUSPEND');

/** A suspended job is resumed by the gang scheduler. */
export const preemptSettings = (dice: Dice, plugin: string, mode: Mode): string[] => [
  `PreemptType=preempt/${plugin}`,
  `PreemptMode=${mode === 'SUSPEND' ? 'SUSPEND,GANG' : mode}`,
  listed('PreemptParameters', dice.roll(PARAMETERS)),
  dice.maybe(0.12, 'PreemptExemptTime=00:10:00'),
];

export const graceTime = (dice: Dice, mode: Mode): string =>
  mode === 'SUSPEND' ? '' : dice.maybe(0.4, 'GraceTime=60', 'GraceTime=120', 'GraceTime=300', 'GraceTime=45');

/** A suspended job keeps its GPUs and its memory, so where jobs are suspended many ask for CPUs alone. */
export function cpusOnly(dice: Dice, site: QueueSite): QueueSite {
  if (dice.chance(0.3)) return site;
  const partitions = site.partitions.map((partition) => ({
    ...partition,
    kinds: partition.kinds.map((kind) => ({ ...kind, gpus: 0 })),
  }));
  return { ...site, partitions };
}

function preemptingSite(dice: Dice, mode: Mode): QueueSite {
  const kinds = nodeKinds(dice, 0.2);
  const ownMode = mode === 'SUSPEND' ? '' : dice.maybe(0.3, 'PreemptMode=cancel', 'PreemptMode=requeue');
  const cap = dice.maybe(0.3, `MaxTRESPerUser=gres/gpu=${gpusOf(kinds) / 2}`, `GrpTRES=gres/gpu=${gpusOf(kinds) / 2}`);
  const exempt = dice.maybe(0.12, 'PreemptExemptTime=00:05:00');
  const sharing = mode === 'SUSPEND' ? dice.maybe(0.8, 'OverSubscribe=FORCE:1') : '';
  return {
    kinds,
    partitions: basePartitions(dice, kinds).map((partition) => ({ ...partition, settings: sharing })),
    settings: [
      ...accountingSettings(kinds, 'associations,limits,qos'),
      ...preemptSettings(dice, 'qos', mode),
      'PriorityType=priority/multifactor',
      dice.maybe(0.85, 'PriorityWeightQOS=10000'),
      dice.maybe(0.08, 'JobRequeue=0'),
    ],
    database: [
      ...qosLines(dice, 'scavenger', ownMode, graceTime(dice, mode), exempt, dice.maybe(0.15, 'Flags=NoReserve')),
      ...qosLines(dice, 'normal', 'Priority=50', dice.maybe(0.6, 'Preempt=scavenger')),
      ...qosLines(dice, 'urgent', 'Priority=100', dice.oneOf('Preempt=scavenger', 'Preempt=scavenger,normal'), cap),
      ...accountLines(dice, ['normal', 'scavenger', 'urgent'], { account: () => '', user: () => '' }),
    ],
  };
}

/** A cluster that fills with preemptible work, on which jobs of higher QOS then arrive. */
export function qosPreemption(dice: Dice): Scenario {
  const mode = anyMode(dice);
  const site = preemptingSite(dice, mode);
  const asked = mode === 'SUSPEND' ? cpusOnly(dice, site) : site;
  const job = (...qos: string[]): Job =>
    withOptions(
      plainJob(dice, asked, busyUser(dice)),
      joined(' ', dice.oneOf(...qos), dice.maybe(0.12, '--requeue', '--no-requeue')),
    );
  const later = (happening: Happening): Happening => ({ ...happening, second: happening.second + 300 });
  const happenings = [
    ...arrivals(dice, dice.between(5, 8), () => job('-q scavenger', '-q scavenger', '-q scavenger', '')),
    ...arrivals(dice, dice.between(6, 9), () => job('-q urgent', '-q urgent', '', '', '-q scavenger')).map(later),
    ...looks(dice, 3, 3600, 'squeue', 'squeue --start', lineOf(job('-q urgent'), '--test-only')),
  ];
  return { site, happenings, horizon: 3 * 3600 };
}
