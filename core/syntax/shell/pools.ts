import { filled, maxBy, upTo } from '../../base/lists';
import { baseName } from '../../base/paths';
import { sleepTime } from './actions';
import { isOpenEnded } from './arrays';
import { checkListSize } from './braces';
import { inNewShell } from './followed-files';
import {
  ASSUMED_TURNS,
  inBackground,
  inputOf,
  inSubshell,
  isUnknownOutput,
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
import { isHousekeeping } from './housekeeping';
import { givenItems } from './loops';
import { singleQuoted } from './parameters';
import { readFile } from './paths';
import { leadingOptions, optionIn, type Options } from './prefixes';
import { showUnknowns, unknownsIn, unknownValue } from './scope';
import { linesOf } from './tools/tool';
import { splitWords } from './words';

interface Pool {
  readonly jobs: number;
  readonly workers: number;
  /** Each job is told its worker's number, so no two that have the same may run at once. */
  readonly usesSlots: boolean;
  /** Seconds between two starts. */
  readonly delay: number;
  readonly run: (job: number, slot: number, frame: Frame) => void;
}

function runPool({ jobs, workers, usesSlots, delay, run }: Pool, outer: Frame): Status {
  const frame = { ...outer, inputs: new Map([[0, { rest: '' }]]) };
  const line = lineOf(frame);
  if (workers === 1) {
    for (const job of upTo(jobs)) run(job, 0, frame);
    return USUAL;
  }
  // The pool is a process of its own, so that it waits for its own jobs alone.
  const pid = inBackground(frame, (pool) => {
    const { actions } = pool;
    for (const first of upTo(usesSlots ? Math.min(workers, jobs) : jobs)) {
      const own = usesSlots ? upTo(Math.ceil((jobs - first) / workers)).map((turn) => first + turn * workers) : [first];
      if (actions.length > 0 && delay > 0) actions.push({ kind: 'sleep', line, seconds: delay });
      if (actions.length > 0 && first >= workers)
        actions.push({ kind: 'wait', line, children: 'any', poolSize: workers });
      inBackground(pool, (worker) => own.forEach((job) => run(job, first % workers, worker)));
    }
    if (actions.length > 0) actions.push({ kind: 'wait', line, children: 'all' });
  });
  const last = frame.actions.at(-1);
  if (last?.kind === 'fork' && last.pid === pid) frame.actions.push({ kind: 'wait', line, children: [pid] });
  return USUAL;
}

const MOST_ASSUMED = 1024;

/** Stands items in for a list that is not known: enough to keep every worker busy. */
function assumedItems(expression: string, file: string | undefined, workers: number, frame: Frame): string[] {
  const given = frame.scope.given(expression);
  if (given !== undefined) return givenItems(given, expression);
  const count = workers > MOST_ASSUMED ? ASSUMED_TURNS : Math.max(workers, ASSUMED_TURNS);
  if (file !== undefined) frame.reading.gaps.wantingFiles.set(expression, file);
  frame.reading.gaps.add(frame.span, {
    ...unknownRemark(expression, `${count} items are assumed`),
    asks: 'turns',
  });
  return filled(count, unknownValue(expression));
}

interface Listing {
  readonly program: string;
  readonly delimiter: string;
  readonly workers: number;
}

/** The lines of a file, or of standard input where there is no path. */
function listedIn(path: string | undefined, { program, delimiter, workers }: Listing, frame: Frame): string[] {
  const { missedFiles } = frame.reading;
  const missed = missedFiles.length;
  const isInput = path === undefined || path === '-';
  const text = isInput ? takeInput(frame) : readFile(path, frame);
  const lines = linesOf(text, delimiter);
  if (!isUnknownOutput(text) && !lines.some(isOpenEnded)) return lines;
  const file = isInput ? inputOf(frame)?.file : missedFiles[missed];
  return assumedItems(`$(${file === undefined ? `input of ${program}` : `cat ${file}`})`, file, workers, frame);
}

function workersIn(written: string, usual: number, frame: Frame): number {
  const [unknown] = unknownsIn(written);
  if (unknown !== undefined)
    frame.reading.gaps.add(frame.span, unknownRemark(unknown, 'all are taken to start at once'));
  const number = parseInt(written);
  if (written.endsWith('%')) return Math.max(1, Math.floor((usual * number) / 100) || 1);
  if (/^[-+]\d/.test(written)) return Math.max(1, usual + number);
  return number || Infinity;
}

const inGroups = (items: readonly string[], size: number): string[][] =>
  upTo(Math.ceil(items.length / size)).map((group) => items.slice(group * size, (group + 1) * size));

const delimiterIn = (options: Options): string | undefined =>
  optionIn(options, '-0', '--null') === undefined ? optionIn(options, '-d', '--delimiter')?.replace('\\n', '\n') : '\0';

export function xargs(args: readonly string[], frame: Frame): Status {
  const spelt = args.map((word) => (word === '-i' || word === '--replace' ? '-I{}' : word));
  const options = leadingOptions(spelt, /^(-[adEILnPs]|--(arg-file|delimiter|max-args|max-procs|process-slot-var))$/);
  const command = options.rest.length > 0 ? options.rest : ['echo'];
  if (isHousekeeping(command) && command[0] !== 'sleep' && isUnknownOutput(inputOf(frame)?.rest ?? UNKNOWN_OUTPUT)) {
    print(UNKNOWN_OUTPUT, frame);
    return USUAL;
  }
  const workers = workersIn(optionIn(options, '-P', '--max-procs') ?? '1', 1, frame);
  const [mark, delimiter] = [optionIn(options, '-I', '--replace'), delimiterIn(options)];
  const lines = listedIn(
    optionIn(options, '-a', '--arg-file'),
    { program: 'xargs', delimiter: delimiter ?? '\n', workers },
    frame,
  ).filter((line) => line.trim());
  const wordsOf = (line: string): string[] => (delimiter ? [line] : splitWords(line).map(({ text }) => text));
  const perLine = Number(optionIn(options, '-L'));
  let groups = [lines.flatMap(wordsOf)];
  if (mark) groups = lines.map((line) => [line.trimStart()]);
  else if (perLine >= 1) groups = inGroups(lines, perLine).map((group) => group.flatMap(wordsOf));
  else if (Number(optionIn(options, '-n', '--max-args')) >= 1)
    groups = inGroups(groups.flat(), Number(optionIn(options, '-n', '--max-args')));
  if (lines.length === 0 && optionIn(options, '-r', '--no-run-if-empty') !== undefined) groups = [];
  const slotVariable = optionIn(options, '--process-slot-var');
  const run = (job: number, slot: number, worker: Frame): void => {
    const items = groups[job] ?? [];
    const texts = mark ? command.map((word) => word.split(mark).join(items[0])) : [...command, ...items];
    inSubshell(worker, (inner) => {
      if (slotVariable) inner.scope.set(slotVariable, [String(slot)]);
      if (slotVariable) inner.scope.export(slotVariable);
      return inner.reading.start(wordsAt(inner.scope.handle(texts), inner), inner);
    });
  };
  return runPool({ jobs: groups.length, workers, usesSlots: Boolean(slotVariable), delay: 0, run }, frame);
}

const VALUED_IN_PARALLEL =
  /^(-[aCdEIjLnNPS]|--(jobs|max-procs|max-args|max-replace-args|delay|joblog|jl|colsep|arg-file|delimiter|results|res|tmpdir|wd|workdir|env|sshlogin|sshloginfile|slf|sshdelay|halt|halt-on-error|timeout|retries|memfree|load|tagstring|tag-string|header|basefile|nice|block|termseq))$/;

/** One item of each list, in every combination, or side by side where lists are linked. */
function combinations(operands: readonly string[], options: Options, workers: number, frame: Frame): string[][] {
  const listing = { program: 'parallel', delimiter: delimiterIn(options) ?? '\n', workers };
  const files = options.options.filter(([name]) => name === '-a' || name === '--arg-file');
  const lists = files.map(([, path]) => ({ items: listedIn(path, listing, frame), isLinked: false }));
  let sign = '';
  for (const word of operands) {
    const isSign = /^::::?\+?$/.test(word);
    if (isSign) sign = word;
    const [isLinked, isOfFiles] = [sign.endsWith('+'), sign.startsWith('::::')];
    if (isSign && !isOfFiles) lists.push({ items: [], isLinked });
    if (!isSign && isOfFiles) lists.push({ items: listedIn(word, listing, frame), isLinked });
    if (isSign || isOfFiles) continue;
    const isOpen = isOpenEnded(word) || word.includes('*');
    for (const item of isOpen ? assumedItems(showUnknowns(word), undefined, workers, frame) : [word])
      lists.at(-1)?.items.push(item);
  }
  if (lists.length === 0) lists.push({ items: listedIn(undefined, listing, frame), isLinked: false });
  if (optionIn(options, '--link', '--xapply') !== undefined)
    return upTo(maxBy(lists, ({ items }) => items.length)).map((row) =>
      lists.map(({ items }) => items[row % items.length] ?? ''),
    );
  const tables: string[][][] = [];
  for (const { items, isLinked } of lists) {
    const before = isLinked ? tables.pop() : undefined;
    tables.push(items.slice(0, before?.length).map((item, row) => [...(before?.[row] ?? []), item]));
  }
  return tables.reduce((rows, table) => {
    checkListSize(rows.length * table.length);
    return rows.flatMap((row) => table.map((more) => frame.scope.handle([...row, ...more])));
  });
}

const REPLACEMENT = /\{(\d*)(\.|\/|\/\/|\/\.|#|%)?\}/g;

function partOf(item: string, form: string): string {
  if (form === '//') return item.includes('/') ? item.slice(0, item.lastIndexOf('/')) : '.';
  const name = form.startsWith('/') ? baseName(item) : item;
  return form.endsWith('.') ? name.replace(/\.[^./]*$/, '') : name;
}

const quoted = (item: string): string => (/^[\w./=:,+-]+$/.test(item) ? item : singleQuoted(item));

/** Null where its jobs run on other nodes, through ssh. */
export function parallel(args: readonly string[], frame: Frame): Status | null {
  const options = leadingOptions(args, VALUED_IN_PARALLEL);
  if (optionIn(options, '--version', '--citation', '--record-env', '--dry-run', '--dryrun') !== undefined) return USUAL;
  if (optionIn(options, '-S', '--sshlogin', '--sshloginfile', '--slf') !== undefined) {
    const message = 'parallel starts its jobs through ssh. They are not steps, and are not shown.';
    frame.reading.gaps.add(frame.span, { expression: null, message });
    return null;
  }
  const cpus = frame.scope.host('cpus')?.length ?? Infinity;
  const workers = workersIn(optionIn(options, '-j', '--jobs', '-P', '--max-procs') ?? '100%', cpus, frame);
  const end = options.rest.findIndex((word) => /^::::?\+?$/.test(word));
  const words = options.rest.slice(0, end < 0 ? undefined : end);
  const written = (optionIn(options, '-q', '--quote') === undefined ? words : words.map(singleQuoted)).join(' ');
  const command = written.split(optionIn(options, '-I') || '{}').join('{}');
  const columns = optionIn(options, '-C', '--colsep')
    ?.replace('\\t', '\t')
    .replace(/^(\\s| )\+?$/, ' ');
  const rows = combinations(end < 0 ? [] : options.rest.slice(end), options, workers, frame).map((row) =>
    columns ? row.flatMap((item) => item.split(columns === ' ' ? /\s+/ : columns)) : row,
  );
  const size = Number(optionIn(options, '-N', '-n', '--max-args', '--max-replace-args') ?? 1);
  const jobs = size > 1 ? inGroups(rows.flat(), size) : rows;
  const run = (job: number, slot: number, worker: Frame): void => {
    const items = size === 0 ? [] : (jobs[job] ?? []);
    const filledIn = command.replace(REPLACEMENT, (_, place: string, form: string | undefined) => {
      if (form === '#' || form === '%') return String((form === '#' ? job : slot) + 1);
      const chosen = place ? items.slice(Number(place) - 1, Number(place)) : items;
      return chosen.map((item) => quoted(partOf(item, form ?? ''))).join(' ');
    });
    const appended = command === '' ? items.join(' ') : [command, ...items.map(quoted)].join(' ');
    const scope = worker.scope.fork();
    for (const [name, number] of [
      ['PARALLEL_SEQ', job],
      ['PARALLEL_JOBSLOT', slot],
    ] as const) {
      scope.set(name, [String(number + 1)]);
      scope.export(name);
    }
    inNewShell(
      { text: command.search(REPLACEMENT) < 0 ? appended : filledIn, label: 'parallel', args: [] },
      { ...worker, scope },
    );
  };
  const delay = sleepTime(['sleep', (optionIn(options, '--delay') ?? '0').replace(/^\./, '0.')]) ?? 0;
  return runPool({ jobs: jobs.length, workers, usesSlots: /\{%\}|JOBSLOT/.test(command), delay, run }, frame);
}

/** GNU parallel's `sem` starts a command in the background, as soon as fewer than so many run. */
export function semaphore(args: readonly string[], frame: Frame): Status {
  const options = leadingOptions(args, /^(-[jP]|--(jobs|max-procs|id|semaphorename|st))$/);
  if (optionIn(options, '--wait') !== undefined) return frame.reading.start(wordsAt(['wait'], frame), frame);
  const cpus = frame.scope.host('cpus')?.length ?? Infinity;
  const poolSize = workersIn(optionIn(options, '-j', '--jobs', '-P', '--max-procs') ?? '1', cpus, frame);
  if (frame.state.jobs.length >= poolSize)
    frame.actions.push({ kind: 'wait', line: lineOf(frame), children: 'any', poolSize });
  const text = options.rest.join(' ');
  frame.state.jobs.push(inBackground(frame, (worker) => inNewShell({ text, label: 'sem', args: [] }, worker)));
  return USUAL;
}
