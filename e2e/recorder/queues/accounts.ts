import { joined, type Dice } from '../dice';
import { listed, type NodeKind } from './site';

/** The accounts of each user. The first is the default. */
const MEMBERS: Readonly<Record<string, readonly string[]>> = {
  u1: ['physics'],
  u2: ['physics'],
  u3: ['biology'],
  u4: ['vision', 'biology'],
  u5: ['vision'],
};

export const USERS = Object.keys(MEMBERS);

/** Some users submit far more than others. */
export const busyUser = (dice: Dice): string => dice.oneOf(...USERS, 'u1', 'u1', 'u1', 'u3', 'u4');

/** Now and then, `-A` with one of the user's accounts. */
export const accountOption = (dice: Dice, user: string): string =>
  dice.maybe(0.3, ...(MEMBERS[user] ?? ['physics']).map((account) => `-A ${account}`));

/** What to set on each account and each user's association. */
export interface Terms {
  readonly account: () => string;
  readonly user: () => string;
}

/** The accounts, at times under a faculty, and their users. All may use the QOS given, which must exist by then. */
export function accountLines(dice: Dice, qos: readonly string[], terms: Terms): string[] {
  const hasFaculty = dice.chance(0.5);
  const allowed = listed('QOS', qos);
  const parent = hasFaculty ? 'Parent=science' : '';
  const accounts = [
    ...(hasFaculty ? [`science ${allowed}`] : []),
    `physics ${parent || allowed}`,
    `biology ${parent || allowed}`,
    `vision ${allowed}`,
  ];
  const users = Object.entries(MEMBERS).flatMap(([user, own]) => own.map((account) => `${user} Account=${account}`));
  return [
    ...accounts.map((account) => joined(' ', 'add account', account.trim(), terms.account())),
    ...users.map((user) => joined(' ', 'add user', user, terms.user())),
  ];
}

/** Sites make a QOS in one command, or add it bare and then modify it. `normal` is there from the start. */
export function qosLines(dice: Dice, name: string, ...settings: string[]): string[] {
  const all = joined(' ', ...settings);
  const modify = all === '' ? [] : [`modify qos ${name} set ${all}`];
  if (name === 'normal') return modify;
  return dice.chance(0.5) ? [joined(' ', 'add qos', name, all)] : [`add qos ${name}`, ...modify];
}

export function accountingSettings(kinds: readonly NodeKind[], enforce: string, ...tres: string[]): string[] {
  const types = kinds.flatMap(({ gpuType }) => (gpuType ? [`gres/gpu:${gpuType}`] : []));
  return [
    'AccountingStorageType=accounting_storage/slurmdbd',
    `AccountingStorageEnforce=${enforce}`,
    listed('AccountingStorageTRES', ['gres/gpu', ...types, ...tres]),
  ];
}
