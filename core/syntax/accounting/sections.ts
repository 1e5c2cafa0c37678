import { cached } from '../../base/lists';
import { plainText } from '../saved-text';
import { withoutPrompt } from '../shell/typed-line';
import { isDumpLine, readDump } from './dump';
import { KEYS_OF } from './keys';
import { isChange, readScript } from './script';
import type { AccountingStatement, AccountingText, Field, Line } from './statement';
import { readTable, tableAt, type Table } from './tables';

/** A run of lines of one kind. Whatever is neither a dump nor a table is read as a script. */
export type Section =
  | { readonly kind: 'dump' | 'script'; readonly lines: Line[] }
  | { readonly kind: 'table'; readonly lines: Line[]; readonly table: Table };

/** Opens each file that was imported, so that one script's `exit` or variables do not reach the next. */
export const PART_START = '# Imported from ';

export const isPartStart = (text: string): boolean => text.startsWith(PART_START);

const LONGEST_LINE = 20_000;

function linesOf(text: string): Line[] {
  return Array.from(text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g), ({ 1: own = '', index }, place) => ({
    text: own.length > LONGEST_LINE ? '' : plainText(own),
    line: place + 1,
    span: { start: index, end: index + own.length },
  }));
}

const isRemark = (text: string): boolean => /^\s*(#|```|$)/.test(text);

function isRowOf({ isAligned }: Table, text: string): boolean {
  if (isRemark(text) || /\bsacctmgr\b/.test(text) || isChange(text) || isDumpLine(text)) return false;
  return isAligned ? withoutPrompt(text) === text : text.includes('|');
}

export function sectionsOf(text: string): Section[] {
  const lines = linesOf(text);
  const sections: Section[] = [];
  for (const [place, line] of lines.entries()) {
    const open = sections.at(-1);
    const table = tableAt(line, lines[place + 1]?.text);
    if (isPartStart(line.text)) sections.push({ kind: 'script', lines: [line] });
    else if (table) sections.push({ kind: 'table', table, lines: [] });
    else if (open?.kind === 'table' && open.table.isAligned && open.table.head === lines[place - 1]) continue;
    else if (open?.kind === 'table' && !open.table.isAligned && line.text.trim() === '') continue;
    else if (open?.kind === 'table' && isRowOf(open.table, line.text)) open.lines.push(line);
    else {
      const kind = isDumpLine(line.text) || (open?.kind === 'dump' && isRemark(line.text)) ? 'dump' : 'script';
      const own = kind === 'script' ? { ...line, text: withoutPrompt(line.text).replace(/^\s*```.*/, '') } : line;
      if (open?.kind === kind) open.lines.push(own);
      else sections.push({ kind, lines: [own] });
    }
  }
  return sections;
}

function withKeysInFull(statements: readonly AccountingStatement[]): AccountingStatement[] {
  const known = { cluster: new Map(), account: new Map(), user: new Map(), qos: new Map<string, string | null>() };
  return statements.map(({ action, entity, where, fields, line, span }) => {
    const inFull = ({ key: written, sign, value }: Field): Field => {
      const key = cached<string, string | null>(known[entity], written, () => KEYS_OF[entity](written));
      return { key: key ?? written, sign, value, isUnknown: key === null };
    };
    return { action, entity, where: where.map(inFull), fields: fields.map(inFull), line, span };
  });
}

/** Dumps, tables and scripts of sacctmgr, one after another in any order. It reads the text and runs nothing. */
export function readAccountingText(text: string): AccountingText {
  const sections = sectionsOf(text);
  // A stray line in a dump does not change whose members the next ones are.
  const dumped = readDump(sections.flatMap(({ kind, lines }) => (kind === 'dump' ? lines : [])));
  const byLine = new Map(dumped.map((statement) => [statement.line, statement]));
  const parts = sections.map((section): AccountingText => {
    if (section.kind === 'table') return readTable(section.table, section.lines);
    if (section.kind === 'script') return readScript(section.lines);
    return { statements: section.lines.flatMap(({ line }) => byLine.get(line) ?? []), problems: [] };
  });
  const message = `This line is over Stepscope’s limit of ${LONGEST_LINE} characters, and is left out.`;
  const overlong = sections.flatMap(({ lines }) => lines.filter(({ span }) => span.end - span.start > LONGEST_LINE));
  return {
    statements: withKeysInFull(parts.flatMap(({ statements }) => statements)),
    problems: [
      ...overlong.map(({ line, span }) => ({ line, span, message })),
      ...parts.flatMap(({ problems }) => problems),
    ],
  };
}
