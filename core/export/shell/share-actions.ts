import { at, cached, groupBy } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import type { Environment } from '../../model/request';
import { lineIdOf } from '../../plan/command-text';
import type { Origin, StepRecord } from '../../simulate/records';
import type { World } from '../../simulate/world';
import { namedFile } from '../../site/load/config-files';
import type { Word } from '../../syntax/command/flags';
import type { Action, Call } from '../../syntax/shell/actions';
import { isHousekeeping } from '../../syntax/shell/housekeeping';
import { fileAt } from '../../syntax/shell/paths';
import { hasUnknowns, Scope } from '../../syntax/shell/scope';
import { programName, shareWords } from '../command-words';
import { shareVariables, type Surroundings } from '../options';
import { commandLine } from './layout';
import { byNumber, runsDirectly, taskCommands, timedLike, type Argv, type Writers } from './task-command';
import { sequence, statements } from './unroll';

/** The shell in which some actions are taken: its command, and what the paths of its steps start with. */
export type Place = Pick<Origin, 'command' | 'path'>;

/** Numbers the background processes that do something, and waits for no others. */
export function withOwnProcesses(actions: readonly Action[]): Action[] {
  const forks = actions.filter((action) => action.kind === 'fork');
  const numbers = new Map(forks.map(({ pid }, place) => [pid, place + 1]));
  return actions.map((action) => {
    if (action.kind === 'fork')
      return { ...action, pid: numbers.get(action.pid) ?? 0, actions: withOwnProcesses(action.actions) };
    if (!('children' in action) || typeof action.children === 'string') return action;
    return { ...action, children: action.children.flatMap((pid) => numbers.get(pid) ?? []) };
  });
}

const hasProgram = (action: Action): boolean =>
  action.kind === 'fork' ? action.actions.some(hasProgram) : action.kind === 'program';

/** Without its container or its arguments, a tool such as `echo` or `numactl` would be passed over. */
function asOwnProgram(words: readonly Word[]): readonly Word[] {
  const last = words.at(-1);
  const isTool = last && (isHousekeeping([last.text]) || /^(numactl|taskset|parallel|xargs)$/.test(last.text));
  return isTool ? words.with(-1, { ...last, text: `./${last.text}` }) : words;
}

/** Gives actions what goes of their words and variables. A step's wrappers are written anew from what they came to. */
export class ActionSharer {
  private readonly steps: ReadonlyMap<string, StepRecord[]>;

  constructor(world: World) {
    const steps = [...world.records.values()].filter((record) => record.kind === 'step');
    this.steps = groupBy(steps, ({ origin }) => origin.path);
  }

  /** `source` is the text that their spans are into. In a task's shell, all are on the `line` of its srun. */
  share(
    actions: readonly Action[],
    source: string,
    place: Place | null,
    around: Surroundings,
    line?: number,
  ): Action[] {
    const environments = new Map<Environment, Environment>();
    const share = (action: Action): Action => {
      if (action.kind === 'fork') return { ...action, actions: action.actions.map(share) };
      if (action.kind !== 'run' && action.kind !== 'program') return action;
      const { words, environment, files } = action;
      const readFile = (path: string): string | undefined =>
        fileAt(path, Scope.of(environment, {}, {}, { files })) ?? namedFile(files, path) ?? around.readFile(path);
      const own = { ...around, readFile };
      const steps = place ? this.stepsOf(place, { ...action, line: line ?? action.line }) : [];
      const plainProgram = (component: number): Argv | null => this.program(steps[component], own);
      const shared = shareWords(words, { source, environment, around: own, plainProgram });
      const isOwn =
        action.user === undefined || action.kind === 'program' || around.forCluster || hasUnknowns(action.user);
      return {
        ...action,
        user: isOwn ? undefined : around.names.of('user', action.user ?? ''),
        words: action.kind === 'program' ? asOwnProgram(shared) : shared,
        environment: cached(environments, environment, () => shareVariables(environment, own)),
      };
    };
    return withOwnProcesses(actions.map(share));
  }

  private stepsOf({ command, path }: Place, { line, turn }: Call): readonly StepRecord[] {
    return this.steps.get(`${path}/${lineIdOf(command, line)}#${turn}`) ?? this.steps.get(path) ?? [];
  }

  private program(step: StepRecord | undefined, around: Surroundings): Argv | null {
    if (!step) return null;
    const { followed, program } = step;
    if (!program.multiProg && (!followed || runsDirectly(followed))) return null;
    const tasks = followed ? taskCommands(followed, this.writersFor(step, around)) : [];
    if (!program.multiProg) return timedLike(program.words, byNumber(tasks));
    const launched = [...groupBy(tasks, ({ argv }) => commandLine(argv))].map(
      ([text, same]) =>
        `${formatRanges(same.map(({ numbers }) => (numbers.SLURM_PROCID ?? 0) - step.firstRank))} ${text}`,
    );
    const written = program.multiProg.lines.map(
      ({ ranks, words }) =>
        `${ranks?.map(({ first, last }) => `${first}-${last}`).join() ?? '*'} ${programName(at(words, 0))}`,
    );
    return [around.takeFile('multi-prog.conf', `${(followed ? launched : written).join('\n')}\n`, 'ranks')];
  }

  private writersFor({ key, origin }: StepRecord, around: Surroundings): Writers {
    const shell: Writers['shell'] = (actions, rank, start, work) => {
      const place = { command: origin.command, path: `${key.slice(2)}/rank${rank}` };
      const environment = shareVariables(start, around);
      const shared = this.share(actions, '', place, around, origin.line ?? 1);
      const isAlone = !shared.some((action) => action.kind === 'fork' && hasProgram(action));
      const main = isAlone ? shared.findLast(hasProgram) : undefined;
      const own = shared.map((action) =>
        action === main && action.kind === 'program'
          ? { ...action, environment, words: work.map((text) => ({ text, span: action.span })) }
          : action,
      );
      return sequence(statements(own, environment, false)).replace(/;$/, '');
    };
    return { shell, hostfile: (text) => around.takeFile('hostfile', text, 'hosts') };
  }
}
