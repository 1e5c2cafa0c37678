import { sameData } from '../../base/data';
import { at, groupBy, unique } from '../../base/lists';
import type { Environment } from '../../model/request';
import { callsIn, type Action, type Call } from '../../syntax/shell/actions';
import type { Shell } from '../../syntax/shell/typed-line';
import { asUser, commandLine, literalWord, type Piece } from './layout';

/** One run of a script, with only what goes in its words and variables. */
export interface SharedRun {
  /** Tells it from the script's other runs. */
  readonly job: string;
  readonly before: Shell;
  readonly actions: readonly Action[];
  /** For a typed line, whose variables stay in its shell. */
  readonly after: Shell | null;
}

const JOB_WORD = '$SLURM_JOB_ID.$SLURM_RESTART_COUNT';

export const jobWord = ({ SLURM_JOB_ID = '', SLURM_RESTART_COUNT = '' }: Environment): string =>
  `${SLURM_JOB_ID}.${SLURM_RESTART_COUNT}`;

const assignments = (before: Environment, after: Environment): string[] =>
  Object.entries(after).flatMap(([name, value]) => (before[name] === value ? [] : `${name}=${literalWord(value)}`));

const unset = (before: Environment, after: Environment): string[] =>
  Object.keys(before).flatMap((name) => (name in after ? [] : `unset ${name}`));

function command({ line, words, environment, timeout, user }: Call, start: Environment, isCalled: boolean): string {
  const set = assignments(start, environment);
  const call = isCalled ? [`line${line}`, ...(set.length > 0 ? ['env'] : [])] : [];
  const limit = timeout === undefined ? [] : [`timeout ${timeout}`];
  const text = [...call, ...set, ...limit, ...asUser(user), commandLine(words.map((word) => word.text))].join(' ');
  const removed = unset(start, environment);
  return removed.length > 0 ? `( ${[...removed, text].join('; ')} )` : text;
}

export const sequence = (statements: readonly string[]): string =>
  statements.map((text) => (text.endsWith('&') ? text : `${text};`)).join(' ');

export function statements(actions: readonly Action[], start: Environment, isCalled: boolean): string[] {
  const awaited = new Set(
    actions.flatMap((action) => ('children' in action && typeof action.children !== 'string' ? action.children : [])),
  );
  return actions.flatMap((action) => {
    if (action.kind === 'run' || action.kind === 'program') return [command(action, start, isCalled)];
    if (action.kind === 'sleep') return [`sleep ${String(action.seconds).toLowerCase()}`];
    if (action.kind === 'fork') {
      const inner = statements(action.actions, start, isCalled);
      const [only = '', another] = inner;
      const body = another === undefined && !only.endsWith('&') ? only : `{ ${sequence(inner)} }`;
      return [`${body} &`, ...(awaited.has(action.pid) ? [`process${action.pid}=$!`] : [])];
    }
    if (action.kind === 'wait' && action.poolSize !== undefined)
      return [`while [ $(jobs -r | wc -l) -ge ${action.poolSize} ]; do wait -n; done`];
    if (typeof action.children === 'string') return [action.children === 'any' ? 'wait -n' : 'wait'];
    if (action.kind === 'kill' && action.children.length === 0) return [];
    return [`${action.kind} ${action.children.map((pid) => `$process${pid}`).join(' ') || 0}`];
  });
}

function written({ before, actions, after }: SharedRun, isCalled: boolean): string[] {
  const own = statements(actions, before.environment, isCalled);
  if (!after) return own;
  return [
    ...own,
    ...unset({ ...before.locals, ...before.environment }, { ...after.locals, ...after.environment }),
    ...assignments(before.environment, after.environment).map((text) => `export ${text}`),
    ...assignments(before.locals, after.locals),
  ];
}

/**
 * Writes out what a script did, one command after another. A step is known by its line, so each line that had one
 * becomes a function, which the list at the end calls. `firstLine` is the first that is free for commands.
 */
export function unroll(runs: readonly SharedRun[], firstLine: number): Piece[] {
  const lines = unique(runs.flatMap(({ actions }) => callsIn(actions).map(({ line }) => line)));
  const isCalled = lines.length > 1;
  const functions = isCalled ? lines.map((line) => ({ text: `line${line}() { "$@"; }`, line })) : [];
  const heading = functions.toSorted((a, b) => a.line - b.line);
  const start = heading.length > 0 ? at(heading, heading.length - 1).line + 1 : (lines[0] ?? firstLine);
  const scripts = runs.map((run) => ({ job: run.job, texts: written(run, isCalled) }));
  const arms = [...groupBy(scripts, ({ texts }) => sequence(texts))].map(
    ([text, alike]) => `${unique(alike.map(({ job }) => job)).join('|')}) ${text.replace(/;$/, '')} ;;`,
  );
  const { texts } = at(scripts, 0);
  const isAlike = scripts.every((script) => sameData(script.texts, texts));
  const body = isAlike ? texts : [`case ${JOB_WORD} in`, ...arms, 'esac'];
  if (isCalled) return [...heading, ...body.map((text, place) => ({ text, line: start + place }))];
  const text = isAlike ? sequence(texts).replace(/;$/, '') : body.join(' ');
  return [...heading, { text, line: start }];
}
