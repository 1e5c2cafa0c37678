import { baseName } from '../../../base/paths';
import { sequence } from '../braces';
import { isUnknownOutput, print, statusOf, SUCCESS, USUAL, type Frame, type Status } from '../frame';
import { textAt, pathIn, removeFile, writeFile } from '../paths';
import { allOptions, NONE, optionIn } from '../prefixes';
import { COST_OF_THROW, known, Undecidable, unknownValue } from '../scope';
import { awk } from './awk';
import { FILTERS } from './filters';
import { valuesOf } from './formula';
import { HOST_TOOLS } from './host';
import { formatted, unescaped } from './printf';
import { sed } from './sed';
import { asText, need, only, textIn, type Tool } from './tool';

const echo: Tool = (args) => {
  const start = args.findIndex((word) => !/^-[neE]+$/.test(word));
  const options = args.slice(0, start < 0 ? undefined : start).join('');
  const text = start < 0 ? '' : args.slice(start).join(' ');
  return (options.includes('e') ? unescaped(text) : text) + (options.includes('n') ? '' : '\n');
};

const seq: Tool = (args, { scope }) => {
  // A negative number is not an option.
  const options = only(
    allOptions(
      args.map((word) => word.replace(/^-(?=\d)/, ' -')),
      /^-[sf]$/,
    ),
    'sfw',
  );
  const written = options.rest.map((word) => known(word).trim());
  need(written.length > 0 && written.length < 4 && written.every((word) => /^-?\d*\.?\d+$/.test(word)));
  const [first = 1, step = 1] = written.slice(0, -1).map(Number);
  const decimals = Math.min(20, Math.max(0, ...written.slice(0, -1).map((word) => word.split('.')[1]?.length ?? 0)));
  const width =
    optionIn(options, '-w') === undefined ? 0 : Math.min(20, Math.max(...written.map(({ length }) => length)));
  const format = optionIn(options, '-f')?.replace(/(%\d*)g/, '$1d');
  const items = sequence(first, Number(written.at(-1)), step).map((number) =>
    format ? formatted([format, String(number)], scope) : number.toFixed(decimals).padStart(width, '0'),
  );
  const separator = optionIn(options, '-s') ?? '\n';
  scope.spend(separator.length * items.length, items.length);
  return items.length > 0 ? `${items.join(separator)}\n` : '';
};

const expr: Tool = (args) => {
  need(args.map(known).every((word) => /^(-?\d+|[-+*/%()]|[<>!]?=|[<>])$/.test(word)));
  const text = args.map((word) => (word === '=' ? '==' : word)).join(' ');
  const [value] = valuesOf(text, { divide: (a, b) => Math.trunc(a / b) });
  return { text: `${value}\n`, holds: value !== 0 };
};

const bc: Tool = (args, frame) => {
  only(allOptions(args, NONE), 'lq');
  let scale = args.includes('-l') ? 20 : 0;
  const printed = known(textIn([], frame))
    .split(/[;\n]/)
    .flatMap((statement) => {
      const [, digits] = /^\s*scale\s*=\s*(\d+)\s*$/.exec(statement) ?? [];
      if (digits !== undefined) scale = Number(digits);
      if (digits !== undefined || statement.trim() === '') return [];
      const divide = (a: number, b: number): number => Math.trunc((a / b) * 10 ** scale + 1e-9) / 10 ** scale;
      const value = Number(valuesOf(statement, { divide })[0]);
      const isTest = /[<>=]/.test(statement);
      const decimals = statement.includes('/') && !isTest ? scale : 0;
      // How many digits bc keeps is followed only through division.
      need(decimals < 10 && (isTest || !statement.includes('.') || /\/\s*[\d.]+\s*$/.test(statement)));
      need(decimals > 0 || Number.isInteger(value));
      return [value.toFixed(decimals).replace(/^(-?)0\./, '$1.')];
    });
  return asText(printed);
};

const dirname: Tool = (args) => {
  const path = (args.at(-1) ?? '').replace(/(?<=.)\/$/, '');
  return `${path.includes('/') ? path.slice(0, path.lastIndexOf('/')) || '/' : known(path) && '.'}\n`;
};

const basename: Tool = (args) => {
  const [path = '', suffix = ''] = only(allOptions(args, NONE), '').rest;
  const name = known(baseName(path.replace(/\/$/, '')));
  return `${suffix && name !== suffix && name.endsWith(known(suffix)) ? name.slice(0, -suffix.length) : name}\n`;
};

const realpath: Tool = (args, frame) =>
  asText(only(allOptions(args, NONE), 'fems').rest.map((path) => pathIn(path, frame)));

const printenv: Tool = ([name], { scope }) => {
  need(name !== undefined);
  const value = scope.exportedValue(name);
  need(value !== undefined);
  return `${value}\n`;
};

/** A copy of a file at hand is at hand too. */
const copy: Tool = (args, frame) => {
  const paths = args.filter((word) => !word.startsWith('-'));
  const target = paths.pop() ?? '';
  for (const path of paths) {
    const text = textAt(path, frame);
    const isFolder = paths.length > 1 || /(^|\/)\.{0,2}$/.test(target);
    const copied = isFolder ? `${target}/${baseName(path)}` : target;
    if (text !== undefined && !isUnknownOutput(text)) writeFile(copied, text, frame);
    else removeFile(copied, frame);
  }
  return '';
};

const TOOLS = new Map<string, Tool>(
  Object.entries({
    ...FILTERS,
    ...HOST_TOOLS,
    echo,
    seq,
    expr,
    bc,
    awk,
    gawk: awk,
    sed,
    dirname,
    basename,
    realpath,
    readlink: realpath,
    printenv,
    cp: copy,
    mv: copy,
    ln: copy,
    sbcast: copy,
    pwd: (_, { scope }) => `${scope.read('PWD')}\n`,
    mktemp: (_, { reading }) => `/tmp/tmp.${reading.nextTurn(0)}\n`,
    rm: (args, frame) => {
      for (const path of args) removeFile(path, frame);
      return '';
    },
  } satisfies Record<string, Tool>),
);

const CHANGES_FILES = /^(tee|sed|cp|mv|ln|sbcast|rm)$/;
const ANSWERS = /^(e?grep|expr)$/;

/** Works out what a common, harmless program prints. Null for any other, and where that cannot be told. */
export function runTool(name: string, args: readonly string[], frame: Frame): Status | null {
  const tool = TOOLS.get(name);
  if (!tool || !(frame.output || CHANGES_FILES.test(name) || ANSWERS.test(name))) return null;
  try {
    const result = tool(args, frame);
    print(typeof result === 'string' ? result : result.text, frame);
    if (typeof result === 'string') return name === 'echo' ? SUCCESS : USUAL;
    frame.reading.tests++;
    return statusOf(result.holds);
  } catch (error) {
    if (!(error instanceof Undecidable)) throw error;
    frame.scope.spend(0, COST_OF_THROW);
    // A sum is asked for by the variable in it, which may settle other lines too.
    if (!/^(seq|expr|bc|dirname|basename)$/.test(name) || !error.expression.startsWith('$')) return null;
    print(unknownValue(error.expression), frame);
    return USUAL;
  }
}
