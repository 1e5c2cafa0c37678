import { fail, succeed } from '../../base/result';
import { commaList, words as tableWords } from '../../base/spelling';
import { SELF, type JobFilter, type ListFormat } from '../../model/command';
import type { Span } from '../../model/diagnostic';
import type { Slurm } from '../../releases/rules';
import { bad, hostsOf, workIds, type Parsed } from './control-values';
import { readFlags, type FlagSpec, type Word } from './flags';
import { readScontrol } from './scontrol';

const specs = (table: string): FlagSpec[] =>
  tableWords(table).map((entry) => {
    const [, name = '', short = null, argument] = /^([\w-]+)(?:\/(\w))?(=)?$/.exec(entry) ?? [];
    return { name, short, argument: argument ? 'required' : 'none' };
  });

export const CONTROL_FLAGS: Readonly<Record<string, readonly FlagSpec[]>> = {
  scancel: specs(
    'signal/s= batch/b full/f nodelist/w= partition/p= name/n= state/t= user/u= me account/A= qos/q= reservation/R= quiet/Q verbose/v',
  ),
  scontrol: specs('details/d oneliner/o all/a'),
  squeue: specs(
    `steps/s jobs/j= nodelist/w= partition/p= name/n= states/t= user/u= me account/A= qos/q= reservation/R= start sort/S=
    all/a noheader/h long/l format/o= Format/O=`,
  ),
  sprio: specs('jobs/j= partition/p= user/u= weights/w norm/n sort/S= noheader/h long/l format/o='),
  sshare: specs('accounts/A= users/u= Users/U all/a parsable/p parsable2/P noheader/n long/l'),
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

/** scancel, scontrol, or a command that only lists. Without `slurm`, what any release takes is taken. */
export function readControl(program: string, args: readonly Word[], span: Span, slurm?: Slurm): Parsed {
  const { flags, operands, problems } = readFlags(program, args, CONTROL_FLAGS[program] ?? [], false);
  if (problems[0]) return fail(problems[0]);
  const value = (name: string): string | undefined => flags.findLast(({ spec }) => spec.name === name)?.value;
  const has = (name: string): boolean => value(name) !== undefined;
  if (program === 'scontrol') return readScontrol(operands, has, span, slurm);

  const states = commaList(value('state') ?? value('states') ?? (has('start') ? 'PD' : ''));
  const users = value('user') ?? value('users');
  const filter: JobFilter = {
    nodes: hostsOf(value('nodelist')),
    partitions: commaList(value('partition')),
    names: commaList(value('name')),
    users: has('me') || (program === 'sshare' && users === undefined) ? [SELF] : commaList(users),
    accounts: commaList((value('account') ?? value('accounts'))?.toLowerCase()),
    qos: commaList(value('qos')?.toLowerCase()),
    reservations: commaList(value('reservation')),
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
  if (program === 'sshare') {
    const separated = has('parsable2') ? 'open' : has('parsable') ? 'closed' : null;
    const { header, long } = listing;
    return succeed({ kind: 'sshare', filter, all: has('all'), usersOnly: has('Users'), separated, header, long });
  }
  const sort = value('sort') ?? null;
  if (sort !== null && !/^[+-]?[a-z][a-z]?(,[+-]?[a-z]|[+-][a-z])*$/i.test(sort))
    return bad(span, '--sort takes letters such as P,t,-p.');
  const targets = workIds([...operands, { text: value('jobs') ?? '', span }]);
  if (!targets.ok) return targets;
  const jobs = { ...listing, targets: targets.value, filter, sort };
  if (program === 'squeue') return succeed({ kind: 'squeue', ...jobs, steps: has('steps'), starts: has('start') });
  if (program === 'sprio') return succeed({ kind: 'sprio', ...jobs, weights: has('weights'), normalised: has('norm') });
  if (
    targets.value.length === 0 &&
    !flags.some(({ spec }) => /^(nodelist|partition|name|state|user|me|account|qos|reservation)$/.test(spec.name))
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
