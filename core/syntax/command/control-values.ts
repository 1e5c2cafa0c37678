import { expandHostlist } from '../../base/hostlist';
import { fail, succeed, type Result } from '../../base/result';
import { commaList, quoted } from '../../base/spelling';
import type { ControlCommand, Query, WorkId } from '../../model/command';
import type { Diagnostic, Span } from '../../model/diagnostic';
import { errorAt, type Word } from './flags';

export type Parsed = Result<ControlCommand | Query, Diagnostic>;

export const bad = (span: Span, message: string): Result<never, Diagnostic> =>
  fail(errorAt(span, 'bad-value', message));

export function hostsOf(text: string | undefined): string[] {
  const hosts = expandHostlist(text ?? '');
  return hosts.ok ? hosts.value : [text ?? ''];
}

export function parseWorkId(text: string): WorkId | null {
  const [, job, task, component, step] =
    /^(\d{1,10})(?:_(\d{1,7})|\+(\d{1,3}))?(?:\.(\d{1,9}|batch|extern|interactive)(?:\+\d+)?)?$/.exec(text) ?? [];
  const number = (digits: string | undefined): number | null => (digits === undefined ? null : Number(digits));
  return job === undefined
    ? null
    : {
        job: Number(job),
        task: number(task),
        component: number(component),
        step: /^\d/.test(step ?? '') ? Number(step) : ((step ?? null) as WorkId['step']),
      };
}

/** Tasks of an array may be given together, as in `20_[1-3,7]`, which reads like a list of hosts. */
const idsIn = (text: string): string[] => (text.includes('_[') ? hostsOf(text) : commaList(text));

export function workIds(given: readonly Word[]): Result<WorkId[], Diagnostic> {
  const items = given.flatMap(({ text, span }) => idsIn(text).map((item) => ({ item, span, id: parseWorkId(item) })));
  const wrong = items.find(({ id }) => id === null);
  return wrong ? bad(wrong.span, `Invalid job id ${quoted(wrong.item)}`) : succeed(items.flatMap(({ id }) => id ?? []));
}
