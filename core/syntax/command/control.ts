import { expandHostlist } from '../../base/hostlist';
import { parseMinutes } from '../../base/quantities';
import { fail, succeed, type Result } from '../../base/result';
import { commaList, quoted, words as tableWords } from '../../base/spelling';
import type { ControlCommand, JobFilter, JobUpdate, ListFormat, NodeUpdate, Query, WorkId } from '../../model/command';
import type { Diagnostic, Span } from '../../model/diagnostic';
import { errorAt, readFlags, type FlagSpec, type Word } from './flags';

type Parsed = Result<ControlCommand | Query, Diagnostic>;

const specs = (table: string): FlagSpec[] =>
  tableWords(table).map((entry) => {
    const [, name = '', short = null, argument] = /^([\w-]+)(?:\/(\w))?(=)?$/.exec(entry) ?? [];
    return { name, short, argument: argument ? 'required' : 'none' };
  });

const FLAGS: Readonly<Record<string, readonly FlagSpec[]>> = {
  scancel: specs('signal/s= batch/b full/f nodelist/w= partition/p= name/n= state/t= user/u= me quiet/Q verbose/v'),
  scontrol: specs('details/d oneliner/o all/a'),
  squeue: specs(
    'steps/s jobs/j= nodelist/w= partition/p= name/n= states/t= user/u= me all/a noheader/h long/l format/o= Format/O=',
  ),
  sinfo: specs(
    'Node/N summarize/s list-reasons/R nodes/n= partition/p= states/t= all/a noheader/h long/l format/o= Format/O=',
  ),
};

const STATES: Readonly<Record<string, string>> = { PD: 'PENDING', R: 'RUNNING', S: 'SUSPENDED' };
const SIGNALS: Readonly<Record<string, string>> = {
  1: 'HUP',
  2: 'INT',
  3: 'QUIT',
  9: 'KILL',
  10: 'USR1',
  12: 'USR2',
  15: 'TERM',
  18: 'CONT',
  19: 'STOP',
};

const named = (table: Readonly<Record<string, string>>, word: string): string =>
  (Object.hasOwn(table, word) ? table[word] : undefined) ?? word;

const bad = (span: Span, message: string): Result<never, Diagnostic> => fail(errorAt(span, 'bad-value', message));

function hostsOf(text: string | undefined): string[] {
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

function workIds(given: readonly Word[]): Result<WorkId[], Diagnostic> {
  const items = given.flatMap(({ text, span }) =>
    commaList(text).map((item) => ({ item, span, id: parseWorkId(item) })),
  );
  const wrong = items.find(({ id }) => id === null);
  return wrong ? bad(wrong.span, `Invalid job id ${quoted(wrong.item)}`) : succeed(items.flatMap(({ id }) => id ?? []));
}

function readNodeUpdate(get: (key: string) => Word | undefined, span: Span): Result<NodeUpdate, Diagnostic> {
  const word = get('state');
  const state =
    word &&
    (['resume', 'idle', 'undrain', 'drain', 'down', 'fail'] as const).find((name) =>
      word.text.toLowerCase().startsWith(name.slice(0, 3)),
    );
  if (word && !state) return bad(word.span, 'State takes DRAIN, DOWN, FAIL, RESUME, IDLE or UNDRAIN.');
  const outOfUse = state === 'drain' || state === 'fail' ? 'drained' : state;
  if ((outOfUse === 'drained' || outOfUse === 'down') && !get('reason')?.text)
    return bad(span, 'You must specify a reason when DOWNING or DRAINING a node.');
  return succeed({
    kind: 'update-node',
    nodes: hostsOf(get('nodename')?.text),
    state: outOfUse ?? null,
    reason: get('reason')?.text ?? null,
    gres: get('gres')?.text ?? null,
  });
}

function readJobUpdate(get: (key: string) => Word | undefined, id: Word): Result<JobUpdate, Diagnostic> {
  const target = parseWorkId(id.text);
  const [count, limit, list] = [get('numnodes'), get('timelimit'), get('nodelist')];
  const minutes = limit && parseMinutes(limit.text.replace(/^[+-]/, ''));
  if (!target) return bad(id.span, `Invalid job id ${quoted(id.text)}`);
  if (count && !/^(\d{1,7}|all)$/i.test(count.text)) return bad(count.span, 'NumNodes takes a number, or ALL.');
  if (limit && minutes === null) return bad(limit.span, 'TimeLimit takes a time such as 30, +10 or 1:00:00.');
  return succeed({
    kind: 'update-job',
    target,
    nodeList: list ? hostsOf(list.text) : null,
    nodeCount: !count ? null : /^\d/.test(count.text) ? Number(count.text) : 'all',
    timeLimit: limit
      ? {
          change: limit.text.startsWith('+') ? 'add' : limit.text.startsWith('-') ? 'subtract' : 'set',
          minutes: minutes ?? 0,
        }
      : null,
  });
}

function readUpdate(operands: readonly Word[], span: Span): Parsed {
  const pairs = operands.map((word) => {
    const [, key = word.text, sign = '', value = ''] = /^(\w+)([+-]?)=(.*)$/s.exec(word.text) ?? [];
    return {
      key: key
        .toLowerCase()
        .replace(/^job$/, 'jobid')
        .replace(/^node$/, 'nodename'),
      text: sign + value,
      span: word.span,
    };
  });
  const get = (key: string): Word | undefined => pairs.find((pair) => pair.key === key);
  const id = get('jobid');
  if (!id && !get('nodename')) return bad(span, 'scontrol update needs JobId= or NodeName=.');
  const modelled = id ? ['jobid', 'numnodes', 'nodelist', 'timelimit'] : ['nodename', 'state', 'reason', 'gres'];
  const other = pairs.find(({ key }) => !modelled.includes(key));
  if (other)
    return bad(
      other.span,
      `Updating ${quoted(other.key)} is not modelled; ${id ? 'NumNodes, NodeList and TimeLimit' : 'State, Reason and Gres'} are.`,
    );
  return id ? readJobUpdate(get, id) : readNodeUpdate(get, span);
}

function readScontrol([verb, ...rest]: readonly Word[], has: (name: string) => boolean, span: Span): Parsed {
  const action = (['suspend', 'resume', 'requeue', 'requeuehold', 'hold', 'release'] as const).find(
    (name) => name === verb?.text,
  );
  if (verb?.text === 'update') return readUpdate(rest, span);
  if (action) {
    const targets = workIds(rest);
    return !targets.ok
      ? targets
      : targets.value.length > 0
        ? succeed({ kind: 'control-job', action, targets: targets.value })
        : bad(span, `scontrol ${action} needs a job id.`);
  }
  const [noun = '', attached] = rest[0]?.text.split('=') ?? [];
  const entity = (['job', 'step', 'node', 'partition'] as const).find((name) =>
    noun.toLowerCase().startsWith(name.slice(0, 3)),
  );
  if (verb?.text !== 'show' || !entity)
    return bad(
      verb?.span ?? span,
      'scontrol can show a job, step, node or partition; update a job or node; and suspend, resume, requeue, hold or release a job.',
    );
  return succeed({
    kind: 'show',
    entity,
    subject: attached ?? rest[1]?.text ?? null,
    details: has('details'),
    oneLine: has('oneliner'),
  });
}

/** scancel, scontrol, squeue or sinfo. */
export function readControl(program: string, args: readonly Word[], span: Span): Parsed {
  const { flags, operands, problems } = readFlags(program, args, FLAGS[program] ?? [], false);
  if (problems[0]) return fail(problems[0]);
  const value = (name: string): string | undefined => flags.findLast(({ spec }) => spec.name === name)?.value;
  const has = (name: string): boolean => value(name) !== undefined;
  if (program === 'scontrol') return readScontrol(operands, has, span);

  const states = commaList(value('state') ?? value('states'));
  const filter: JobFilter = {
    nodes: hostsOf(value('nodelist')),
    partitions: commaList(value('partition')),
    names: commaList(value('name')),
    states: states.map((state) => named(STATES, state.toUpperCase())),
  };
  const text = value('format') ?? value('Format');
  const format: ListFormat | null = text === undefined ? null : { style: has('format') ? 'letters' : 'names', text };
  const listing = { header: !has('noheader'), long: has('long'), format };
  if (program === 'sinfo') {
    return succeed({
      kind: 'sinfo',
      ...listing,
      byNode: has('Node'),
      summary: has('summarize'),
      reasons: has('list-reasons'),
      nodes: hostsOf(value('nodes')),
      partitions: filter.partitions,
      states,
    });
  }
  const targets = workIds([...operands, { text: value('jobs') ?? '', span }]);
  if (!targets.ok) return targets;
  if (program === 'squeue')
    return succeed({ kind: 'squeue', ...listing, steps: has('steps'), targets: targets.value, filter });
  if (
    targets.value.length === 0 &&
    !flags.some(({ spec }) => /^(nodelist|partition|name|state|user|me)$/.test(spec.name))
  )
    return bad(span, 'No job identification provided');
  const signal = value('signal')?.toUpperCase().replace(/^SIG/, '');
  return succeed({
    kind: 'cancel',
    targets: targets.value,
    signal: signal === undefined ? null : named(SIGNALS, signal),
    batch: has('batch'),
    full: has('full'),
    filter,
  });
}
