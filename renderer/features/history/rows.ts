import { groupBy, type PlanCommand, type Plan, type WorkView } from '../../../core/app';
import { typedLine } from '../../state/shells';
import type { Played } from '../../state/store';

export interface Row {
  /** With its shell and its job numbers as they came to be. */
  readonly command: PlanCommand;
  /** Its place in the plan. */
  readonly index: number;
  readonly work?: WorkView;
  /** One of several that a script, an array or a heterogeneous job made. */
  readonly isPart: boolean;
  readonly depth: number;
  /** The event at which it is typed or submitted. */
  readonly event: number;
}

/** Each command, followed by whatever else it made. */
export function rowsOf(plan: Plan, played: Played | null): Row[] {
  const simulation = played?.simulation;
  const commands = plan.commands.map((command) =>
    command.kind === 'run' ? { ...command, ...typedLine({ played }, command) } : command,
  );
  const made = groupBy(simulation?.work ?? [], ({ command }) => command);
  const typedAt = new Map(
    simulation?.events.flatMap(({ typed, command }, event) => (typed ? [[command, event] as const] : [])),
  );
  const shells = new Map(commands.map((command) => [command.id, command.kind === 'run' ? command.in : undefined]));
  return commands.flatMap((command, index) => {
    const all = made.get(command.id) ?? [];
    // A lone srun makes a job and a step: the step is what the user asked for.
    const own =
      all.length === 2 && all[1]?.kind === 'step' && all[1].line === null
        ? all[1]
        : all.find(({ line }) => line === null);
    const depth = shells.get(command.kind === 'run' ? command.id : command.target) === undefined ? 0 : 1;
    const parts = all
      .filter((work) => work !== own)
      .map((work) => ({ command, index, work, isPart: true, depth: depth + 1, event: work.phases[0]?.event ?? 0 }));
    return [{ command, index, work: own, isPart: false, depth, event: typedAt.get(command.id) ?? -1 }, ...parts];
  });
}
