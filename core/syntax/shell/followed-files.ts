import { baseName } from '../../base/paths';
import { setArguments } from './builtins';
import { isUnknownOutput, takeInput, inOwnProcess, until, USUAL, type Frame, type Status } from './frame';
import { interpreterOf, isShell } from './languages';
import { knownTail, nameToAsk, scriptAt } from './paths';
import { leadingOptions, optionIn } from './prefixes';
import { isOpenEnded } from './arrays';
import { showUnknowns, unknownsIn } from './scope';
import { unknownRemark } from './gaps';

/** Files that set up software, and leave placement alone. */
const SETS_UP_SOFTWARE = new RegExp(
  [
    /^\/(etc|usr|cvmfs)\/|^\/(.*\/)?(opt|sw|soft|software|apps?|appl|install\w*)\//,
    /(^|\/)\.?(\w*shrc|bash_\w+|z?profile|login)(\.local)?$/,
    /(^|\/)(de)?activate[^/]*$/,
    /conda|mamba|lmod|spack|modules?\b|\/profile\.d\/|\/init\/\w+$|\.cargo\/env|nvm\.sh/,
    /vars(\.c?sh)?$|GMXRC|thisroot|geant4|RunFunctions|CleanFunctions/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);

const LOOKS_LIKE_WRAPPER =
  /\.(ba)?sh$|wrap|bind|affinity|launcher|(select|set|map|assign)[-_]?(gpu|cuda|device)|gpu[-_]?(map|select)/i;

/** Asks for a file. `outcome` says what is shown without it; with none, the file is only looked for. */
function askFor(path: string, outcome: string | null, frame: Frame): void {
  const file = nameToAsk(path, frame);
  const { gaps } = frame.reading;
  const tail = knownTail(path, frame);
  if (tail !== null) gaps.soughtFiles.add(tail);
  if (outcome === null) return;
  const message = `${file === null || path.startsWith('/') ? showUnknowns(path) : file} is not at hand, so ${outcome}.`;
  const [expression = null] = unknownsIn(baseName(path));
  gaps.add(frame.span, file === null ? { expression, message } : { expression, message, file });
}

export function source([path = '', ...args]: readonly string[], frame: Frame): Status {
  const { scope, reading } = frame;
  const text = scriptAt(path, frame);
  if (text === undefined) {
    const isSetUp = SETS_UP_SOFTWARE.test(showUnknowns(path)) || isOpenEnded(path);
    askFor(path, isSetUp ? null : 'it is taken to set nothing that bears on placement', frame);
  }
  if (text === undefined || isUnknownOutput(text)) return USUAL;
  const restores = [...(args.length > 0 ? ['@'] : []), 'BASH_SOURCE'].map((name) => scope.keep(name));
  if (args.length > 0) setArguments(args, scope);
  scope.restore('BASH_SOURCE', [path]);
  const status = until(['return'], () => reading.follow(text, frame));
  for (const restore of restores) restore();
  return status;
}

interface NewShell {
  readonly text: string;
  /** How it is named among the wrappers. */
  readonly label: string;
  /** From `$0` on. */
  readonly args: readonly string[];
  readonly stopsAtFailure?: boolean;
}

export function inNewShell({ text, label, args, stopsAtFailure = false }: NewShell, frame: Frame): Status {
  const scope = frame.scope.child();
  const [name = 'bash', ...rest] = args;
  for (const variable of ['0', 'BASH_SOURCE']) scope.restore(variable, [name]);
  setArguments(rest, scope);
  const state = { functions: new Map(), jobs: [], stopsAtFailure, exitTrap: null, inputs: frame.state.inputs };
  const via = [...frame.via, showUnknowns(label)];
  const inner = { ...frame, scope, state, via, shadowed: null, isTested: false, loop: undefined };
  const status = inOwnProcess(inner, frame, () => frame.reading.follow(text, inner));
  return status.basis === 'known' && status.code === 0 ? USUAL : status;
}

const UNREAD = 'it is shown as one program, without any steps or binding of its own';

/** `bash -c TEXT`, `bash FILE` or `bash` with a here-document. Null where the text is not at hand. */
export function startShell(name: string, args: readonly string[], frame: Frame): Status | null {
  const options = leadingOptions(args, /^(-[oO]|--rcfile|--init-file)$/);
  const [first, ...rest] = options.rest;
  const stopsAtFailure = optionIn(options, '-e') !== undefined;
  if (optionIn(options, '-c') !== undefined) {
    const [unknown] = isOpenEnded(first?.trim() ?? '') ? unknownsIn(first ?? '') : [];
    if (unknown !== undefined) frame.reading.gaps.add(frame.span, unknownRemark(unknown, UNREAD));
    return inNewShell({ text: first ?? '', label: `${name} -c`, args: rest, stopsAtFailure }, frame);
  }
  const readsInput = first === undefined || optionIn(options, '-s') !== undefined;
  const text = readsInput ? takeInput(frame) : scriptAt(first, frame);
  if (text === undefined) askFor(first ?? '', UNREAD, frame);
  if (text === undefined || isUnknownOutput(text)) return null;
  const label = readsInput || first === '/dev/stdin' ? name : first;
  return inNewShell({ text, label, args: readsInput ? [name, ...options.rest] : options.rest, stopsAtFailure }, frame);
}

/** A program that is itself a shell script. Null for any other, and where its text is not at hand. */
export function startScript(path: string, args: readonly string[], frame: Frame): Status | null {
  const text = scriptAt(path, frame);
  const name = baseName(path);
  const isWrapper =
    LOOKS_LIKE_WRAPPER.test(showUnknowns(name)) && (name.endsWith('sh') || (path.includes('/') && args.length > 0));
  const mayBeScript = path.includes('/') && !/\.(py|exe?|x|out|bin|R|jl|pl)$/.test(name);
  if (text === undefined && (isWrapper || mayBeScript)) askFor(path, isWrapper ? UNREAD : null, frame);
  if (text === undefined || isUnknownOutput(text)) return null;
  const interpreter = interpreterOf(text);
  const isFollowed = interpreter === null ? (isWrapper || mayBeScript) && !text.includes('\0') : isShell(interpreter);
  return isFollowed ? inNewShell({ text, label: path, args: [path, ...args] }, frame) : null;
}
