import { LIMITS } from '../../base/limits';
import { sumBy } from '../../base/lists';
import type { Environment } from '../../model/request';
import type { ScriptFiles } from './actions';
import { splitWords } from './words';

/** What the user has said that an expression stands for, by its text: `$(nproc)` or `$RANKS`. */
export type GivenValues = Readonly<Record<string, string>>;

/** A value that only running the script could tell travels inside strings, between these two private characters. */
const [OPEN, CLOSE] = ['\uE000', '\uE001'];

/** Nothing is left that a shell would act on, since the text may be read again by `eval` or `bash -c`. */
const escaped = (character: string): string => `%${character.charCodeAt(0).toString(16)}`;

/** `shown` is what it is displayed as, where it is only worked out from `expression`. */
export function unknownValue(expression: string, shown?: string): string {
  const text = shown === undefined ? expression : `${expression}\0${shown}`;
  return OPEN + encodeURIComponent(text.toWellFormed()).replace(/[-!'()*~.]/g, escaped) + CLOSE;
}

/** The script's folder, where the job is taken to be submitted. Where it lies is not known. */
export const FOLDER = unknownValue('$SLURM_SUBMIT_DIR');

export const hasUnknowns = (text: string): boolean => text.includes(OPEN);

const UNKNOWN = new RegExp(`${OPEN}([^${OPEN}${CLOSE}]*)${CLOSE}`, 'g');

function decode(encoded: string): { expression: string; shown: string } {
  try {
    const [expression = '', shown = expression] = decodeURIComponent(encoded).split('\0');
    return { expression, shown };
  } catch {
    return { expression: encoded, shown: encoded };
  }
}

export const unknownsIn = (text: string): string[] =>
  text.includes(OPEN) ? [...text.matchAll(UNKNOWN)].map(([, encoded = '']) => decode(encoded).expression) : [];

export const replaceUnknowns = (text: string, by: (expression: string) => string): string =>
  text.includes(OPEN) ? text.replace(UNKNOWN, (_, encoded: string) => by(decode(encoded).expression)) : text;

/** For display: each unknown part as it was written. */
export const showUnknowns = (text: string): string =>
  text.includes(OPEN) ? text.replace(UNKNOWN, (_, encoded: string) => decode(encoded).shown) : text;

/** Thrown past a value that cannot be told. `expression` is what the user could give; '' leaves that to the catcher. */
export class Undecidable extends Error {
  constructor(readonly expression = '') {
    super(expression);
  }
}

export function known(text: string): string {
  const [unknown] = unknownsIn(text);
  if (unknown !== undefined) throw new Undecidable(unknown);
  return text;
}

/** Thrown where a script grows past a stated limit. */
export class TooLarge extends Error {}

export const LONGEST_VALUE = LIMITS.commandCharacters * 10;
/** Each turn of a loop can handle a large value, so the turns alone do not bound the time. */
const MOST_CHARACTERS_HANDLED = 100_000_000;
/** In items of a list. */
export const COST_OF_THROW = 50;
const CHARACTERS_AN_ITEM = 8;
const CHARACTERS_A_VARIABLE = 2;
/** The shell's own bookkeeping is kept under names with a space, which no script can use. */
const SHIFTED = '@ shifted';

/** What the simulation knows of where a shell runs. */
export interface Surroundings {
  readonly files: ScriptFiles;
  /** Absent at the login prompt. */
  readonly host?: {
    readonly name: string;
    /** The OS CPUs that the shell may run on. */
    readonly cpus: readonly number[];
    /** How many the node has in all. */
    readonly allCpus: number;
    /** How many GPUs `nvidia-smi` would list. */
    readonly gpus: number;
  };
}

export type Host = NonNullable<Surroundings['host']>;

/** What a shell and its subshells have in common. */
interface Session extends Surroundings {
  readonly given: GivenValues;
  handled: number;
  files: ScriptFiles;
  readonly used: Set<string>;
  readonly countedLists: WeakSet<readonly string[]>;
  readonly usedOfHost: Set<keyof Host>;
  /** Variables that were set to an unknown value since they were last asked for, each with its expression. */
  readonly unknownVariables: [name: string, expression: string][];
}

/** Slurm or the site sets these for a job, to values that the simulation does not have. */
const SET_ELSEWHERE =
  /^SLURM_(SUBMIT_HOST|JOB_(USER|[UG]ID|ACCOUNT|QOS|(START|END)_TIME)|TMPDIR|SCRATCH|CONF|TASK_PID|LAUNCH_NODE_IPADDR|SRUN_COMM_\w+|TOPOLOGY_\w+)$/;

export const isGpuVariable = (name: string): boolean =>
  /^((CUDA|ROCR|HIP)_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|ZE_AFFINITY_MASK)$/.test(name);

/** A shell's variables. Every value is a list, since a plain variable is an array of one. */
export class Scope {
  /** As after `set -a`. */
  exportsAll = false;
  /** `$?` */
  status = '0';
  /** A loop's commands share one copy of the environment until it changes. */
  private environment: Environment | null = null;

  private constructor(
    private readonly values: Map<string, readonly string[]>,
    private readonly exported: Set<string>,
    private readonly session: Session,
  ) {}

  static of(
    environment: Environment,
    given: GivenValues,
    locals: Environment = {},
    around: Surroundings = { files: {} },
  ): Scope {
    const values = new Map(Object.entries({ ...locals, ...environment }).map(([name, value]) => [name, [value]]));
    return new Scope(values, new Set(Object.keys(environment)), {
      ...around,
      given,
      handled: 0,
      used: new Set(),
      countedLists: new WeakSet(),
      usedOfHost: new Set(),
      unknownVariables: [],
    });
  }

  get files(): ScriptFiles {
    return this.session.files;
  }

  set files(files: ScriptFiles) {
    this.session.files = files;
  }

  /**
   * The variables that were read, set or unset so far. A shell that starts with the same values of these, and with the
   * same `usedOfHost`, does the same, and hands every other variable on as it came.
   */
  get used(): ReadonlySet<string> {
    return this.session.used;
  }

  /** The lists that were found to have a known length. */
  get countedLists(): WeakSet<readonly string[]> {
    return this.session.countedLists;
  }

  get usedOfHost(): ReadonlySet<keyof Host> {
    return this.session.usedOfHost;
  }

  host<Fact extends keyof Host>(fact: Fact): Host[Fact] | undefined {
    this.session.usedOfHost.add(fact);
    return this.session.host?.[fact];
  }

  /** A subshell's changes do not reach its parent. */
  fork(): Scope {
    this.spend(this.values.size * CHARACTERS_A_VARIABLE);
    const copy = new Scope(new Map(this.values), new Set(this.exported), this.session);
    copy.status = this.status;
    copy.exportsAll = this.exportsAll;
    return copy;
  }

  /** As a program that it starts finds it, with only what is exported. */
  child(): Scope {
    this.spend(this.values.size * CHARACTERS_A_VARIABLE);
    const values = new Map([...this.values].filter(([name]) => this.exported.has(name)));
    return new Scope(values, new Set(this.exported), this.session);
  }

  /** For reading a script another way: not even the files that it writes come back. */
  replica(): Scope {
    return new Scope(new Map(this.values), new Set(this.exported), { ...this.session, unknownVariables: [] });
  }

  /** The share of the limit of work that is used up. */
  get spent(): number {
    return this.session.handled / MOST_CHARACTERS_HANDLED;
  }

  /** Counts work towards the script's limit. */
  spend(characters: number, items = 0): void {
    this.session.handled += characters + items * CHARACTERS_AN_ITEM;
    if (this.session.handled > MOST_CHARACTERS_HANDLED)
      throw new TooLarge(`more than ${MOST_CHARACTERS_HANDLED / 1e6} million characters of expanded text`);
  }

  /** Counts a list towards the script's limit, and gives it back. */
  handle<List extends readonly string[]>(list: List): List {
    this.spend(
      sumBy(list, ({ length }) => length),
      list.length,
    );
    return list;
  }

  takeUnknownVariables(): Session['unknownVariables'] {
    return this.session.unknownVariables.splice(0);
  }

  given(expression: string): string | undefined {
    return Object.hasOwn(this.session.given, expression) ? this.session.given[expression] : undefined;
  }

  /** What was set, by the script or before it. An empty list stands for a variable that is known to be unset. */
  own(name: string): readonly string[] | undefined {
    this.session.used.add(name);
    return this.values.get(name);
  }

  list(name: string): readonly string[] | undefined {
    if (/^([1-9]\d*|#)$/.test(name)) return this.argument(name);
    const own = this.own(name);
    if (own) return own;
    const value = this.given(`$${name}`) ?? this.implied(name);
    if (value === undefined) return undefined;
    return name === '@' ? splitWords(value).map(({ text }) => text) : [value];
  }

  private argument(name: string): readonly string[] | undefined {
    const all = this.list('@');
    if (all) return name === '#' ? [String(all.length)] : all.slice(Number(name) - 1, Number(name));
    const given = this.given(this.expressionOf(name));
    return given === undefined ? undefined : [given];
  }

  /** Arguments that are not known keep their first numbers through a `shift`. */
  private expressionOf(name: string): string {
    return `$${/^[1-9]/.test(name) ? Number(name) + Number(this.values.get(SHIFTED)?.[0] ?? 0) : name}`;
  }

  shift(count: number): void {
    const all = this.list('@');
    if (all) this.restore('@', this.handle(all.slice(count)));
    else this.restore(SHIFTED, [String(Number(this.values.get(SHIFTED)?.[0] ?? 0) + count)]);
  }

  private implied(name: string): string | undefined {
    if (name === '?') return this.status;
    if (name === 'PWD' || name === 'SLURM_SUBMIT_DIR') return FOLDER;
    if (name === '0' || name === 'BASH_SOURCE') return `${FOLDER}/${unknownValue('$0')}`;
    if (name === 'HOSTNAME') return this.host('name');
    if (name === 'IFS') return ' \t\n';
    if (name === 'OPTIND') return '1';
    if (name === 'SLURM_NODEID' && this.values.has('SLURM_PROCID')) return '0';
    return SET_ELSEWHERE.test(name) && this.values.has('SLURM_JOB_ID') ? unknownValue(`$${name}`) : undefined;
  }

  /** Slurm's own variables are known to be unset. Any other might come from the user's login or a module. */
  read(name: string): string {
    const list = this.list(name);
    this.spend(name.length + (list?.[0]?.length ?? 0), 1);
    if (list) return list[0] ?? '';
    const isSlurms = name.startsWith('SLURM_') || (isGpuVariable(name) && this.values.has('SLURM_JOB_ID'));
    return isSlurms ? '' : unknownValue(this.expressionOf(name));
  }

  /** The value of something that would have to be run. */
  guess(expression: string): string {
    this.spend(expression.length);
    return this.given(expression) ?? unknownValue(expression);
  }

  set(name: string, values: readonly string[]): void {
    const characters = sumBy(values, ({ length }) => length);
    // It was counted when it was expanded, and is only copied here.
    this.spend((characters + values.length) / 16);
    if (values.length > LIMITS.loopTurns * 2 || characters > LONGEST_VALUE)
      throw new TooLarge(`a value of more than ${LONGEST_VALUE} characters or ${LIMITS.loopTurns * 2} items`);
    if (this.exportsAll) this.exported.add(name);
    const [unknown] = unknownsIn(values[0] ?? '');
    if (unknown !== undefined) this.session.unknownVariables.push([name, unknown]);
    this.restore(name, values);
  }

  /** Puts back what `own` gave. */
  restore(name: string, values: readonly string[] | undefined): void {
    this.session.used.add(name);
    if (this.exported.has(name)) this.environment = null;
    if (values) this.values.set(name, values);
    else this.values.delete(name);
  }

  /** Gives the way to make a variable what it is now, exported or not. */
  keep(name: string): () => void {
    const [values, isExported] = [this.own(name), this.exported.has(name)];
    return () => {
      this.restore(name, values);
      this.export(name, isExported);
    };
  }

  export(name: string, isExported = true): void {
    this.session.used.add(name);
    if (this.exported.has(name) !== isExported) this.environment = null;
    if (isExported) this.exported.add(name);
    else this.exported.delete(name);
  }

  /** As a program that it starts would find it. */
  exportedValue(name: string): string | undefined {
    const value = this.own(name)?.[0];
    return this.exported.has(name) ? value : undefined;
  }

  unset(name: string): void {
    this.restore(name, []);
    this.exported.delete(name);
  }

  variables(which: 'exported' | 'local'): Environment {
    if (which === 'local') return this.listed(which);
    this.environment ??= this.listed(which);
    return this.environment;
  }

  private listed(which: 'exported' | 'local'): Environment {
    // Counted, but never refused here, as it is also asked for once a script has ended.
    this.session.handled += this.values.size * CHARACTERS_A_VARIABLE;
    const wanted = [...this.values].filter(
      ([name]) => this.exported.has(name) === (which === 'exported') && !name.includes(' '),
    );
    return Object.fromEntries(wanted.flatMap(([name, [value]]) => (value === undefined ? [] : [[name, value]])));
  }
}
