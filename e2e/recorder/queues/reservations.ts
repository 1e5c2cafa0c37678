import { at } from '../../../core/base/lists';
import { joined, type Choices, type Dice } from '../dice';
import { hostsOf, type QueueSite } from './site';
import type { Happening } from './workload';

export const RESERVATION = 'course';

const FLAGS: Choices = [
  [0.2, 'IGNORE_JOBS'],
  [0.15, 'MAGNETIC'],
  [0.12, 'FLEX'],
  [0.12, 'DAILY', 'HOURLY', 'PURGE_COMP=00:10:00', 'NO_HOLD_JOBS_AFTER'],
];

const create = (...words: string[]): string => joined(' ', 'scontrol create reservation', ...words);

/** A window in which no job of a user may run, or one that always lies an hour ahead. */
const maintenance = (dice: Dice, { kinds }: QueueSite): string =>
  create(
    'ReservationName=maintenance Users=root',
    `StartTime=now+${dice.oneOf(45, 60, 90)}minutes Duration=${dice.oneOf(20, 30, 60)}`,
    dice.oneOf(
      'Nodes=ALL Flags=MAINT,IGNORE_JOBS',
      'Nodes=ALL Flags=MAINT,IGNORE_JOBS',
      `Nodes=${hostsOf(at(kinds, 0))} Flags=MAINT,OVERLAP,IGNORE_JOBS`,
      'Nodes=g1 Flags=TIME_FLOAT',
    ),
  );

function forUsers(dice: Dice, { kinds, partitions }: QueueSite): string {
  const flags = dice.roll(FLAGS);
  const partition = `PartitionName=${at(partitions, partitions.length - 1).name}`;
  const what = dice.oneOf(
    'Nodes=g1',
    'Nodes=g2',
    'Nodes=g[1-2]',
    'NodeCnt=1',
    'NodeCnt=2',
    `NodeCnt=1 ${partition}`,
    `Nodes=g1 CoreCnt=${at(kinds, 0).cores / 2}`,
    `Nodes=ALL ${partition}`,
  );
  if (what.startsWith('Nodes=ALL')) flags.push('PART_NODES');
  return create(
    `ReservationName=${RESERVATION} Users=${dice.oneOf('u1', 'u1,u2', 'u1,u2', '-u3')}`,
    `StartTime=${dice.oneOf('now', 'now+10minutes', 'now+30minutes')}`,
    `Duration=${flags.includes('HOURLY') ? 30 : dice.oneOf(45, 60, 120, 600)}`,
    what,
    flags.length > 0 ? `Flags=${flags.join()}` : '',
  );
}

/** A reservation for some users, a maintenance window or both, and at times a later change to the first. */
export function reservations(dice: Dice, site: QueueSite, hasUsers: boolean): Happening[] {
  const typed = (second: number, line: string): Happening => ({ second, make: () => line });
  const change = dice.maybe(
    hasUsers ? 0.25 : 0,
    `scontrol delete ReservationName=${RESERVATION}`,
    `scontrol update ReservationName=${RESERVATION} Duration=40`,
  );
  return [
    typed(dice.oneOf(0, 0, 0, 300), hasUsers ? forUsers(dice, site) : ''),
    typed(dice.oneOf(0, 600), !hasUsers || dice.chance(0.2) ? maintenance(dice, site) : ''),
    typed(1800, change),
  ];
}
