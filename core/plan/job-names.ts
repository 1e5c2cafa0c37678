import { jobNumbersIn } from '../syntax/command/job-numbers';
import type { CommandId, Plan, PlanCommand, RunCommand } from './plan';

/** The command behind an entry of `jobs`, which for a job that a script submitted goes on with the line. */
const commandOfJob = (job: string): CommandId => job.replace(/\/\d+#\d+.*$/, '');

const numbersIn = (text: string): string[] => jobNumbersIn(text).map(({ start, end }) => text.slice(start, end));

/** The commands whose jobs a line names; undefined for a number that is no known job's. */
export function commandsNamedBy({ text, jobs }: RunCommand): (CommandId | undefined)[] {
  return numbersIn(text).map((number) => (jobs?.[number] === undefined ? undefined : commandOfJob(jobs[number])));
}

const looseNumbers = (command: PlanCommand): string[] =>
  command.kind === 'run' ? numbersIn(command.text).filter((number) => !command.jobs?.[number]) : [];

/** Ties each job number to the job that has it now, unless a later command makes that. */
export function tieJobNumbers(plan: Plan, jobWithNumber: (number: string) => string | undefined): Plan {
  if (plan.commands.every((command) => looseNumbers(command).length === 0)) return plan;
  const later = new Set(plan.commands.map(({ id }) => id));
  const commands = plan.commands.map((command) => {
    const found = looseNumbers(command).flatMap((number) => {
      const job = jobWithNumber(number);
      return job !== undefined && !later.has(commandOfJob(job)) ? [[number, job] as const] : [];
    });
    later.delete(command.id);
    return command.kind === 'run' && found.length > 0
      ? { ...command, jobs: { ...command.jobs, ...Object.fromEntries(found) } }
      : command;
  });
  return commands.every((command, place) => command === plan.commands[place]) ? plan : { ...plan, commands };
}
