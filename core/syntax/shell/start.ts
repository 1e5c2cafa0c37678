import { baseName } from '../../base/paths';
import type { Word } from '../command/flags';
import { isSlurmCommand, sleepTime } from './actions';
import { isOpenEnded } from './arrays';
import { BUILTINS } from './builtins';
import { callOf, startProgram, startSlurmCommand } from './calls';
import { isLikelyUnset } from './conditions';
import { source, startScript, startShell } from './followed-files';
import { guessed, Jump, print, SUCCESS, UNKNOWN_OUTPUT, USUAL, wordsAt, type Frame, type Status } from './frame';
import { unknownRemark } from './gaps';
import { commandName, isHousekeeping, isPython } from './housekeeping';
import { isShell } from './languages';
import { changeFolder } from './paths';
import { parallel, semaphore, xargs } from './pools';
import { leadingOptions, optionIn, readPrefix, type Prefixed } from './prefixes';
import { unknownsIn } from './scope';
import { runTool } from './tools/run-tool';
import { STARTS_RANKS } from './weigh';
import { splitWords } from './words';

const textsOf = (words: readonly Word[]): string[] => words.map(({ text }) => text);

const lastOf = (words: readonly Word[], count: number): readonly Word[] => words.slice(words.length - count);

/** The command that a line comes to, past `env`, `time` and their kin. */
export function pastPrefixes(words: readonly Word[]): readonly Word[] {
  const [first, ...rest] = words;
  if (!first) return [];
  const name = commandName(first.text);
  const prefixed = readPrefix(name, textsOf(rest));
  const inner = prefixed ? lastOf(rest, prefixed.rest.length) : [];
  const start = inner.findIndex(({ text }) => !/^\w+=/.test(text));
  const isLookUp = name === 'command' && prefixed?.options.length;
  return start < 0 || isLookUp ? [{ ...first, text: name }, ...rest] : pastPrefixes(inner.slice(start));
}

function env({ options }: Prefixed, written: readonly Word[], outer: Frame): Status {
  const frame = { ...outer, scope: outer.scope.child(), via: [...outer.via, 'env'] };
  const { scope } = frame;
  let words = written;
  for (const [option, value] of words[0]?.text === '-' ? [...options, ['-i', '']] : options) {
    if (option === '-i' || option === '--ignore-environment')
      for (const name of Object.keys(scope.variables('exported'))) if (name !== 'PWD') scope.unset(name);
    if (option === '-u' || option === '--unset') scope.unset(value);
    if (option === '-C' || option === '--chdir') changeFolder(value, frame);
    if (option === '-S' || option === '--split-string')
      words = [...wordsAt(textsOf(splitWords(value)), frame), ...words];
  }
  const start = words.findIndex(({ text }) => !/^([^=/]+=|-$)/.test(text));
  for (const { text } of words.slice(0, start < 0 ? undefined : start).filter((word) => word.text !== '-')) {
    const [name = '', ...value] = text.split('=');
    scope.set(name, [value.join('=')]);
    scope.export(name);
  }
  return frame.reading.start(start < 0 ? wordsAt(['printenv'], frame) : words.slice(start), frame);
}

function startPrefixed(name: string, prefixed: Prefixed, args: readonly Word[], frame: Frame): Status {
  const { reading, state } = frame;
  const words = lastOf(args, prefixed.rest.length);
  if (name === 'env') return env(prefixed, words, frame);
  if (name === 'command' && optionIn(prefixed, '-v', '-V') !== undefined)
    return reading.start([...wordsAt(['type'], frame), ...words], frame);
  if (name === 'sudo') return reading.start(words, { ...frame, user: optionIn(prefixed, '-u', '--user') ?? 'root' });
  if (name === 'timeout') {
    const seconds = sleepTime(['sleep', ...prefixed.operands]);
    return reading.start(words, seconds ? { ...frame, timeout: Math.min(seconds, frame.timeout ?? Infinity) } : frame);
  }
  const status = reading.start(words, frame);
  if (name !== 'exec') return status;
  if (words.length === 0) {
    state.inputs = new Map([...state.inputs, ...frame.inputs]);
    return status;
  }
  state.exitTrap = null;
  throw new Jump('exit', status);
}

/** Debuggers, profilers and the like that are put before srun, and run it as it is written. */
const RUNS_SRUN = /^(map|ddt|perf-report|scan|scalasca|remora|strace|ltrace|perf|nsys|memusage|conda|uv|poetry|pixi)$/;

/** Their result is an answer, which could be either. A search is taken to find nothing. */
const ASKS = /^([efz]?grep|diff|cmp|pgrep|pidof|ping|curl|nc|ps)$/;

function ssh(args: readonly string[], frame: Frame): Status {
  const [, ...command] = leadingOptions(args, /^-[bcDEeFIiJLlmOopQRSWw]$/).rest;
  const [name = '', ...rest] = textsOf(splitWords(command.join(' ')));
  if (command.length > 0 && (/[;&\n]/.test(command.join(' ')) || !isHousekeeping([name, ...rest])))
    frame.reading.gaps.add(frame.span, {
      expression: null,
      message: 'What ssh starts is not a step, and is not shown.',
    });
  print(UNKNOWN_OUTPUT, frame);
  return USUAL;
}

function evaluate(text: string, frame: Frame): Status {
  const [unknown = ''] = isOpenEnded(text) ? unknownsIn(text) : [];
  // What a program prints for `eval`, as conda's hook does, sets up software. A line of a file is a command.
  const setsUp = /^(\$\(|`)/.test(unknown) && !frame.reading.gaps.wantingFiles.has(unknown);
  return setsUp ? USUAL : frame.reading.follow(text, frame);
}

/** Commands that read more shell text or start other commands. Null where that is not at hand. */
function startOthers(name: string, args: readonly string[], frame: Frame): Status | null {
  if (name === 'source' || name === '.') return source(args, frame);
  if (name === 'eval') return evaluate(args.join(' '), frame);
  if (name === 'sem') return semaphore(args, frame);
  if (name === 'tail' && args.join(' ') === '-f /dev/null')
    return frame.reading.start(wordsAt(['sleep', 'inf'], frame), frame);
  if (name === 'xargs') return xargs(args, frame);
  if (name === 'parallel' || name === 'env_parallel') return parallel(args, frame);
  if (name === 'ssh') return ssh(args, frame);
  return isShell(name) ? startShell(name, args, frame) : null;
}

/** In `$PROFILE python train.py` the variable is mostly empty, or else holds a tool that runs the rest as it is. */
function skipsUnknownPrefix([first, second]: readonly Word[], frame: Frame): boolean {
  if (!first || !second || !isOpenEnded(first.text)) return false;
  const [unknown = ''] = unknownsIn(first.text);
  const name = baseName(second.text);
  if (!isLikelyUnset(unknown) || /run|launch|mpi|exec/i.test(unknown) || !(isPython(name) || STARTS_RANKS.test(name)))
    return false;
  frame.reading.gaps.add(first.span, unknownRemark(unknown, `${name} is shown without it`));
  return true;
}

const SILENT =
  /^(:|true|false|test|\[|let|set|shift|unset|mapfile|readarray|wait|sleep|break|continue|return|exit|eval)$/;

/** What one list of arguments does. */
export function start(words: readonly Word[], frame: Frame): Status {
  const [first, ...rest] = words;
  if (!first) return SUCCESS;
  const { reading } = frame;
  const [name, args] = [commandName(first.text), textsOf(rest)];
  const prefixed = readPrefix(name, args);
  if (prefixed) return startPrefixed(name, prefixed, rest, frame);
  if (isSlurmCommand(name) && !(name === 'scontrol' && /^show host/.test(args.join(' ')) && frame.output))
    return startSlurmCommand({ ...first, text: name }, rest, frame);
  const srun = RUNS_SRUN.test(name) || isOpenEnded(name) ? args.indexOf('srun') : -1;
  if (srun >= 0) return reading.start(rest.slice(srun), frame);
  if (skipsUnknownPrefix(words, frame)) return reading.start(rest, frame);
  if (!SILENT.test(name) && !frame.isSubstituted) reading.gaps.otherProgram(name, first.span);
  const isSeen = /^(sleep|echo|printf|which)$/.test(name) || (!BUILTINS.has(name) && name !== 'eval');
  if (isSeen && !frame.isSubstituted) reading.last = { kind: 'program', ...callOf(words, frame, 0) };
  const status = BUILTINS.get(name)?.(args, frame) ?? startOthers(name, args, frame) ?? runTool(name, args, frame);
  if (status) return status;
  if (name !== 'scontrol' && !isHousekeeping([first.text, ...args]))
    return (isShell(name) ? null : startScript(first.text, args, frame)) ?? startProgram(words, frame);
  print(UNKNOWN_OUTPUT, frame);
  if (name.endsWith('-smi') && !frame.scope.host('gpus')) return guessed(false);
  return ASKS.test(name) ? guessed(!name.endsWith('grep')) : USUAL;
}
