import { baseName } from '../../base/paths';
import { parseMebibytes } from '../../base/quantities';
import { nearestWord, words } from '../../base/spelling';
import { isUnlimited, parseConfigMinutes, parseConfigNumber } from '../../syntax/config/numbers';

/** What a key takes. */
export interface Form {
  readonly takes: string;
  /** Of the value, or of each word of a list. */
  readonly accepts: (word: string) => boolean;
  /** What a faulty word most likely stands for. */
  readonly suggest?: (word: string) => string | null;
  readonly isList?: boolean;
  /** Slurm converts numbers and YES or NO as it reads them. Of other values it checks only the one that counts. */
  readonly checkedAsRead?: boolean;
  /** Slurm runs on with a faulty value, and ignores it. */
  readonly tolerated?: boolean;
  /** A value with "none" anywhere in it turns the feature off. */
  readonly takesNone?: boolean;
  /** It names a plugin. Sites write their own of the `open` kinds. */
  readonly plugin?: 'fixed' | 'open';
}

export const matching = (takes: string, pattern: RegExp): Form => ({ takes, accepts: (value) => pattern.test(value) });

/** `most` is what fits the field, and so what UNLIMITED stands for. */
export function wholeNumber(most: number, least = 0, highest = most): Form {
  function accepts(value: string): boolean {
    // Only the wider numbers take a k.
    const written = most <= 0xffff && /k$/i.test(value) ? null : parseConfigNumber(value);
    const number = isUnlimited(value) ? most : written;
    return number !== null && number >= least && number <= highest;
  }
  const range = highest === Infinity ? '' : ` from ${least} to ${highest}`;
  return { takes: `a whole number${range}`, accepts, checkedAsRead: true };
}

export const MEBIBYTES: Form = {
  ...wholeNumber(Infinity),
  takes: 'a whole number of MiB',
  suggest: (value) => parseMebibytes(value)?.toString() ?? null,
};

export const FRACTION: Form = {
  ...matching('a number', /^\s*([-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|0x[\da-f]+)|unlimited|infinite)?$/i),
  checkedAsRead: true,
};

export const TIME: Form = {
  takes: 'a time such as 30 or 2-00:00:00',
  accepts: (value) => parseConfigMinutes(value) !== null,
};

/** `also` matches words that are not worth suggesting. */
export function oneOf(listed: string, takes?: string, also?: RegExp): Form {
  const choices = words(listed);
  const known = new Set(words(listed.toLowerCase()));
  return {
    takes: takes ?? `one of ${choices.join(', ')}`,
    accepts: (word) => known.has(word.toLowerCase()) || (also?.test(word) ?? false),
    suggest: (word) => nearestWord(word.trim(), choices),
  };
}

export const listOf = (listed: string, takes?: string, also?: RegExp): Form => ({
  ...oneOf(listed, takes ?? `any of ${words(listed).join(', ')}`, also),
  isList: true,
});

export const BOOLEAN: Form = { ...oneOf('YES NO', 'YES or NO', /^(up|down|true|false|1|0)$/i), checkedAsRead: true };

export const tolerated = (form: Form): Form => ({ ...form, tolerated: true });

interface PluginTraits extends Pick<Form, 'isList' | 'takesNone' | 'plugin'> {
  /** The name may stand without its family. */
  readonly bare?: boolean;
  readonly also?: RegExp;
}

/** A plugin's name is that of its file, so letter case counts. */
export function plugin(family: string, listed: string, { bare, also, ...traits }: PluginTraits = {}): Form {
  const names = words(listed);
  const choices = names.map((name) => `${family}/${name}`);
  return {
    takes: `${traits.isList ? 'any' : 'one'} of ${choices.join(', ')}`,
    accepts: (word) => choices.includes(word) || (bare === true && names.includes(word)) || (also?.test(word) ?? false),
    suggest(word) {
      const name = nearestWord(baseName(word.trim()), names);
      return name === null ? null : `${family}/${name}`;
    },
    plugin: 'fixed',
    ...traits,
  };
}
