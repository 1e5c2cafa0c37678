import { counted, formatDuration, formatMemory, type PlanReport, type WorkReport } from '../core/index';
import { paint, table, wrap, type Tone } from './output';

const LABEL_WIDTH = 8;

const indented = (lines: readonly string[]): string[] => lines.map((line) => line && `  ${line}`);

/** A paragraph that hangs from a label. */
const labelled = (label: string, tone: Tone, text: string): string[] =>
  wrap(text, LABEL_WIDTH + 4).map((line, place) => paint(tone, (place === 0 ? label : '').padEnd(LABEL_WIDTH)) + line);

/** Columns that are empty in every row are left out. */
function tableOf(heading: readonly string[], rows: readonly (readonly string[])[]): string[] {
  const used = heading.map((_, column) => rows.some((row) => row[column]));
  return rows.length === 0 ? [] : table([heading, ...rows].map((row) => row.filter((_, column) => used[column])));
}

function timing({ submitted, started, ended, state }: WorkReport): string {
  if (started === null) {
    if (state === 'rejected' || state === 'failed') return paint('red', state);
    return paint('yellow', state === 'ended' ? 'never started' : 'waiting');
  }
  const wait = started > submitted ? `${paint('yellow', `waited ${formatDuration(started - submitted)}`)}, ` : '';
  if (state === 'failed') return paint('red', state);
  if (ended === null) return wait + paint('green', state);
  return `${wait}ran ${formatDuration(started)} to ${formatDuration(ended)}`;
}

function placement({ kind, nodes, tasks, taskCount }: WorkReport): string[] {
  const held = tableOf(
    ['NODES', 'CORES', 'MEMORY', 'GRES'],
    nodes.map(({ hosts, cores, memory, gres }) => [hosts, cores, memory > 0 ? formatMemory(memory) : '', gres]),
  );
  if (kind === 'job') return held;
  const rows = tasks.map(({ rank, node, cpus, gpus, visibleDevices }) => [
    String(rank),
    node,
    cpus ?? 'unbound',
    gpus.join(','),
    visibleDevices ?? '',
  ]);
  const more = taskCount - tasks.length;
  return [
    ...held,
    ...tableOf(['RANK', 'NODE', 'CPUS', 'GPUS', 'SEES AS'], rows),
    ...(more > 0 ? [paint('dim', `and ${counted(more, 'more task')} (--all-tasks lists them)`)] : []),
  ];
}

/** What many turns of a loop have in common is said once. */
type Once = (text: string) => boolean;

function workLines(work: WorkReport, why: boolean, once: Once): string[] {
  const { kind, id, name, line, text, account, wait, ending, hazards, fixes } = work;
  const title = [kind === 'job' ? 'Job' : 'Step', id, name && `(${name})`].filter(Boolean).join(' ');
  const causes = (list: readonly string[]): string[] =>
    list.filter(once).flatMap((cause) => labelled('why', 'dim', cause));
  const says = (words: string | null | undefined): string[] =>
    words && once(words) ? labelled('slurm', 'dim', words) : [];
  const body = [
    paint('cyan', `${line === null ? '$' : `line ${line}:`} ${text}`),
    ...(wait ? [...labelled('waits', 'yellow', wait.summary), ...says(wait.slurmSays), ...causes(wait.causes)] : []),
    ...(account ? [...wrap(account.summary, 4), ...says(account.slurmSays), ...causes(account.causes)] : []),
    ...(why ? ((account ?? wait)?.reasons ?? []) : []).flatMap((reason) => labelled(reason.stage, 'dim', reason.text)),
    ...indented(placement(work)),
    ...(ending ? labelled('ends', 'yellow', ending) : []),
    ...hazards.flatMap((hazard) =>
      labelled('hazard', 'yellow', `${hazard.title}. ${once(hazard.text) ? hazard.text : ''}`.trim()),
    ),
    ...fixes.flatMap(({ label, outcome }) => labelled('fix', 'green', `${label}. ${outcome}.`)),
  ];
  const lines = [`${paint('bold', title)}  ${timing(work)}`, ...indented(body), ''];
  return kind === 'step' ? indented(lines) : lines;
}

function summary({ work, cutShort, assumesDurations }: PlanReport): string[] {
  const count = (test: (one: WorkReport) => boolean): number => work.filter(test).length;
  const [waited, refused, hazards] = [
    count(({ wait }) => wait !== null),
    count(({ state }) => state === 'rejected' || state === 'failed'),
    work.flatMap((one) => one.hazards).length,
  ];
  const totals = [
    counted(
      count(({ kind }) => kind === 'job'),
      'job',
    ),
    counted(
      count(({ kind }) => kind === 'step'),
      'step',
    ),
    ...(waited > 0 ? [`${waited} had to wait`] : []),
    ...(refused > 0 ? [`${refused} refused`] : []),
    ...(hazards > 0 ? [counted(hazards, 'hazard')] : []),
  ];
  return [
    paint('bold', `${totals.join(', ')}.`),
    ...(assumesDurations
      ? [paint('dim', 'A step whose length the script does not tell is taken to run for a minute.')]
      : []),
    ...(cutShort ? [paint('yellow', 'The clock was stopped at the limit on events, so later work is missing.')] : []),
  ];
}

/** Each job in order of submission, with its steps under it. */
export function reportLines(report: PlanReport, why: boolean): string[] {
  const families = new Map<string, WorkReport[]>();
  for (const one of report.work) {
    const family = families.get(one.job) ?? [];
    families.set(one.job, family);
    family.push(one);
  }
  const said = new Set<string>();
  const once =
    ({ job, line, key }: WorkReport): Once =>
    (text) =>
      said.size < said.add(`${job} ${line ?? key} ${text}`).size;
  return [
    `${paint('bold', report.title)}  ${paint('dim', `Slurm ${report.slurm}`)}`,
    '',
    ...[...families.values()].flat().flatMap((one) => workLines(one, why, once(one))),
    ...report.outputs.flatMap(({ text, output }) => [
      paint('cyan', `$ ${text}`),
      ...output.split('\n').map((line) => paint('dim', line)),
      '',
    ]),
    ...summary(report),
  ];
}
