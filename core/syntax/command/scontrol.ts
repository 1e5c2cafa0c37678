import { parseMinutes } from '../../base/quantities';
import { succeed, type Result } from '../../base/result';
import { quoted } from '../../base/spelling';
import type { JobUpdate, NodeUpdate } from '../../model/command';
import type { Diagnostic, Span } from '../../model/diagnostic';
import type { Slurm } from '../../releases/rules';
import { bad, hostsOf, parseWorkId, workIds, type Parsed } from './control-values';
import type { Word } from './flags';
import { namesReservation, readReservation } from './reservation';
import { readShowTopology } from './show-topology';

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

/** Here a wait after `@` is rounded up to whole minutes. `wait-for-switch` takes seconds. */
function readSwitches(get: (key: string) => Word | undefined): Result<JobUpdate['switches'], Diagnostic> {
  const [switches, seconds] = [get('switches'), get('wait-for-switch')];
  const [, count, time] = /^(\d{1,9})(?:@(.*))?$/.exec(switches?.text ?? '') ?? [];
  const minutes = time === undefined ? undefined : parseMinutes(time);
  if (switches && (count === undefined || minutes === null))
    return bad(switches.span, 'Switches takes a count, with any time to wait, such as 2 or 2@30.');
  if (seconds && !/^\d{1,9}$/.test(seconds.text)) return bad(seconds.span, 'wait-for-switch takes seconds.');
  const afterCount = typeof minutes === 'number' ? minutes * 60 : null;
  return succeed({ count: switches ? Number(count) : null, wait: seconds ? Number(seconds.text) : afterCount });
}

function readJobUpdate(get: (key: string) => Word | undefined, id: Word): Result<JobUpdate, Diagnostic> {
  const target = parseWorkId(id.text);
  const [count, limit, list] = [get('numnodes'), get('timelimit'), get('nodelist')];
  const minutes = limit && parseMinutes(limit.text.replace(/^[+-]/, ''));
  if (!target) return bad(id.span, `Invalid job id ${quoted(id.text)}`);
  if (count && !/^(\d{1,7}|all)$/i.test(count.text)) return bad(count.span, 'NumNodes takes a number, or ALL.');
  if (limit && minutes === null) return bad(limit.span, 'TimeLimit takes a time such as 30, +10 or 1:00:00.');
  const switches = readSwitches(get);
  if (!switches.ok) return switches;
  return succeed({
    kind: 'update-job',
    target,
    switches: switches.value,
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

/** `update job 12 …` is the same as `update job=12 …`. */
function withSubjectJoined(operands: readonly Word[]): readonly Word[] {
  const [noun, subject, ...rest] = operands;
  if (!noun || !subject || !/^(job(id)?|node(name)?)$/i.test(noun.text)) return operands;
  return [{ text: `${noun.text}=${subject.text}`, span: subject.span }, ...rest];
}

function readUpdate(operands: readonly Word[], span: Span): Parsed {
  const pairs = operands.map((word) => {
    const [, key = word.text, sign = '', value = ''] = /^(\w+(?:-\w+)*)([+-]?)=(.*)$/s.exec(word.text) ?? [];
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
  const partition = id ? undefined : get('partitionname');
  if (partition)
    return bad(partition.span, 'Updating a partition is not modelled. Change it in the cluster’s slurm.conf.');
  if (!id && !get('nodename')) return bad(span, 'scontrol update needs JobId= or NodeName=.');
  const modelled = id
    ? ['jobid', 'numnodes', 'nodelist', 'timelimit', 'switches', 'wait-for-switch']
    : ['nodename', 'state', 'reason', 'gres'];
  const other = pairs.find(({ key }) => !modelled.includes(key));
  if (other)
    return bad(
      other.span,
      `Updating ${quoted(other.key)} is not modelled; ${id ? 'NumNodes, NodeList, TimeLimit, Switches and wait-for-switch' : 'State, Reason and Gres'} are.`,
    );
  return id ? readJobUpdate(get, id) : readNodeUpdate(get, span);
}

export function readScontrol(
  [verb, ...rest]: readonly Word[],
  has: (name: string) => boolean,
  span: Span,
  slurm?: Slurm,
): Parsed {
  const action = (['suspend', 'resume', 'requeue', 'requeuehold', 'hold', 'release'] as const).find(
    // The user and an admin hold a job alike, and differ only in who may release it.
    (name) => name === verb?.text.replace(/^(uhold|holdu)$/, 'hold'),
  );
  const change = (['create', 'update', 'delete'] as const).find((name) => name === verb?.text.toLowerCase());
  if (change && rest.some(namesReservation) && !rest.some(({ text }) => /^job(id)?(=|$)/i.test(text)))
    return readReservation(change, rest, span, slurm);
  if (change === 'update') return readUpdate(withSubjectJoined(rest), span);
  if (action) {
    const targets = workIds(rest);
    return !targets.ok
      ? targets
      : targets.value.length > 0
        ? succeed({ kind: 'control-job', action, targets: targets.value })
        : bad(span, `scontrol ${action} needs a job id.`);
  }
  const [noun = '', attached] = rest[0]?.text.split('=') ?? [];
  if (verb?.text === 'show' && /^topoc/i.test(noun))
    return bad(span, 'scontrol show topoconf is not modelled. scontrol show topology lists the switches or blocks.');
  if (verb?.text === 'show' && noun !== '' && 'topology'.startsWith(noun.toLowerCase()))
    return readShowTopology(rest.slice(1), slurm);
  const entity = (['job', 'step', 'node', 'partition', 'reservation'] as const).find((name) =>
    noun.toLowerCase().startsWith(name.slice(0, 3)),
  );
  if (verb?.text !== 'show' || !entity)
    return bad(
      verb?.span ?? span,
      'scontrol can show a job, step, node, partition, reservation or topology; update a job or node; create, update or delete a reservation; and suspend, resume, requeue, hold or release a job.',
    );
  return succeed({
    kind: 'show',
    entity,
    subject: attached ?? rest[1]?.text ?? null,
    details: has('details'),
    oneLine: has('oneliner'),
  });
}
