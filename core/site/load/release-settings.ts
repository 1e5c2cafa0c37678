import type { SettingPlace } from '../../releases/difference';
import { DIFFERENCES, RULE_NAMES, type RuleName, type Slurm } from '../../releases/rules';
import type { KeySet } from '../../syntax/config/keys';
import { subjectOf, type Pair, type Statement } from '../../syntax/config/statements';

/** The Slurm that reads the files. */
/** A key, or a word of its value without what is assigned to that. */
const idOf = (place: string, key: string, word?: string): string =>
  `${place} ${key}${word === undefined ? '' : `=${word.trim().replace(/=.*/, '')}`}`.toLowerCase();

const RULE_OF_SETTING: ReadonlyMap<string, RuleName> = new Map(
  RULE_NAMES.flatMap((rule) =>
    Object.entries(DIFFERENCES[rule].settings ?? {}).flatMap(([place, settings]) =>
      settings.map((setting) => [idOf(place, setting), rule] as const),
    ),
  ),
);

/** The rule under which alone Slurm has a key, or a word of its value. */
export const ruleListing = (place: SettingPlace, key: string, word?: string): RuleName | undefined =>
  RULE_OF_SETTING.get(idOf(place, key, word));

/** Whether it is one that some releases lack, and that this one has. */
export function isOwnTo({ rules }: Slurm, place: SettingPlace, key: string, word?: string): boolean {
  const rule = ruleListing(place, key, word);
  return rule !== undefined && rules[rule];
}

/** Whether it came with a later release. */
export function isTooNew({ rules }: Slurm, place: SettingPlace, key: string, word?: string): boolean {
  const rule = ruleListing(place, key, word);
  return rule !== undefined && !rules[rule] && DIFFERENCES[rule].since !== undefined;
}

/** A sentence, after a space, on the release that brought a setting or took it away. Empty where all are alike. */
export function historyOf(place: SettingPlace, key: string, word?: string): string {
  const rule = ruleListing(place, key, word);
  if (rule === undefined) return '';
  const { since, until } = DIFFERENCES[rule];
  return since === undefined ? ` It went in ${until}.` : ` It came with ${since}.`;
}

const LINE_PLACES = new Map<string | undefined, SettingPlace>([
  ['nodename', 'NodeName'],
  ['partitionname', 'PartitionName'],
]);

export const placeOfLine = (file: SettingPlace, statement: Statement): SettingPlace =>
  (file === 'slurm.conf' ? LINE_PLACES.get(subjectOf(statement)) : undefined) ?? file;

export const keysIn = (slurm: Slurm, place: SettingPlace, keys: KeySet): string[] =>
  [...keys.values()].filter((key) => !isTooNew(slurm, place, key));

/** The settings of slurm.conf without the keys and options that came later, on which the release does not act. */
export const knownSettings = (slurm: Slurm, pairs: readonly Pair[]): Pair[] =>
  pairs
    .filter(({ name }) => !isTooNew(slurm, 'slurm.conf', name))
    .map((pair) => {
      const words = pair.value.split(',');
      const known = words.filter((word) => !isTooNew(slurm, 'slurm.conf', pair.name, word));
      return known.length === words.length ? pair : { ...pair, value: known.join(',') };
    });
