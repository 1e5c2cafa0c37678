import { LIMITS } from '../../base/limits';
import { sumBy } from '../../base/lists';
import type { Environment } from '../../model/request';

/** What the user has said that an expression stands for, by its text: `$(nproc)` or `$RANKS`. */
export type GivenValues = Readonly<Record<string, string>>;

/** A value that only running the script could tell travels inside strings, between these two private characters. */
const [OPEN, CLOSE] = ['\uE000', '\uE001'];

export const unknownValue = (expression: string): string =>
  OPEN + encodeURIComponent(expression.toWellFormed()).replaceAll('-', '%2D') + CLOSE;

const UNKNOWN = new RegExp(`${OPEN}([^${CLOSE}]*)${CLOSE}`, 'g');

function decode(encoded: string): string {
  try {
    return decodeURIComponent(encoded);
  } catch {
    return encoded;
  }
}

export const unknownsIn = (text: string): string[] =>
  text.includes(OPEN) ? [...text.matchAll(UNKNOWN)].map(([, encoded = '']) => decode(encoded)) : [];

/** For display: each unknown part as it was written. */
export const showUnknowns = (text: string): string =>
  text.includes(OPEN) ? text.replace(UNKNOWN, (_, encoded: string) => decode(encoded)) : text;

/** Thrown where a script grows past a stated limit. */
export class TooLarge extends Error {}

const LONGEST_VALUE = LIMITS.commandCharacters * 10;

/** A shell's variables. Every value is a list, since a plain variable is an array of one. */
export class Scope {
  /** As after `set -a`. */
  exportsAll = false;
  /** A loop's commands share one copy of the environment until it changes. */
  private environment: Environment | null = null;

  private constructor(
    private readonly values: Map<string, readonly string[]>,
    private readonly exported: Set<string>,
    readonly given: GivenValues,
  ) {}

  static of(environment: Environment, given: GivenValues, locals: Environment = {}): Scope {
    const values = new Map(Object.entries({ ...locals, ...environment }).map(([name, value]) => [name, [value]]));
    return new Scope(values, new Set(Object.keys(environment)), given);
  }

  /** A subshell's changes do not reach its parent. */
  fork(): Scope {
    return new Scope(new Map(this.values), new Set(this.exported), this.given);
  }

  list(name: string): readonly string[] | undefined {
    const given = Object.hasOwn(this.given, `$${name}`) ? this.given[`$${name}`] : undefined;
    return this.values.get(name) ?? (given === undefined ? undefined : [given]);
  }

  /** Slurm's own variables are known to be unset. Any other might come from the user's login or a module. */
  read(name: string): string {
    const list = this.list(name);
    if (name === '?') return '0';
    return list ? (list[0] ?? '') : name.startsWith('SLURM_') ? '' : unknownValue(`$${name}`);
  }

  /** The value of something that would have to be run. */
  guess(expression: string): string {
    return (Object.hasOwn(this.given, expression) ? this.given[expression] : undefined) ?? unknownValue(expression);
  }

  set(name: string, values: readonly string[]): void {
    if (values.length > LIMITS.loopTurns * 2 || sumBy(values, ({ length }) => length) > LONGEST_VALUE)
      throw new TooLarge(`a value of more than ${LONGEST_VALUE} characters or ${LIMITS.loopTurns * 2} items`);
    if (this.exportsAll) this.exported.add(name);
    this.restore(name, values);
  }

  /** Puts back what `list` gave. */
  restore(name: string, values: readonly string[] | undefined): void {
    if (this.exported.has(name)) this.environment = null;
    if (values) this.values.set(name, values);
    else this.values.delete(name);
  }

  export(name: string): void {
    this.environment = null;
    this.exported.add(name);
  }

  unset(name: string): void {
    this.restore(name, []);
    this.exported.delete(name);
  }

  variables(which: 'exported' | 'local'): Environment {
    return which === 'local' ? this.listed(which) : (this.environment ??= this.listed(which));
  }

  private listed(which: 'exported' | 'local'): Environment {
    const wanted = [...this.values].filter(([name]) => this.exported.has(name) === (which === 'exported'));
    return Object.fromEntries(wanted.flatMap(([name, [value]]) => (value === undefined ? [] : [[name, value]])));
  }
}
