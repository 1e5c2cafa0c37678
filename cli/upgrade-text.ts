import {
  byAdvice,
  changesFor,
  counted,
  countLines,
  fixWords,
  formatRanges,
  groupBy,
  headlineOf,
  HOW_PLAYED,
  noteWords,
  STATUS_WORDS,
  type Cause,
  type CauseGroup,
  type ConfigurationUpgrade,
  type ScriptStatus,
  type ScriptUpgrade,
  type UpgradeReport,
} from '../core/app';
import { oneLine, paint, wrap, type Tone } from './output';

/** Unless all is asked for: the scripts of a group that are told in full, and the length of other lists. */
export const MOST_IN_FULL = 3;
const MOST_LISTED = 8;

function labelled(indent: number, label: string, text: string, tone: Tone = 'dim'): string[] {
  const hang = indent + Math.max(9, label.length + 2);
  return wrap(text, hang).map((line, place) =>
    place === 0 ? `${' '.repeat(indent)}${paint(tone, label.padEnd(hang - indent))}${line}` : ' '.repeat(hang) + line,
  );
}

const paragraph = (indent: number, text: string): string[] =>
  wrap(text, indent).map((line) => ' '.repeat(indent) + line);

const plain = (words: string): string => words.replaceAll('`', '');

function firstOf<Item>(
  items: readonly Item[],
  most: number,
  indent: number,
  lines: (item: Item) => string[],
): string[] {
  const more = items.length > most ? [`${' '.repeat(indent)}${paint('dim', `and ${items.length - most} more`)}`] : [];
  return [...items.slice(0, most).flatMap(lines), ...more];
}

function configurationLines({ diff, settled, left }: ConfigurationUpgrade, to: string): string[] {
  if (diff === '' && left.length === 0)
    return [`${paint('bold', 'Configuration')}  Slurm ${to} takes it as it is.`, ''];
  /** Lines with the same finding are told together. */
  const noted = (label: string, tone: Tone, notes: typeof settled): string[] =>
    [...groupBy(notes, noteWords)].flatMap(([words, same]) => {
      const places = [...groupBy(same, ({ file }) => file)].map(
        ([file, own]) => `${file}:${formatRanges(own.map(({ line }) => line))}`,
      );
      return labelled(2, label, `${places.join(' ')}: ${words}`, tone);
    });
  const toneOf = (line: string): Tone =>
    /^(---|\+\+\+|@@)/.test(line) ? 'dim' : line.startsWith('+') ? 'green' : 'red';
  const patch = diff.split(/\r?\n/).map((line) => (/^[-+@]/.test(line) ? paint(toneOf(line), line) : line));
  return [
    paint('bold', 'Configuration'),
    ...noted('change', 'cyan', settled),
    ...noted(
      'decide',
      'red',
      left.filter(({ severity }) => severity === 'error'),
    ),
    ...noted(
      'check',
      'yellow',
      left.filter(({ severity }) => severity !== 'error'),
    ),
    '',
    ...(diff === '' ? [] : patch),
  ];
}

function scriptLines(script: ScriptUpgrade, cause: Cause, most: number): string[] {
  const changes = firstOf(changesFor(script, cause.id), most, 4, ({ line, text, summary, facts, count }) => [
    ...labelled(4, line === null ? 'job' : `line ${line}`, `${text}${count > 1 ? ` (${count} times)` : ''}`),
    ...labelled(4, '', `Afterwards ${summary}.`),
    ...facts.flatMap(({ what, before, after }) => labelled(4, '', `${what}: ${before} → ${after}`)),
  ]);
  const edits = (script.fix?.edits ?? []).flatMap(({ before, after }) => [
    ...(before === null ? [] : [paint('red', `             - ${oneLine(before.trim())}`)]),
    paint('green', `             + ${oneLine(after.trim())}`),
  ]);
  return [
    `  ${paint('cyan', oneLine(script.name))}`,
    ...changes,
    ...labelled(4, 'fix', fixWords(script), script.fix ? 'green' : 'yellow'),
    ...edits,
    ...firstOf(script.assumptions, most === Infinity ? most : 1, 13, (text) => labelled(4, 'assumed', text)),
    '',
  ];
}

function groupLines(report: UpgradeReport, group: CauseGroup, all: boolean): string[] {
  const { cause } = group;
  const advised = byAdvice(report, group);
  const members = advised.flatMap(({ scripts }) => scripts);
  const example = members.filter((script) => script === report.scripts[group.example.script]);
  const inFull = all || members.length <= MOST_IN_FULL ? members : example;
  const rest = advised.flatMap(({ advice, scripts }) => {
    const names = scripts.filter((script) => !inFull.includes(script)).map(({ name }) => name);
    return names.length === 0 ? [] : [...paragraph(2, advice), ...paragraph(4, names.join('  ')), ''];
  });
  return [
    `${paint('bold', plain(cause.title))}  ${paint('dim', counted(members.length, 'script'))}`,
    ...labelled(2, report.from, plain(cause.before)),
    ...labelled(2, report.to, plain(cause.after)),
    '',
    ...inFull.flatMap((script) => scriptLines(script, cause, all ? Infinity : MOST_IN_FULL)),
    ...rest,
  ];
}

/** Scripts with no change to show, under each reason why that is not the whole story. */
function doubtLines({ scripts }: UpgradeReport, status: ScriptStatus, most: number): string[] {
  const reasons = scripts
    .filter((script) => script.status === status)
    .flatMap(({ name, problem, assumptions }) =>
      (problem === null ? assumptions : [problem]).map((reason) => ({ name, reason })),
    );
  const groups = [...groupBy(reasons, ({ reason }) => reason)].sort(([, a], [, b]) => b.length - a.length);
  if (groups.length === 0) return [];
  const lines = firstOf(groups, most, 2, ([reason, same]) => {
    const more = same.length > most ? ` and ${same.length - most} more` : '';
    const names = same.slice(0, most).map(({ name }) => name);
    return [...paragraph(2, reason), ...paragraph(4, names.join(' ') + more).map((line) => paint('cyan', line))];
  });
  return [paint('bold', STATUS_WORDS[status]), ...lines, ''];
}

export function upgradeLines(report: UpgradeReport, all: boolean): string[] {
  const { from, to, configuration, groups, scripts, otherCauses } = report;
  const width = String(scripts.length).length;
  const unseen = `${counted(otherCauses.length, 'other difference')} between the releases ${scripts.length > 0 ? 'touched no script here' : 'can touch jobs'}`;
  return [
    paint('bold', `Slurm ${from} → ${to}: ${headlineOf(report)}`),
    ...countLines(report).map(({ count, words }) => `  ${String(count).padStart(width)}  ${words}`),
    '',
    ...(configuration ? configurationLines(configuration, to) : []),
    ...groups.flatMap((group) => groupLines(report, group, all)),
    ...(['unread', 'refused', 'assumed'] as const).flatMap((status) =>
      doubtLines(report, status, all ? Infinity : MOST_LISTED),
    ),
    ...(all && otherCauses.length > 0
      ? [paint('bold', unseen), ...otherCauses.flatMap(({ title }) => paragraph(2, plain(title))), '']
      : []),
    ...wrap(
      `${scripts.length > 0 ? HOW_PLAYED : 'Name scripts or folders to see what changes for jobs.'}${all || otherCauses.length === 0 ? '' : ` ${unseen}. --all lists everything in full.`}`,
    ).map((line) => paint('dim', line)),
  ];
}
