import { counted, unique, type Fix, type PlanReport, type ReportedDiagnosis } from '../core/app';
import { paint, wrap, type Tone } from './output';

const [LABEL_WIDTH, MOST_EDITS, MOST_OTHER_PROBLEMS] = [8, 6, 4];

const TONES = { error: 'red', warning: 'yellow', note: 'dim' } as const;

export const indented = (lines: readonly string[]): string[] => lines.map((line) => line && `  ${line}`);

/** A paragraph that hangs from a label. */
export const labelled = (label: string, tone: Tone, text: string): string[] =>
  wrap(text, LABEL_WIDTH + 4).map((line, place) => paint(tone, (place === 0 ? label : '').padEnd(LABEL_WIDTH)) + line);

/** Whether a text is yet to be said. From then on it has been. */
export type Once = (text: string) => boolean;

export function sayingOnce(): Once {
  const said = new Set<string>();
  return (text) => {
    const isNew = !said.has(text);
    said.add(text);
    return isNew;
  };
}

/** A fix with the lines that it changes, as they are and as they would be. */
export function fixLines({ label, outcome, edits }: Fix, once: Once): string[] {
  if (!once(JSON.stringify([label, edits]))) return [];
  const margin = ' '.repeat(LABEL_WIDTH);
  const changes = edits.slice(0, MOST_EDITS).flatMap(({ line, before, after }) => {
    const place = line === null ? '' : `line ${line} `;
    return [
      ...(before === null ? [] : [`${margin}${paint('dim', place)}${paint('red', `- ${before.trim()}`)}`]),
      `${margin}${paint('dim', before === null ? place : ' '.repeat(place.length))}${paint('green', `+ ${after.trim()}`)}`,
    ];
  });
  const more = edits.length - MOST_EDITS;
  return [
    ...labelled('fix', 'green', `${label}. ${outcome}.`),
    ...changes,
    ...(more > 0 ? [margin + paint('dim', `and ${counted(more, 'more line')} (--json lists them)`)] : []),
  ];
}

function problemLines(diagnosis: ReportedDiagnosis, once: Once, isFirst: boolean): string[] {
  const { severity, title, where, text, causes, slurmSays, fixes } = diagnosis;
  const heading = `${paint(TONES[severity], `${severity}:`)} ${paint('bold', title)}  ${paint('dim', `(${where})`)}`;
  once(text);
  const body = [
    ...labelled('cause', 'dim', text),
    ...causes.filter(once).flatMap((cause) => labelled('why', 'dim', cause)),
    ...(isFirst && slurmSays && once(slurmSays) ? labelled('slurm', 'dim', slurmSays) : []),
    ...(severity === 'note' && !isFirst ? [] : fixes.slice(0, 1).flatMap((fix) => fixLines(fix, once))),
  ];
  return [heading, ...indented(body), ''];
}

/** The answer: the gravest problems with their causes and best fixes, and what runs where. Notes come after that. */
export function headLines(report: PlanReport, once: Once): string[] {
  const { title, slurm, releaseNote, diagnoses, summary, problems, files } = report;
  const shown = diagnoses.slice(0, 1 + MOST_OTHER_PROBLEMS);
  const linesOf = (notes: boolean): string[] =>
    shown.flatMap((one, place) => ((one.severity === 'note') === notes ? problemLines(one, once, place === 0) : []));
  const stepsRun = report.work.some(({ kind, started }) => kind === 'step' && started !== null);
  const more = diagnoses.length - shown.length;
  const unknown = unique(problems.flatMap(({ supply }) => (supply ? [supply.expression ?? supply.file] : [])));
  return [
    `${paint('bold', title)}  ${paint('dim', `Slurm ${slurm}${releaseNote === null ? '' : ', the nearest release that is modelled'}`)}`,
    '',
    ...linesOf(false),
    ...(summary === null || (diagnoses[0]?.severity === 'error' && !stepsRun) ? [] : [...wrap(summary), '']),
    ...linesOf(true),
    ...(more > 0 ? [paint('dim', `${counted(more, 'lesser problem is', 'lesser problems are')} told below.`), ''] : []),
    ...(files.length > 0 ? [paint('dim', `Read beside the script: ${files.join(', ')}`), ''] : []),
    ...(unknown.length > 0
      ? [
          ...labelled(
            'unknown',
            'yellow',
            `${unknown.slice(0, 8).join(', ')}${unknown.length > 8 ? ' and more' : ''}. The warnings say what rests on ${unknown.length > 1 ? 'each' : 'it'}, and how to supply it.`,
          ),
          '',
        ]
      : []),
  ];
}
