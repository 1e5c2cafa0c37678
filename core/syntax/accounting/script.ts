import { baseName } from '../../base/paths';
import { quoted } from '../../base/spelling';
import { abbreviations } from '../abbreviations';
import { interpret } from '../shell/interpret';
import { Scope, unknownsIn } from '../shell/scope';
import { Source } from '../shell/source';
import {
  fieldOf,
  type AccountingStatement,
  type AccountingText,
  type Entity,
  type Field,
  type Line,
  type Position,
} from './statement';

const verbOf = abbreviations(`add:3 create:3=add modify:1 update:1=modify delete:3 remove:3=delete load:2`);
const entityOf = abbreviations(`accounts:1=account acct:4=account clusters:2=cluster qoss:1=qos users:1=user
  coordinators:2=other federation:1=other jobs:1=other wckeys:1=other resources:1=resource`);

const isEntity = (word: string | null): word is Entity => /^(account|cluster|qos|user)$/.test(word ?? '');

const CHANGE = /^[^#]*\bsacctmgr\s+(-\S+\s+)*(add|create|modify|update|delete|remove)\s/i;
const BARE_CHANGE = /^\s*(add|create|modify|update|delete|remove)\s+(qos|account|user|cluster)s?\s+\S/i;

export const isChange = (text: string): boolean => CHANGE.test(text) || BARE_CHANGE.test(text);

/** What sacctmgr is given, wherever it stands in a line such as `docker exec ctld sacctmgr …`, or at its own prompt. */
function argumentsOf(words: readonly string[]): string[] | null {
  const [first = '', second = ''] = words;
  if (/^(echo|printf|type|which|command|hash|man)$/.test(first)) return null;
  const place = words.findIndex(
    (word) => /^sacctmgr:?$/.test(baseName(word)) || /sacctmgr/i.test(unknownsIn(word)[0] ?? ''),
  );
  if (place >= 0) return words.slice(place + 1).filter((word) => !/^--?[a-z]/i.test(word));
  const isBare =
    first.length > 2 && verbOf(first) !== null && (entityOf(second) !== null || words.join().includes('='));
  return isBare ? words.filter((word) => !/^--?[a-z]/i.test(word)) : null;
}

/** `where` and `set` can each come first, and more than once. Until one does, the words say what is meant. */
function clausesOf(action: 'add' | 'modify' | 'delete', words: readonly string[]): [Field[], Field[]] {
  const where: Field[] = [];
  const fields: Field[] = [];
  let list = action === 'add' ? fields : where;
  for (const word of words) {
    if (!/^(where|set)$/i.test(word)) list.push(fieldOf(word));
    else if (action === 'modify') list = /^set$/i.test(word) ? fields : where;
  }
  return [where, fields];
}

/** Gives the reason where the command cannot be played, and null where it changes nothing that a job meets. */
function statementOf(words: readonly string[], position: Position): AccountingStatement | string | null {
  const [verb = '', noun = '', ...rest] = words;
  const [action, entity] = [verbOf(verb), entityOf(noun)];
  if (action === 'load') return 'sacctmgr load reads a file that is not at hand. Paste that file here.';
  if (action !== 'add' && action !== 'modify' && action !== 'delete') return null;
  if (entity === 'other') return null;
  if (entity === 'resource') return 'Licences that the database serves are not modelled.';
  if (!isEntity(entity)) return `sacctmgr can ${action} a cluster, account, user or qos, not ${quoted(noun)}.`;
  const [unknown] = rest.filter((word) => !/^(desc|org|comment)\w*=/i.test(word)).flatMap(unknownsIn);
  if (unknown !== undefined) return `${unknown} is known only when the script runs, so this command is left out.`;
  const [where, fields] = clausesOf(action, rest);
  return { action, entity, where, fields, ...position };
}

interface Command extends Position {
  readonly words: readonly string[];
}

/** Null if the shell could not read all of it. */
function commandsIn(lines: readonly Line[], scope: Scope): Command[] | null {
  const source = new Source(lines.map(({ text }) => text).join('\n'));
  const commands: Command[] = [];
  const { error } = interpret(source.text, scope, ({ pos }, called = []) => {
    const words = argumentsOf(called.map(({ text }) => text));
    const { line, span } = lines[source.lineOf(pos) - 1] ?? {};
    if (words && line && span) commands.push({ words, line, span });
  });
  return error ? null : commands;
}

function withContinuations(lines: readonly Line[]): Line[][] {
  const groups: Line[][] = [];
  for (const line of lines) {
    const open = groups.at(-1);
    if (open?.at(-1)?.text.trimEnd().endsWith('\\')) open.push(line);
    else groups.push([line]);
  }
  return groups;
}

/** The body of a here-document is what one would type at sacctmgr's own prompt, so it reads as the lines around it do. */
const withoutHereDocument = (line: Line): Line =>
  /\bsacctmgr\b/.test(line.text) ? { ...line, text: line.text.replace(/<<-?\s*['"]?\w+['"]?/, '') } : line;

/**
 * A shell script is followed through its variables, loops and functions. Each line stands alone in a transcript, and in a
 * script that changes the database only under a condition that running it would have to tell.
 */
export function readScript(written: readonly Line[]): AccountingText {
  const lines = written.map(withoutHereDocument);
  const followed = commandsIn(lines, Scope.of({}, {}));
  const scope = Scope.of({}, {});
  const commands = followed?.some(({ words }) => verbOf(words[0] ?? '') !== null)
    ? followed
    : withContinuations(lines).flatMap((group) => commandsIn(group, scope) ?? []);
  const read: AccountingText = { statements: [], problems: [] };
  for (const [place, { words, line, span }] of commands.entries()) {
    // A function that only passes its arguments on shows the same command again.
    if (words.join() === commands[place - 1]?.words.join()) continue;
    const statement = statementOf(words, { line, span });
    if (typeof statement === 'string') read.problems.push({ line, span, message: statement });
    else if (statement) read.statements.push(statement);
  }
  const stray = lines.find(({ text }) => /^[^\s|()]*(\|[^\s|()]*){3,}$/.test(text.trim()));
  if (stray) {
    const message = 'These rows have no heading of sacctmgr’s above them, so they are left out. List them without -n.';
    read.problems.push({ line: stray.line, span: stray.span, message });
  }
  const reached = new Set(commands.map(({ line }) => line));
  for (const group of withContinuations(lines)) {
    const change = group.find(({ text }) => isChange(text) && !/^\s*(echo|printf)\b/.test(text));
    if (!change || group.some(({ line }) => reached.has(line))) continue;
    const message = 'The shell does not come to this command, or cannot read it, so it is left out.';
    read.problems.push({ line: change.line, span: change.span, message });
  }
  return read;
}
