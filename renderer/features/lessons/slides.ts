import type { PlanCommand } from '../../../core/app';
import { pause, seek } from '../../state/playback';
import { setApp, type Played } from '../../state/store';

/** How many of the plan's commands have been played at a position. */
export const commandsPlayed = ({ simulation }: Played, position: number): number =>
  simulation.events.filter(({ typed }, event) => typed && event < position).length;

/** Shows the plan after its first `count` commands, with what the last of them brought about selected. */
export function showSlide({ plan, simulation }: Played, count: number): void {
  const { events, work, restPosition } = simulation;
  const typedAt = events.flatMap(({ typed }, event) => (typed ? [event] : []));
  const [event = -1, next = restPosition] = [typedAt[count - 1], typedAt[count]];
  const id = plan.commands[count - 1]?.id;
  const made = work.findLast(({ command, line }) => command === id && line === null);
  const started = work.findLast(({ phases }) =>
    phases.some((phase) => phase.event === event && phase.state === 'running'),
  );
  pause();
  seek(count === 0 ? 0 : next);
  setApp({ selected: (made ?? started)?.key ?? null });
}

/** A command as a student would read it out. */
export function lineOf(command: PlanCommand, commands: readonly PlanCommand[]): string {
  if (command.kind === 'run') return `$ ${command.text}`;
  const target = commands.find(({ id }) => id === command.target);
  return `End of ${target?.kind === 'run' ? target.text : 'a command'}`;
}
