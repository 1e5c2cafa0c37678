import { baseName } from '../../base/paths';
import { readFlags, type Word } from '../command/flags';
import { OPTIONS_OF } from '../command/option-table';
import type { Call } from './actions';
import { isOpenEnded } from './arrays';
import {
  guessed,
  inputOf,
  isUnknownOutput,
  letInputDrain,
  lineOf,
  print,
  takeInput,
  UNKNOWN_OUTPUT,
  USUAL,
  wordsAt,
  type Frame,
  type Status,
} from './frame';
import { unknownRemark } from './gaps';
import { isPython } from './housekeeping';
import { isShell } from './languages';
import { textAt, nameToAsk, writeFile } from './paths';
import { hasUnknowns, showUnknowns, unknownsIn } from './scope';
import { hostOfEachTask } from './tools/host';
import { STARTS_RANKS } from './weigh';

export function callOf(words: readonly Word[], frame: Frame, turn: number): Call {
  const { scope, span, via, timeout, user } = frame;
  return {
    line: lineOf(frame),
    turn,
    span,
    words,
    environment: scope.variables('exported'),
    files: scope.files,
    via,
    ...(timeout !== undefined && { timeout }),
    ...(user !== undefined && { user }),
  };
}

function emit(kind: 'run' | 'program', words: readonly Word[], frame: Frame, printed = UNKNOWN_OUTPUT): Status {
  const { reading, span } = frame;
  const name = baseName(words[0]?.text ?? '');
  frame.actions.push({ kind, ...callOf(words, frame, reading.nextTurn(lineOf(frame))) });
  if (kind === 'program' || name === 'srun') reading.started[kind]++;
  const [placeholder] = words.flatMap(({ text }) => /‹[^›]*›/.exec(text) ?? []);
  if (
    placeholder !== undefined &&
    frame.source.text.slice(span.start, span.end).includes(`<${placeholder.charAt(1)}`)
  ) {
    const message = `<${placeholder.slice(1, -1)}> is read as a placeholder. The shell would not run this line as it stands.`;
    reading.gaps.add(span, { expression: null, message, placesNothing: true });
  }
  const input = inputOf(frame);
  const passesInputOn =
    /^(srun|mpirun|mpiexec)$/.test(name) && !words.some(({ text }) => /^--?(i|input|stdin)\b/.test(text));
  if (input && passesInputOn) input.sharedWith = { name, span };
  letInputDrain(frame);
  print(printed, frame);
  return USUAL;
}

const HOLDS_OPTIONS = /arg|opt|flag|param|extra|bind|srun|slurm|resource|gres|mpi_?type/i;
const HOLDS_PROGRAM = /exe|bin|app|prog|cmd|command|python|script|singularity|launch|^\$[@\d]/i;
const ELLIPSIS = /^(\.\.\.|…|\[.*\]|‹.*(option|flag).*›)$/i;

/** Takes out each unknown word that stands among srun's options, so that the options after it still count. */
function withoutUnknownOptions(args: readonly Word[], frame: Frame): readonly Word[] {
  const [first, ...rest] = readFlags('srun', args, OPTIONS_OF.srun, true).operands;
  if (!first || rest.length === 0 || !(isOpenEnded(first.text) || ELLIPSIS.test(first.text))) return args;
  frame.scope.spend(0, args.length);
  const [unknown] = unknownsIn(first.text);
  const after = readFlags('srun', rest, OPTIONS_OF.srun, true);
  const mayBeOptions = after.problems.length === 0 && after.operands.length > 0;
  const isProgram = HOLDS_PROGRAM.test(unknown ?? '');
  const isBeforeOptions = !isProgram && after.flags.some(({ spec }) => spec.target);
  const { gaps } = frame.reading;
  if (mayBeOptions && (unknown === undefined || isBeforeOptions || HOLDS_OPTIONS.test(unknown))) {
    const message = `${first.text} is read as a placeholder, and the step is shown without it.`;
    gaps.add(
      first.span,
      unknown ? unknownRemark(unknown, 'the step is shown without it') : { expression: null, message },
    );
    return withoutUnknownOptions(args.toSpliced(args.indexOf(first), 1), frame);
  }
  if (mayBeOptions && !isProgram && unknown !== undefined)
    gaps.add(first.span, unknownRemark(unknown, 'it is taken to be the program, with no options of srun in it'));
  return args;
}

/** A script that comes on standard input is handed on as a file. */
function withInputAsFile(words: readonly Word[], frame: Frame): readonly Word[] {
  const text = inputOf(frame)?.rest;
  if (!text || isUnknownOutput(text)) return words;
  writeFile('/dev/stdin', takeInput(frame), frame);
  return [...words, ...wordsAt(['/dev/stdin'], frame)];
}

function withShellsInput(words: readonly Word[], frame: Frame): readonly Word[] {
  const last = words.findLast(({ text }) => !/^-[elx]+$/.test(text))?.text ?? '';
  return isShell(baseName(last)) ? withInputAsFile(words, frame) : words;
}

function srun(program: Word, written: readonly Word[], frame: Frame): Status {
  const mayHoldUnknown = written.some(({ text }) => hasUnknowns(text) || ELLIPSIS.test(text));
  const words = [program, ...(mayHoldUnknown ? withoutUnknownOptions(written, frame) : written)];
  const listsHosts = frame.output && /^(\S*\/)?hostname( -s)?$/.test(written.map(({ text }) => text).join(' '));
  return emit(
    'run',
    withShellsInput(words, frame),
    frame,
    (listsHosts && hostOfEachTask(frame.scope)) || UNKNOWN_OUTPUT,
  );
}

/** A batch script, as against a line at a prompt. */
const isInScript = ({ reading: { script }, via }: Frame): boolean =>
  script.interpreter !== null || via.length > 0 || script.source.text.includes('#SBATCH');

function sbatch(words: readonly Word[], frame: Frame): Status {
  const { reading, span } = frame;
  const { operands, flags } = readFlags('sbatch', words.slice(1), OPTIONS_OF.sbatch, true);
  const path = operands[0]?.text;
  if (path === undefined) {
    const isWrapped = flags.some(({ spec }) => spec.name === 'wrap');
    return emit('run', isWrapped ? words : withInputAsFile(words, frame), frame);
  }
  const text = textAt(path, frame);
  const isItself =
    unknownsIn(path).includes('$0') ||
    (text !== undefined && reading.scripts.of(text).source.text === reading.script.source.text);
  if (!isInScript(frame) || (text !== undefined && !isUnknownOutput(text) && !isItself))
    return emit('run', words, frame);
  const file = text === undefined ? nameToAsk(path, frame) : null;
  const message = isItself
    ? 'The script submits itself again here. Only this run of it is shown.'
    : `${file ?? showUnknowns(path)} is not at hand, so the job that this submits is not shown.`;
  reading.gaps.add(span, { expression: null, message, ...(file !== null && { file }) });
  reading.last = { kind: 'program', ...callOf(words.slice(0, 1), frame, 0) };
  print(UNKNOWN_OUTPUT, frame);
  return USUAL;
}

export function startSlurmCommand(program: Word, args: readonly Word[], frame: Frame): Status {
  const words = [program, ...args];
  if (program.text === 'srun') return srun(program, args, frame);
  if (program.text === 'sbatch') return sbatch(words, frame);
  const texts = words.map(({ text }) => text);
  const isOrder =
    /^(salloc|scancel|scontrol ((create|delete) res\w*|update|u?hold|release|requeue\w*|suspend|resume)\b)/i.test(
      texts.join(' '),
    );
  // What a script asks the controller goes to its log or its variables, and changes nothing.
  const isSeen = isOrder ? program.text === 'salloc' || !texts.some(hasUnknowns) : !isInScript(frame);
  if (!frame.isSubstituted && (isSeen || !isInScript(frame))) return emit('run', words, frame);
  print(UNKNOWN_OUTPUT, frame);
  return USUAL;
}

/** ASE and its kin start a code by the command in a variable such as ASE_VASP_COMMAND. */
const launchVariables = ({ scope }: Frame): string[] =>
  Object.entries(scope.variables('exported')).flatMap(([name, value]) =>
    name.endsWith('_COMMAND') && STARTS_RANKS.test(value) ? [name] : [],
  );

export function startProgram(words: readonly Word[], frame: Frame): Status {
  const { gaps } = frame.reading;
  const [name = '', ...args] = words.map(({ text }) => text);
  const [unknown] = isOpenEnded(name) ? unknownsIn(name) : [];
  // `if $USE_GPU` tests a variable that holds true or false.
  const isSwitch = unknown !== undefined && frame.isTested && args.length === 0 && !HOLDS_PROGRAM.test(unknown);
  if (isSwitch) return guessed(true, unknown);
  if (unknown !== undefined && /run|launch|mpi|cmd|command|^\$[(@]/i.test(unknown) && !frame.isSubstituted)
    gaps.add(frame.span, unknownRemark(unknown, 'it is shown as one program, with no steps of its own'));
  const isBefore = (word: string, place: number): boolean =>
    /(^|[\s;])srun\s/.test(word) || (word === 'srun' && !args[place - 1]?.startsWith('--'));
  if (args.some(isBefore) && !/singularity|apptainer|numactl|taskset/.test(name))
    gaps.add(words[0]?.span ?? frame.span, {
      expression: null,
      message: `${showUnknowns(name)} starts steps of its own, which are not shown.`,
    });
  const [variable] = isPython(baseName(name)) ? launchVariables(frame) : [];
  if (variable !== undefined)
    gaps.add(frame.span, {
      expression: null,
      message: `What ${baseName(name)} starts through ${variable} is not shown.`,
    });
  // A program that is run for what it prints looks something up.
  if (!frame.isSubstituted || STARTS_RANKS.test(name)) return emit('program', withShellsInput(words, frame), frame);
  print(UNKNOWN_OUTPUT, frame);
  return USUAL;
}
