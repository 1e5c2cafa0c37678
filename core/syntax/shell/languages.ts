import { baseName } from '../../base/paths';

/** The program that a `#!` line names; null with no such line. */
export function interpreterOf(text: string): string | null {
  const words = /^\s*#!([^\n]{0,300})/.exec(text)?.[1]?.trim().split(/\s+/).map(baseName);
  return words?.find((word) => word !== 'env' && !word.startsWith('-')) ?? null;
}

export const isCsh = (name: string): boolean => /^t?csh$/.test(name);
export const isShell = (name: string): boolean => /^(ba|da|a|m?k|z)?sh$/.test(name) || isCsh(name);

/** A language whose commands are not read at all. A `#!` with a slip in it is still taken for a shell's. */
export const isOtherLanguage = (name: string): boolean =>
  /^(i?python[\d.]*|perl|Rscript|ruby|julia|node|lua|fish|tclsh|octave|php|uv)$/.test(name);

const COMPARISONS: Readonly<Record<string, string>> = { '<': '-lt', '<=': '-le', '>': '-gt', '>=': '-ge' };

function test(condition: string): string {
  const spaced = condition.replace(/\$\?(\w+)/g, '${$1+1}').replace(/^\s*!/, '! ');
  return `[[ ${spaced.replace(/ ([<>]=?) /g, (_, sign: string) => ` ${COMPARISONS[sign]} `)} ]]`;
}

const CSH_LINES: readonly (readonly [RegExp, (...groups: string[]) => string])[] = [
  [/^setenv\s+(\w+)\s*(.*)$/, (name, value) => `export ${name}=${value}`],
  [/^unsetenv\s(.*)$/, (names) => `unset ${names}`],
  [/^set\s+(\w+)\s*=\s*(.*)$/, (name, value) => `${name}=${value}`],
  [/^@\s*(\w[^#]*)/, (sum) => `((${sum})) || :`],
  [/^foreach\s+(\w+)\s*\((.*)\)$/, (name, list) => `for ${name} in ${list}; do`],
  [/^while\s*\((.*)\)$/, (condition) => `while ${test(condition)}; do`],
  [/^end$/, () => 'done'],
  [/^if\s*\((.*)\)\s*then$/, (condition) => `if ${test(condition)}; then`],
  [/^else\s+if\s*\((.*)\)\s*then$/, (condition) => `elif ${test(condition)}; then`],
  [/^if\s*\(([^)]*)\)\s*(.+)$/, (condition, command) => `if ${test(condition)}; then ${cshLine(command)}; fi`],
  [/^endif$/, () => 'fi'],
];

function cshLine(line: string): string {
  for (const [form, rewrite] of line.length < 2000 ? CSH_LINES : []) {
    const match = form.exec(line.trim());
    if (match) return rewrite(...match.slice(1));
  }
  return line.replace(/(>>?)&!?/g, '&$1').replace(/>!/g, '>');
}

/** The common part of csh, as bash would write it, line for line. */
export const cshAsBash = (text: string): string => text.split('\n').map(cshLine).join('\n');
