import { at, groupBy, unique } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import { counted } from '../../base/units';
import { listed } from '../../explain/phrases';
import type { WorkKey } from '../../simulate/records';
import type { World } from '../../simulate/world';
import type { Conduct, Conducts, Fact, RankConduct } from './conduct';
import type { Aspect, ChangedFact, WorkChange } from './report';

const MOST_FACTS = 6;

/** Undefined for work that is not submitted. */
type Side = Conduct | undefined;

const starts = (conduct: Side): conduct is Conduct => conduct?.fate === 'starts';

function changedFacts(before: readonly Fact[], after: readonly Fact[]): ChangedFact[] {
  return before.flatMap(({ aspect, what, value }, place) => {
    const other = at(after, place).value;
    return value === other ? [] : { aspect, what, before: value, after: other };
  });
}

/** Of a list of variables, those that the other side lacks. */
function ownVariables(own: string, other: string): string {
  const shared = new Set(other.split(' '));
  return (
    own
      .split(' ')
      .filter((pair) => !shared.has(pair))
      .join(' ') || 'unset'
  );
}

/** Variables follow from CPUs and GPUs, so they are told only of a rank that differs in nothing else. */
function rankFacts(before: RankConduct, after: RankConduct): ChangedFact[] {
  const [was, now] = [before.node.name, after.node.name];
  const moved: ChangedFact[] = was === now ? [] : [{ aspect: 'nodes', what: 'Node', before: was, after: now }];
  const [first, ...rest] = changedFacts(before.facts, after.facts);
  if (!first) return moved;
  if (first.aspect !== 'variables') return [...moved, first, ...rest.filter(({ aspect }) => aspect !== 'variables')];
  const variables = { before: ownVariables(first.before, first.after), after: ownVariables(first.after, first.before) };
  return [...moved, { ...first, ...variables }];
}

type RankChange = ChangedFact & { readonly rank: number };

const rankChanges = (before: Conduct, after: Conduct): RankChange[] =>
  before.ranks.flatMap((own, place) => {
    const other = after.ranks[place];
    return other ? rankFacts(own, other).map((one) => ({ ...one, rank: own.rank })) : [];
  });

/** A launcher can start another number of workers from the same tasks. */
function workFacts(before: Conduct, after: Conduct): ChangedFact[] {
  const facts = changedFacts(before.facts, after.facts);
  const [was, now] = [before.ranks.length, after.ranks.length];
  if (was === now || facts.some(({ aspect }) => aspect === 'tasks')) return facts;
  return [...facts, { aspect: 'tasks', what: 'Processes', before: String(was), after: String(now) }];
}

/** In what a job or a step differs. Work that runs on neither side is the same, unless only one side leaves it waiting. */
export function aspectsOf(before: Side, after: Side): Aspect[] {
  if (starts(before) && starts(after))
    return unique([...workFacts(before, after), ...rankChanges(before, after)].map(({ aspect }) => aspect));
  const [was, now] = [before?.fate ?? 'refused', after?.fate ?? 'refused'];
  if (was === now) return [];
  return was === 'refused' || now === 'refused' ? ['refusal'] : ['wait'];
}

/** The jobs and steps that differ, in order of submission. */
export const differingKeys = (before: Conducts, after: Conducts): WorkKey[] =>
  unique([...before.keys(), ...after.keys()]).filter((key) => aspectsOf(before.get(key), after.get(key)).length > 0);

/** The steps of a job that does not start tell nothing that the job does not. */
export function followsItsJob(key: WorkKey, before: Conducts, after: Conducts): boolean {
  const record = (before.get(key) ?? after.get(key))?.record;
  return record?.kind === 'step' && starts(before.get(record.job)) !== starts(after.get(record.job));
}

/** What a command was refused with before it came to a job or a step. */
export function commandError({ reports }: World, command: string): string | undefined {
  const { diagnostics = [], scriptDiagnostics = [] } = reports.get(command) ?? {};
  return [...diagnostics, ...scriptDiagnostics].find(({ severity }) => severity === 'error')?.message;
}

export function fateWords(conduct: Side, error?: string): string {
  if (!conduct) return error === undefined ? 'is not submitted' : `is refused: ${error}`;
  const { fate, record } = conduct;
  if (fate === 'starts') return 'runs';
  if (fate === 'refused') return `is refused: ${conduct.error}`;
  const reason = record.kind === 'job' ? record.reason : record.wait?.error;
  return reason ? `never starts: ${reason}` : 'never starts';
}

const OTHER: Readonly<Partial<Record<Aspect, string>>> = {
  partition: 'another partition',
  nodes: 'other nodes',
  cpus: 'other CPUs',
  gpus: 'other GPUs',
  memory: 'another amount of memory',
  'memory-binding': 'another memory binding',
  variables: 'other variables',
};

const others = (facts: readonly ChangedFact[]): string =>
  listed(unique(facts.flatMap(({ aspect }) => OTHER[aspect] ?? [])), Infinity);

function summaryOf(facts: readonly ChangedFact[], ranks: readonly RankChange[], total: number): string {
  const clauses = facts.flatMap(({ aspect, what, before, after }) => {
    if (aspect === 'wait') return `it starts ${after}, not ${before}`;
    if (aspect === 'tasks') return `its number of ${what.toLowerCase()} is ${after}, not ${before}`;
    return aspect === 'ending' ? `it ends otherwise (${after})` : [];
  });
  const whole = others(facts.filter(({ aspect }) => ranks.every((rank) => rank.aspect !== aspect)));
  if (whole) clauses.push(`it gets ${whole}`);
  const count = unique(ranks.map(({ rank }) => rank)).length;
  const who = total === 1 ? 'its task' : count === total ? 'every task' : `${count} of ${counted(total, 'task')}`;
  if (count > 0)
    clauses.push(
      `${who} ${count === 1 || count === total ? 'gets' : 'get'} ${others(ranks).replace('other nodes', 'another node')}`,
    );
  return clauses.join('; ');
}

/** Ranks that change alike share a row. */
function byRanks(changes: readonly RankChange[]): ChangedFact[] {
  const groups = [...groupBy(changes, ({ what, before, after }) => `${what}\0${before}\0${after}`).values()];
  return groups.slice(0, MOST_FACTS).map((same) => {
    const { aspect, what, before, after } = at(same, 0);
    const ranges = formatRanges(same.map(({ rank }) => rank)).split(',');
    const ranks = ranges.length > 4 ? `${ranges.slice(0, 3).join()},…` : ranges.join();
    return { aspect, what: `${what} of rank${same.length > 1 ? 's' : ''} ${ranks}`, before, after };
  });
}

/** A world that has been played, and what became of its work. */
export interface Played {
  readonly world: World;
  readonly conducts: Conducts;
}

/** Puts into words how one of the `differingKeys` differs. */
export function describeChange(key: WorkKey, before: Played, after: Played): Omit<WorkChange, 'causes'> {
  const [was, now] = [before.conducts.get(key), after.conducts.get(key)];
  const { kind, origin } = at(
    [was, now].filter((conduct) => conduct !== undefined),
    0,
  ).record;
  const aspects = aspectsOf(was, now);
  const work = { key, kind, command: origin.command.id, line: origin.line, text: origin.text, aspects };
  if (starts(was) && starts(now)) {
    const [facts, ranks] = [workFacts(was, now), rankChanges(was, now)];
    const summary = summaryOf(facts, ranks, Math.min(was.ranks.length, now.ranks.length));
    const whole = facts.filter(({ aspect }) => ranks.every((rank) => rank.aspect !== aspect));
    return { ...work, summary, facts: [...whole, ...byRanks(ranks)].slice(0, MOST_FACTS) };
  }
  const fates = {
    before: fateWords(was, commandError(before.world, work.command)),
    after: fateWords(now, commandError(after.world, work.command)),
  };
  const brief = (fate: string): string => fate.replace(/:.*/s, '');
  const summary = starts(now) ? `it runs, where otherwise it ${brief(fates.before)}` : `it ${brief(fates.after)}`;
  return {
    ...work,
    summary,
    facts: [{ aspect: at(aspects, 0), what: kind === 'job' ? 'The job' : 'The step', ...fates }],
  };
}
