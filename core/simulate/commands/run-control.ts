import { at } from '../../base/lists';
import type { ControlCommand } from '../../model/command';
import type { Diagnostic } from '../../model/diagnostic';
import type { ReservationControl } from '../../model/reservation';
import { readControl } from '../../syntax/command/control';
import type { Invocation } from '../../syntax/shell/actions';
import { cancel, controlJobs, updateJob, type ControlError } from '../control/job-control';
import { updateNodes } from '../control/node-control';
import { runReservation } from '../control/reservation-control';
import { answerQuery, isQuery } from '../queries/answer';
import { queryNotes } from '../queries/notes';
import { Timetable } from '../queries/queue-facts';
import type { Origin } from '../records';
import type { World } from '../world';
import { withOwnUser } from './own-user';

/** A plan follows none of these. */
const FLAGS_LEFT_OUT = ['replace', 'replace_down', 'purge_comp', 'no_hold_jobs_after_end', 'force_start'];

function reservationNotes({ fields: { flags, licences }, assumption }: ReservationControl): string[] {
  const leftOut = [
    ...FLAGS_LEFT_OUT.filter((flag) => flags?.includes(flag)).map((flag) => flag.toUpperCase()),
    ...(licences ? ['Licenses'] : []),
  ];
  return [assumption ?? [], leftOut.length > 0 ? `Not modelled for a reservation: ${leftOut.join(', ')}.` : []].flat();
}

function carryOut(world: World, command: ControlCommand): ControlError {
  switch (command.kind) {
    case 'cancel':
      return cancel(world, command);
    case 'control-job':
      return controlJobs(world, command);
    case 'update-job':
      return updateJob(world, command);
    case 'update-node':
      return updateNodes(world, command);
    case 'reservation':
      return runReservation(world, command);
  }
}

/** scontrol, scancel, or a command that only lists. */
export function runControl(world: World, called: Invocation, origin: Origin, problems: Diagnostic[]): void {
  const { words, span } = called;
  const program = at(words, 0).text;
  const report = world.report(origin.command.id);
  const parsed = readControl(program, words.slice(1), span, world.cluster.settings);
  if (!parsed.ok) {
    report.failed = true;
    problems.push(parsed.problem);
    return;
  }
  const command = withOwnUser(world, parsed.value, called);
  if (isQuery(command)) {
    const times = new Timetable(world);
    report.output.push(answerQuery(world, command, times));
    report.notes.push(...queryNotes(world, command), ...times.notes);
    return;
  }
  const error = carryOut(world, command);
  if (error !== null) {
    report.failed = true;
    report.output.push(`${program}: error: ${error}`);
  } else if (command.kind === 'reservation') {
    if (command.action === 'create') report.output.push(`Reservation created: ${world.reservations.all.at(-1)?.name}`);
    for (const message of reservationNotes(command))
      problems.push({ severity: 'not-modelled', code: 'not-modelled', span, message });
  }
}
