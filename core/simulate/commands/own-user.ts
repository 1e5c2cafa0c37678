import { SELF, type ControlCommand, type Query } from '../../model/command';
import type { Invocation } from '../../syntax/shell/actions';
import { hasUnknowns } from '../../syntax/shell/scope';
import type { World } from '../world';

/** Who runs a command: the user of `sudo`, or of the job that it stands in. Null is whoever types the plan. */
export function userRunning({ user, environment }: Invocation): string | null {
  const name = user ?? environment.SLURM_JOB_USER;
  return name === undefined || hasUnknowns(name) ? null : name;
}

/** A plan does not know the name of whoever types it. A name that is nobody else's is taken to be theirs. */
export function withOwnUser<Command extends ControlCommand | Query>(
  world: World,
  command: Command,
  called: Invocation,
): Command {
  if (!('filter' in command) || command.filter.users.length === 0) return command;
  const isOthers = (name: string): boolean =>
    (name !== 'root' && world.cluster.accounting.database?.associationsOf.has(name.toLowerCase()) === true) ||
    world.jobs.some(({ submission }) => submission?.sent.user === name);
  const users = command.filter.users.flatMap((name) =>
    name === SELF ? (userRunning(called) ?? SELF) : isOthers(name) ? name : [name, SELF],
  );
  return { ...command, filter: { ...command.filter, users } };
}
