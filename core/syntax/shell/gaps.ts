import type { Span } from '../../model/diagnostic';
import { isInputVariable } from '../command/input-variables';
import type { Gap } from './actions';
import { showUnknowns, type Scope } from './scope';
import type { Extent, Source } from './source';

/** A program that a script runs and that Stepscope knows nothing of. */
export interface OtherProgram {
  readonly name: string;
  readonly line: number;
  readonly span: Span;
}

const MOST_GAPS = 500;
const TIMED = ['srun', 'sleep', 'wait', 'sbatch', 'salloc'];
export const LAUNCHERS = ['mpirun', 'mpiexec', 'mpiexec.hydra', 'ibrun'];
const TALKERS = ['echo', 'printf', 'which', 'type', 'hash', 'alias', 'trap', 'grep', 'pkill', 'man'];

/** A program that would start steps in ways that the script does not show. */
const startsSteps = (name: string, args: readonly string[]): boolean =>
  LAUNCHERS.includes(name) || (!TALKERS.includes(name) && args.some((word) => /(^|[\s;])srun(\s|$)/.test(word)));

/** Gathers what only running a script could tell, where it would change the picture. */
export class Gaps {
  private readonly found = new Map<string, Gap>();
  /** By their offsets. */
  readonly others = new Map<number, OtherProgram>();

  constructor(private readonly source: Source) {}

  list(): Gap[] {
    const all = [...this.found.values()];
    const next = all[MOST_GAPS];
    const message = `From here on, ${all.length - MOST_GAPS} more lines are known only when the script runs.`;
    return next ? [...all.slice(0, MOST_GAPS), { ...next, expression: null, message }] : all;
  }

  /** A statement that rests on `expression`. It is worth a word if it could start a step or take time. */
  leftOut(statement: Extent, expression: string, scope: Scope, isFunction: (name: string) => boolean): void {
    const matters = (word: string): boolean =>
      TIMED.includes(word) || isFunction(word) || /^\S*srun\b/.test(scope.read(word));
    if (
      this.source
        .textOf(statement)
        .match(/[\w-]+/g)
        ?.some(matters)
    )
      this.add(statement, expression, 'this is left out');
  }

  unknownVariable(statement: Extent, name: string, expression: string): void {
    if (isInputVariable(name)) this.add(statement, expression, `what follows is shown without ${name}`);
    else if (name === 'OMP_NUM_THREADS')
      this.add(statement, expression, `${name} is not checked against the tasks’ CPUs`, { placesNothing: true });
  }

  otherProgram(offset: number, name: string, args: readonly string[], span: Span): void {
    const line = this.source.lineOf(offset);
    this.others.set(offset, { name, line, span });
    const message = `${showUnknowns(name)} starts steps of its own, which are not shown.`;
    if (startsSteps(name, args)) this.found.set(`${line}:`, { line, span, expression: null, message });
  }

  private add(statement: Extent, expression: string, outcome: string, more?: Pick<Gap, 'placesNothing'>): void {
    const line = this.source.lineOf(statement.pos);
    const key = `${line}:${expression}`;
    if (more && this.found.has(key)) return;
    const [firstLine = ''] = this.source.textOf(statement).split('\n', 1);
    const span = { start: statement.pos, end: statement.pos + firstLine.length };
    const message = `${expression} is known only when the script runs, so ${outcome}.`;
    this.found.set(key, { line, span, expression, message, ...more });
  }
}
