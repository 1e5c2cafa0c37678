import { readFileSync } from 'node:fs';
import type { ReleaseRules } from '../../core/releases/rules';
import {
  caseSchema,
  JOB_REFERENCE,
  type RecordedCase,
  type RecordedResult,
} from '../../core/service/replay/case-format';
import { replayCase } from '../../core/service/replay/replay-case';
import { scriptDisagreement } from './score-script';
import type { ScriptRecording } from './script-cases';

export type CaseEntry = RecordedCase['commands'][number];

/** A case with what Slurm made of it. */
export interface Recording extends Omit<RecordedCase, 'commands'> {
  readonly slurm: string;
  readonly config?: 'accepted' | 'refused';
  readonly commands: (CaseEntry & { readonly expect: RecordedResult })[];
}

export const readCases = (path: string): Recording[] =>
  readFileSync(path, 'utf8')
    .split('\n')
    .filter((line) => line.trim() !== '')
    .map((line) => JSON.parse(line) as Recording);

export const withJobIds = (line: string, idOf: (command: number) => string | undefined): string =>
  line.replace(JOB_REFERENCE, (_, command) => idOf(Number(command)) ?? '0');

type Json = Partial<Record<string, unknown>>;

const isNested = (value: unknown): value is Json => typeof value === 'object' && value !== null;
const isBlank = (value: unknown): boolean =>
  value === undefined || (isNested(value) && !Array.isArray(value) && Object.keys(value).length === 0);

export const formatCase = (recording: Recording | ScriptRecording): string =>
  JSON.stringify(recording, (key, value: unknown) => (isBlank(value) ? undefined : value));

/** The first place where two answers differ. Notes are left out, and so are the words of a client that refused by itself. */
export function difference(wanted: unknown, found: unknown, path = ''): string | null {
  if (wanted === found || (isBlank(wanted) && isBlank(found))) return null;
  if (!isNested(wanted) || !isNested(found))
    return `${path}: Slurm ${JSON.stringify(wanted)}, Stepscope ${JSON.stringify(found)}`;
  for (const key of new Set([...Object.keys(wanted), ...Object.keys(found)])) {
    const ignored = key === 'note' || (key === 'error' && wanted.state === 'rejected' && wanted.error === undefined);
    const inner = ignored ? null : difference(wanted[key], found[key], `${path}.${key}`);
    if (inner !== null) return inner;
  }
  return null;
}

/** Each pending job's reason in a command's answer, by where it stands there. */
const reasonsIn = ({ job, changed = {} }: RecordedResult = {}): Map<string, string | undefined> =>
  new Map(
    [
      ['.job', job] as const,
      ...Object.entries(changed).map(([other, work]) => [`.changed.${other}`, work.job] as const),
    ]
      .filter(([, each]) => each?.state === 'pending')
      .map(([path, each]) => [path, each?.note]),
  );

/** Slurm gives a job a reason as it answers, and may change it within a second, so a recording can hold either. */
function reasonDifference(
  recording: Recording,
  results: readonly RecordedResult[],
  turned?: Partial<ReleaseRules>,
): string | null {
  let later: readonly RecordedResult[] | undefined;
  for (const [index, { expect }] of recording.commands.entries())
    for (const [path, wanted] of reasonsIn(expect)) {
      const found = reasonsIn(results[index]).get(path);
      if (wanted === undefined || wanted === found) continue;
      later ??= replayCase(caseSchema.parse(recording), 'after-a-pass', turned).results;
      if (wanted !== reasonsIn(later[index]).get(path))
        return `command ${index} ${path} pending reason: Slurm ${wanted}, Stepscope ${found}`;
    }
  return null;
}

/** Replays a recording without its answers. Null if Stepscope agrees on every field. */
export function disagreement(recording: Recording | ScriptRecording, turned?: Partial<ReleaseRules>): string | null {
  if ('script' in recording) return scriptDisagreement(recording);
  const { config, results } = replayCase(caseSchema.parse(recording), 'at-once', turned);
  const misses = recording.commands.map(({ expect, ...entry }, index) =>
    difference(expect, results[index], `command ${index} (${'run' in entry ? entry.run : JSON.stringify(entry)}) `),
  );
  return (
    difference(recording.config ?? 'accepted', config, 'config') ??
    misses.find((miss) => miss !== null) ??
    reasonDifference(recording, results, turned)
  );
}
