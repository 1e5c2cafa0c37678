import type { Span } from '../../model/diagnostic';
import type { Action, Gap, Program } from './actions';
import { bearingOf } from './bearing';
import { Choices, type Choice } from './choices';
import { Jump, SUCCESS, toExit, wordsAt, type Frame, type Status } from './frame';
import type { OtherProgram } from './gaps';
import { isOtherLanguage } from './languages';
import { ParsedScripts, type Parsed } from './parsed-scripts';
import { Reader, type Watcher } from './reader';
import { TooLarge, Undecidable, unknownsIn, type Scope } from './scope';
import type { Extent } from './source';
import { STARTS_RANKS } from './weigh';

export type { Watcher };

export interface Interpretation {
  readonly actions: readonly Action[];
  readonly gaps: readonly Gap[];
  /** A limit, and nothing runs then; or a syntax error, and `actions` are those that come before it. */
  readonly error: Gap | null;
  readonly others: readonly OtherProgram[];
  /** Files that are worth reading if they lie beside the script, though nothing need be said if they do not. */
  readonly soughtFiles: readonly string[];
  /** The last command that it came to, even if that is housekeeping, as in `./select_gpu nvidia-smi`. */
  readonly last: Program | null;
}

const NOTHING: Interpretation = { actions: [], gaps: [], error: null, others: [], soughtFiles: [], last: null };

type Body = (frame: Frame) => Status;

function walk(reader: Reader, scope: Scope, body: Body): Action[] {
  const { source, translation } = reader.script;
  const stopsAtFailure = /^#!\S+ +-[a-z]*e/.test(source.text);
  const frame: Frame = {
    reading: reader,
    scope,
    state: { functions: new Map(), jobs: [], stopsAtFailure, exitTrap: null, inputs: new Map() },
    source: translation ?? source,
    placing: translation && (({ pos }: Extent) => source.spanOfLine(translation.lineOf(pos))),
    span: { start: 0, end: 0 },
    actions: [],
    inputs: new Map(),
    output: null,
    shadowed: null,
    via: [],
    timeout: undefined,
    user: undefined,
    isTested: false,
    isInTest: false,
    isSubstituted: false,
    isBackground: false,
    isUnwatched: false,
    loop: undefined,
  };
  toExit(frame, body);
  return frame.actions;
}

/** Trying the other ways may take this many visits, and this share of the limit of work. */
const MOST_VISITS_TRIED = 100_000;
const MOST_WORK_TRIED = 0.2;

/** Reads a script, and then again along each way that it did not take, to see which guesses bear on placement. */
function read(reader: Reader, scope: Scope, body: Body): Interpretation {
  const { script, scripts, gaps, choices } = reader;
  const untouched = scope.replica();
  const actions = walk(reader, scope, body);
  const isInDoubt = choices.list().length + gaps.wantingFiles.size > 0;
  const bearing = isInDoubt ? bearingOf(actions) : '';
  let tries = Math.min(MOST_VISITS_TRIED / reader.visits, MOST_WORK_TRIED / scope.spent);
  const differs = ({ key }: Choice, way: number): boolean => {
    if (--tries < 0) return true;
    try {
      return (
        bearingOf(walk(new Reader(script, scripts, new Choices({ key, way })), untouched.replica(), body)) !== bearing
      );
    } catch (error) {
      if (error instanceof TooLarge) return true;
      throw error;
    }
  };
  // A script that comes to nothing for want of an argument says so, whatever the other way holds.
  const lacksArgument = ({ gap }: Choice): boolean =>
    actions.length === 0 && script.source.text !== '' && /^\$[\d@#]/.test(gap.expression ?? '');
  for (const choice of choices.list())
    if (choice.others.some((way) => lacksArgument(choice) || differs(choice, way))) gaps.keep(choice.gap);
  const unknowns = new Set(unknownsIn(bearing));
  for (const [expression, file] of gaps.wantingFiles) if (unknowns.has(expression)) gaps.soughtFiles.add(file);
  return {
    actions,
    gaps: gaps.list(),
    others: [...gaps.others.values()],
    error: null,
    last: reader.last,
    soughtFiles: [...gaps.soughtFiles],
  };
}

function withinLimits(reader: Reader, work: () => Interpretation): Interpretation {
  const failure = (message: string): Interpretation => {
    const span = reader.current;
    const error = { line: reader.script.source.lineOf(span.start), span, expression: null, message };
    return { ...NOTHING, error };
  };
  try {
    return work();
  } catch (error) {
    if (error instanceof TooLarge) return failure(`This comes to ${error.message}, which is over Stepscope’s limit.`);
    if (error instanceof RangeError) return failure('This is nested too deeply to read.');
    if (error instanceof Undecidable) return NOTHING;
    throw error;
  }
}

/** A script in Python or the like is one program. */
function runOtherLanguage(name: string, frame: Frame): Status {
  const { source, reading } = frame;
  const span = source.spanOfLine(source.lineOf(source.text.indexOf('#!')));
  const found = STARTS_RANKS.exec(source.text.replace(/^\s*?#.*/gm, (comment) => comment.replace(/./g, ' ')));
  const message = `This script is for ${name}, so only its #SBATCH lines are read. What it starts with ${found?.[0]} is not shown.`;
  if (found) reading.gaps.add(source.spanOfLine(source.lineOf(found.index)), { expression: null, message });
  return reading.start([{ text: name, span }], { ...frame, span });
}

/** Says why a script starts nothing, where it gives up first. */
function noteEarlyExit({ choices, started, gaps, current }: Reader): void {
  if (started.run + started.program > 0 || !choices.lastKnown?.givesUp()) return;
  const { text, holds } = choices.lastKnown;
  const message = `The script exits here before it starts anything, as ${text} is ${holds}.`;
  gaps.add(current, { expression: text, asks: 'condition', message });
}

function syntaxError({ source, translation, problem }: Parsed): Gap | null {
  if (!problem) return null;
  const { length } = source.text;
  const span: Span = translation
    ? source.spanOfLine(translation.lineOf(problem.pos))
    : { start: Math.max(0, Math.min(problem.pos, length - 1)), end: Math.min(problem.pos + 1, length) };
  const message = translation
    ? 'Stepscope reads only simple csh. The #SBATCH lines stand, and so do the commands before this one.'
    : `The shell could not read this: ${problem.message}.`;
  return { line: source.lineOf(span.start), span, expression: null, message };
}

/** Works out what a script would ask of Slurm. It reads the text and runs nothing. */
export function interpret(written: string, scope: Scope, watch?: Watcher): Interpretation {
  const scripts = new ParsedScripts();
  const script = scripts.of(written);
  const reader = new Reader(script, scripts, new Choices(), watch);
  let reachesEnd = false;
  const body: Body = (frame) => {
    if (isOtherLanguage(script.interpreter ?? '')) return runOtherLanguage(script.interpreter ?? '', frame);
    try {
      frame.reading.run(script.script, frame);
    } catch (error) {
      if (error instanceof Jump && frame.reading === reader) noteEarlyExit(reader);
      throw error;
    }
    reachesEnd ||= frame.reading === reader;
    return SUCCESS;
  };
  const result = withinLimits(reader, () => read(reader, scope, body));
  const problem = reachesEnd ? syntaxError(script) : null;
  if (result.error || !problem) return result;
  return script.translation ? { ...result, gaps: [...result.gaps, problem] } : { ...result, error: problem };
}

/** What a program with these arguments does, as Slurm starts it for a task. Its actions and gaps are all on line 1. */
export function interpretCommand(words: readonly string[], scope: Scope, scripts: ParsedScripts): Interpretation {
  const reader = new Reader(scripts.of(''), scripts, new Choices());
  return withinLimits(reader, () => read(reader, scope, (frame) => frame.reading.start(wordsAt(words, frame), frame)));
}
