import type { Span } from '../../model/diagnostic';

export interface Position {
  readonly line: number;
  readonly span: Span;
}

/** `Key=value`, `Key+=value` or `Key-=value`. A bare word is a name. */
export interface Field {
  readonly key: string;
  readonly sign: '' | '+' | '-';
  readonly value: string;
  /** sacctmgr has no such key. */
  readonly isUnknown?: boolean;
}

export type Entity = 'cluster' | 'account' | 'user' | 'qos';

/** A command of sacctmgr, or a line of its dump or of one of its tables, which each state how one thing stands. */
export interface AccountingStatement extends Position {
  readonly action: 'add' | 'modify' | 'delete' | 'dump' | 'row';
  readonly entity: Entity;
  /** What a `modify` or a `delete` is about. */
  readonly where: readonly Field[];
  readonly fields: readonly Field[];
}

export interface AccountingProblem extends Position {
  readonly message: string;
}

export interface AccountingText {
  readonly statements: AccountingStatement[];
  readonly problems: AccountingProblem[];
}

export interface Line extends Position {
  readonly text: string;
}

export const field = (key: string, value: string): Field => ({ key, sign: '', value });

export const unquoted = (text: string): string => text.replace(/^\s*(["'])(.*)\1\s*$/s, '$2').trim();

export function fieldOf(word: string): Field {
  const [, key, sign, value = ''] = /^([^=]*?)([+-]?)=(.*)$/s.exec(word) ?? [];
  if (key === undefined) return field('Name', unquoted(word));
  return { key: key.trim(), sign: sign === '+' || sign === '-' ? sign : '', value: unquoted(value) };
}
