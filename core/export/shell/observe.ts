import type { SyntaxNode } from 'unbash';
import { cached } from '../../base/lists';
import type { Word } from '../../syntax/command/flags';
import type { Action, Gap } from '../../syntax/shell/actions';
import { setArguments } from '../../syntax/shell/builtins';
import { LAUNCHERS } from '../../syntax/shell/gaps';
import { interpret, type Watcher } from '../../syntax/shell/interpret';
import { Scope, type GivenValues } from '../../syntax/shell/scope';
import { Source } from '../../syntax/shell/source';
import type { Shell } from '../../syntax/shell/typed-line';

/** How a script or a typed line is started. */
export interface Start {
  readonly shell: Shell;
  readonly given: GivenValues;
  readonly scriptArguments: readonly string[];
}

export interface Outcome {
  readonly start: Start;
  readonly actions: readonly Action[];
  readonly gaps: readonly Gap[];
  readonly error: Gap | null;
  /** The variables that it leaves. */
  readonly after: Shell;
}

export function outcomeOf(text: string, start: Start, watch?: Watcher): Outcome {
  const scope = Scope.of(start.shell.environment, start.given, start.shell.locals);
  if (start.scriptArguments.length > 0) setArguments(start.scriptArguments, scope);
  const { actions, gaps, error } = interpret(text, scope, watch);
  const after = { environment: scope.variables('exported'), locals: scope.variables('local') };
  return { start, actions, gaps, error, after };
}

/** A line that draws the same remark as one that could not be worked out. */
export interface GapLine {
  readonly gap: Gap;
  readonly text: string;
}

const keyOf = ({ type, pos }: SyntaxNode): string => `${type} ${pos}`;

/** What a script or a typed line did, over all the times that the plan runs it. */
export class Observation {
  readonly source: Source;
  readonly outcomes: readonly Outcome[];
  private readonly counts = new Map<string, number>();
  private readonly commands = new Map<string, Map<string, readonly Word[]>>();

  constructor(
    readonly text: string,
    starts: readonly Start[],
  ) {
    this.source = new Source(text);
    this.outcomes = starts.map((start) => outcomeOf(text, start, (node, words) => this.note(node, words)));
  }

  private note(node: SyntaxNode, words?: readonly Word[]): void {
    if (!words) this.counts.set(keyOf(node), this.visits(node) + 1);
    else cached(this.commands, keyOf(node), () => new Map()).set(words.map(({ text }) => text).join('\0'), words);
  }

  visits(node: SyntaxNode): number {
    return this.counts.get(keyOf(node)) ?? 0;
  }

  /** Each different list of words that a command came to. */
  wordsOf(node: SyntaxNode): (readonly Word[])[] {
    return [...(this.commands.get(keyOf(node))?.values() ?? [])];
  }

  /** By where each starts. */
  gapLines(): Map<number, GapLine> {
    const gaps = this.outcomes.flatMap((outcome) => outcome.gaps).filter(({ placesNothing }) => !placesNothing);
    return new Map(
      gaps.map((gap) => {
        const program = this.source.text.slice(gap.span.start, gap.span.end).replace(/^.*\//, '');
        const launcher = LAUNCHERS.includes(program) ? program : './program srun';
        return [gap.span.start, { gap, text: gap.expression === null ? launcher : '[ "$UNKNOWN" ] && srun' }];
      }),
    );
  }
}
