import { cached } from '../../base/lists';
import type { PlanCommand, RunCommand } from '../../plan/plan';
import { isBinder } from '../../programs/affinity';
import { isLauncher } from '../../programs/launchers/read-launcher';
import { GPU_VARIABLES } from '../../programs/visible-gpus';
import { findCommand, writeFlag } from '../../syntax/command/edit-flags';
import type { Flag } from '../../syntax/command/flags';
import { INPUT_VARIABLES } from '../../syntax/command/input-variables';
import { OPTIONS, type OptionSpec } from '../../syntax/command/option-table';
import { readDirectives } from '../../syntax/shell/directives';
import { changesBetween, type Fact, type InputChange } from './change';

const NOT_RUN = 'Programs are not run, so any binding that they do by themselves is not modelled.';

/** A wrapper or a launcher is followed, and any other program is only a name. */
function statusOfProgram(line: string): Pick<Fact, 'status' | 'reason'> {
  const words = line.split(/\s+/);
  const isFollowed = isLauncher(words) || isBinder(words[0] ?? '') || /^(env|(ba)?sh)$/.test(words[0] ?? '');
  return isFollowed ? { status: 'modelled' } : { status: 'ignored', reason: NOT_RUN };
}

function flagFact(scope: string, { spec: { name, status, help }, value }: Flag<OptionSpec>): Fact {
  const fact = { id: `${scope} ${name}`, value };
  if (status === 'no-effect') return { ...fact, name: `--${name}`, status: 'ignored' };
  // The values of these two can hold a user's secrets.
  const written = writeFlag(name, name === 'export' || name === 'wrap' ? true : value || true);
  return { ...fact, name: written, status, ...(status === 'not-modelled' && { reason: `${help}.` }) };
}

/** A variable stands as the option that it sets. */
function statusOfVariable(name: string): InputChange['status'] {
  if (GPU_VARIABLES.includes(name)) return 'modelled';
  const option = Object.values(INPUT_VARIABLES)
    .flat()
    .find(({ variable }) => variable === name)?.option;
  const status = OPTIONS.find((spec) => spec.name === option)?.status ?? 'no-effect';
  return status === 'no-effect' ? 'ignored' : status;
}

/** A line that is no Slurm command goes by its first word, or by the variable that it sets. */
function shellFact(line: string): Fact {
  const variable = /^(?:export\s+)?(\w+)=/.exec(line)?.[1];
  const [word = ''] = line.split(/\s/);
  const fact = { id: variable === undefined ? `line ${line}` : `variable ${variable}`, value: line };
  if (variable !== undefined) return { ...fact, name: `$${variable}`, status: statusOfVariable(variable) };
  if (/^(scancel|scontrol|squeue|sinfo|sleep|wait)$/.test(word)) return { ...fact, name: line, status: 'modelled' };
  return { ...fact, name: `the line “${word} …”`, ...statusOfProgram(line) };
}

function factsOf({ text, script = '' }: RunCommand): Fact[] {
  const directives = readDirectives(script).components.flatMap((flags, part) =>
    flags.map((flag) => flagFact(`directive ${part}`, flag)),
  );
  const lines = [text, ...script.replace(/\\\r?\n/g, ' ').split('\n')].map((line) => line.trim());
  let turn = 0;
  const commands = lines
    .filter((line) => line !== '' && !line.startsWith('#'))
    .flatMap((line): Fact[] => {
      const command = findCommand(line);
      if (!command) return [shellFact(line)];
      const scope = `command ${turn++}`;
      const lead = line.slice(0, line.search(/\b(salloc|sbatch|srun)(\s|$)/)).trim();
      const program = line.slice(command.end).trim().replace(/\s+/g, ' ');
      const name = `the program ${program.split(' ')[0]}`;
      return [
        ...(/^\w+=/.test(lead) ? [{ ...shellFact(lead), id: `${scope} lead` }] : []),
        ...(/\bsudo\s/.test(lead)
          ? [{ id: `${scope} user`, value: lead, name: 'the user', status: 'modelled' } as const]
          : []),
        ...command.flags.map((flag) => flagFact(scope, flag)),
        ...(program ? [{ id: `${scope} program`, value: program, name, ...statusOfProgram(program) }] : []),
      ];
    });
  return [...directives, ...commands];
}

const byId = (commands: readonly PlanCommand[]): Map<string, RunCommand> =>
  new Map(commands.flatMap((command) => (command.kind === 'run' ? [[command.id, command]] : [])));

/** The flags, programs and script lines in which a variant's commands differ. */
export function commandChanges(before: readonly PlanCommand[], after: readonly PlanCommand[]): InputChange[] {
  const [old, now] = [byId(before), byId(after)];
  // A workload has thousands of commands, and only a few texts.
  const found = new Map<string, InputChange[]>();
  for (const id of new Set([...old.keys(), ...now.keys()])) {
    const [own, other] = [old.get(id), now.get(id)];
    if (own?.text === other?.text && own?.script === other?.script) continue;
    cached(found, JSON.stringify([own?.text, own?.script, other?.text, other?.script]), () =>
      changesBetween(own ? factsOf(own) : [], other ? factsOf(other) : []),
    );
  }
  return [...found.values()].flat();
}
