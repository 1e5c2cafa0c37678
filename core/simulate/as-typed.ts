import { defined } from '../base/data';
import type { Diagnostic } from '../model/diagnostic';
import type { CommandId, RunCommand } from '../plan/plan';
import { errorAt } from '../syntax/command/flags';
import { jobNumbersIn } from '../syntax/command/job-numbers';
import { usesJobShell } from '../syntax/shell/typed-line';
import { hostOf } from './jobs/job-shell';
import { isLive } from './records';
import type { World } from './world';

const newestShell = (world: World): CommandId | undefined =>
  world.openedShells.findLast((shell) => isLive(hostOf(world, shell) ?? { state: 'ended' }));

/** The text with each job's number as it is now. Where a job has none, the text stays and `problems` says why. */
function renumbered(world: World, { text, jobs = {} }: RunCommand, problems: Diagnostic[]): string {
  let current = text;
  for (const span of jobNumbersIn(text).reverse()) {
    const number = text.slice(span.start, span.end);
    if (jobs[number] === undefined) continue;
    const job = hostOf(world, jobs[number]);
    const id = job?.array?.job ?? job?.id ?? 0;
    const cause = job ? 'is refused' : 'is no longer submitted before this line';
    if (id > 0) current = current.slice(0, span.start) + id + current.slice(span.end);
    else problems.push(errorAt(span, 'no-such-job', `The job that was number ${number} ${cause}.`));
  }
  return problems.length > 0 ? text : current;
}

/** The line that someone would type at this moment, and the shell that they would type it in. */
export function asTyped(world: World, command: RunCommand, problems: Diagnostic[]): RunCommand {
  if (!command.follows && !command.jobs) return command;
  const text = renumbered(world, command, problems);
  const shell = command.in ?? (command.follows && usesJobShell(text) ? newestShell(world) : undefined);
  return defined({
    ...command,
    text,
    in: shell,
    follows: undefined,
    jobs: problems.length > 0 ? command.jobs : undefined,
  });
}
