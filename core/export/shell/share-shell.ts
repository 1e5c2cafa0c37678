import { sameData } from '../../base/data';
import { at, groupBy } from '../../base/lists';
import { callsIn, type Action } from '../../syntax/shell/actions';
import { hasUnknowns, type GivenValues } from '../../syntax/shell/scope';
import type { Shell } from '../../syntax/shell/typed-line';
import { isRead, shareVariables, type Surroundings } from '../options';
import { shareHeading } from './directives';
import { layOut } from './layout';
import { outcomeOf, type Observation, type Start } from './observe';
import { withOwnProcesses, type ActionSharer } from './share-actions';
import { slice } from './slice';
import { jobWord, unroll, type SharedRun } from './unroll';
import { referencesIn, type Vocabulary } from './vocabulary';

/** What the texts of one plan have in common. */
export interface Commons {
  readonly around: Surroundings;
  readonly actions: ActionSharer;
  readonly vocabulary: Vocabulary;
  /** The variables and arguments that some text takes from the shell that starts it. */
  readonly passed: ReadonlySet<string>;
  /** Writes every text out command by command, so that none depends on another's variables. */
  readonly unrolls: boolean;
}

/** A line at a prompt, a batch script, or the value of --wrap. */
export type TextKind = 'typed' | 'script' | 'wrap';

/** Slurm sets these for a job, in the shared plan as in the original. */
const SET_BY_SLURM = /^SLURMD?_/;

export const isWantedIn = (names: ReadonlySet<string>, name: string): boolean =>
  names.has(name) || (/^\d+$/.test(name) && (names.has('@') || names.has('*')));

/** The given values that a shared text asks for. */
export function shareGiven(given: GivenValues, text: string, vocabulary: Vocabulary): GivenValues {
  const names = referencesIn(text);
  const isAsked = (expression: string): boolean =>
    /^\$(\w+|@)$/.test(expression)
      ? names.has(expression.slice(1))
      : /^(\$\(|`)/.test(expression) && text.includes(expression);
  return Object.fromEntries(
    Object.entries(given).filter(([expression, value]) => isAsked(expression) && vocabulary.coversValue(value)),
  );
}

/** All of some actions that Slurm or the clock would notice. */
function gist(actions: readonly Action[], around: Surroundings): unknown[] {
  return actions.map((action) => {
    if (action.kind === 'fork') return gist(action.actions, around);
    if (action.kind !== 'run' && action.kind !== 'program') return { ...action, line: 0 };
    const { line, turn, timeout, user } = action;
    const words = action.words.map(({ text }) => (hasUnknowns(text) ? null : text));
    // Only a new job's script sees other variables than those that Slurm reads.
    const variables = Object.entries(shareVariables(action.environment, around)).filter(
      ([name]) => isRead(name) || /^(sbatch|salloc)$/.test(words[0] ?? ''),
    );
    return { line, turn, timeout, user, words, variables };
  });
}

class ShellSharer {
  private readonly lines: readonly string[];
  private readonly heading: readonly string[];
  private readonly runs: readonly SharedRun[];

  constructor(
    private readonly observation: Observation,
    private readonly kind: TextKind,
    private readonly commons: Commons,
  ) {
    this.lines = observation.source.text.split('\n');
    this.heading = kind === 'script' ? shareHeading(observation.source, commons.around) : [];
    this.runs = observation.outcomes.map(({ start, actions, after }) => ({
      job: jobWord(start.shell.environment),
      before: this.shell(start.shell),
      actions: commons.actions.share(actions, observation.source.text, start.place, commons.around),
      after: kind === 'typed' ? this.shell(after) : null,
    }));
  }

  private shell({ environment, locals }: Shell): Shell {
    const { around } = this.commons;
    return { environment: shareVariables(environment, around), locals: shareVariables(locals, around) };
  }

  /** How the shared plan would start a text, once the variables that it reads are passed to it. */
  private sharedStart(start: Start, text: string): Start {
    const { shell, given, scriptArguments } = start;
    const { vocabulary, passed } = this.commons;
    const names = new Set([...passed, ...referencesIn(text)]);
    const isWanted = (name: string, value: string): boolean => isWantedIn(names, name) && vocabulary.coversValue(value);
    const around = { ...this.commons.around, isWanted };
    const slurms = Object.entries(shell.environment).filter(([name]) => SET_BY_SLURM.test(name) && !isRead(name));
    const kept = scriptArguments.map((value, place) => (isWanted(String(place + 1), value) ? value : '_'));
    return {
      ...start,
      around: { ...start.around, files: {} },
      shell: {
        environment: { ...Object.fromEntries(slurms), ...shareVariables(shell.environment, around) },
        locals: shareVariables(shell.locals, around),
      },
      given: shareGiven(given, text, vocabulary),
      scriptArguments: kept.slice(0, kept.findLastIndex((value) => value !== '_') + 1),
    };
  }

  private doesTheSame(text: string): boolean {
    const { around } = this.commons;
    return this.observation.outcomes.every(({ start }, place) => {
      const expected = at(this.runs, place);
      const { actions, error, gaps, after } = outcomeOf(text, this.sharedStart(start, text));
      // A typed line with a gap is refused whole.
      if (error || (this.kind === 'typed' && gaps.some(({ placesNothing }) => !placesNothing))) return false;
      if (expected.after && !sameData(this.shell(after), expected.after)) return false;
      return sameData(gist(withOwnProcesses(actions), around), gist(expected.actions, around));
    });
  }

  /** Takes in the assignments of each variable that it reads, until they call for no more. */
  private sliced(fillsIn: boolean): string {
    const { observation } = this;
    const { vocabulary, passed } = this.commons;
    const after = this.runs.flatMap(({ actions }) => callsIn(actions));
    const pairs = observation.outcomes
      .flatMap(({ actions }) => callsIn(actions))
      .map((before, place) => ({
        offset: before.span.start,
        before: before.words,
        after: at(after, place).words,
        user: at(after, place).user,
      }));
    const sites = groupBy(pairs, ({ offset }) => offset);
    const wanted = new Set(passed);
    for (;;) {
      const pieces = slice({ observation, vocabulary, wanted, fillsIn, sharedAt: (offset) => sites.get(offset) ?? [] });
      const more = [...referencesIn(pieces.map(({ text }) => text).join('\n'))].filter((name) => !wanted.has(name));
      if (more.length === 0) return layOut(this.heading, pieces, this.lines);
      for (const name of more) wanted.add(name);
    }
  }

  private get firstFreeLine(): number {
    return this.heading.findLastIndex((line) => line !== '') + 2;
  }

  /** The nearest to the text as it was written that is seen to do the same. */
  private commands(): string {
    for (const fillsIn of this.commons.unrolls ? [] : [false, true]) {
      const text = this.sliced(fillsIn);
      if (this.doesTheSame(text)) return text;
    }
    return layOut(this.heading, unroll(this.runs, this.firstFreeLine), this.lines);
  }

  /** Where the shell cannot read on, a stray keyword makes it stop there too. */
  text(): string {
    const { outcomes } = this.observation;
    const [error] = outcomes.flatMap((outcome) => outcome.error ?? []);
    if (!error || !outcomes.every((outcome) => outcome.error)) return this.commands();
    const before = outcomes.some(({ actions }) => actions.length > 0) ? this.commands().split('\n') : this.heading;
    const line = Math.max(error.line, before.findLastIndex((text) => text !== '') + 2);
    return layOut(before, [{ text: 'done', line }], this.lines);
  }
}

/** Shell text that asks the same of Slurm from the same lines, and holds nothing else. */
export const shareShell = (observation: Observation, kind: TextKind, commons: Commons): string =>
  new ShellSharer(observation, kind, commons).text();
