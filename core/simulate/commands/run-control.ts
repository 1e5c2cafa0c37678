import { at } from '../../base/lists';
import type { Diagnostic } from '../../model/diagnostic';
import { readControl } from '../../syntax/command/control';
import type { Invocation } from '../../syntax/shell/actions';
import { cancel, controlJobs, updateJob } from '../control/job-control';
import { updateNodes } from '../control/node-control';
import { runReservation } from '../control/reservation-control';
import { answerQuery } from '../queries/answer';
import { queryNotes } from '../queries/notes';
import type { Origin } from '../records';
import type { World } from '../world';

/** scontrol, scancel, squeue or sinfo. */
export function runControl(world: World, { words, span }: Invocation, origin: Origin, problems: Diagnostic[]): void {
  const program = at(words, 0).text;
  const report = world.report(origin.command.id);
  const parsed = readControl(program, words.slice(1), span);
  if (!parsed.ok) {
    report.failed = true;
    problems.push(parsed.problem);
    return;
  }
  const command = parsed.value;
  if (command.kind === 'show' || command.kind === 'squeue' || command.kind === 'sinfo') {
    report.output.push(answerQuery(world, command));
    report.notes.push(...queryNotes(world, command));
    return;
  }
  const error =
    command.kind === 'cancel'
      ? cancel(world, command)
      : command.kind === 'control-job'
        ? controlJobs(world, command)
        : command.kind === 'update-job'
          ? updateJob(world, command)
          : command.kind === 'reservation'
            ? runReservation(world, command)
            : updateNodes(world, command);
  if (error === null) return;
  report.failed = true;
  report.output.push(`${program}: error: ${error}`);
}
