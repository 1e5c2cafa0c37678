import type { Diagnostic } from '../../model/diagnostic';
import { isInherited, type Options } from '../../model/options';
import { errorAt } from '../../syntax/command/flags';
import type { WrittenComponent } from '../../syntax/command/submission';
import type { Invocation } from '../../syntax/shell/actions';
import { ASSUMED_SECONDS, durationOf } from '../durations';
import type { Origin } from '../records';
import { stepProgram } from '../steps/step-program';
import { submitSteps } from '../steps/submit-step';
import type { World } from '../world';
import { AT_ONCE, contextFor, type Invoked } from './invoked';

/** A quirk: srun remembers that SLURM_CPUS_PER_TASK was set for the component before, and takes it to be 0 for this one. */
function withStaleCpus(options: Options, before: Options | undefined): Options {
  const stale = before?.['cpus-per-task'];
  return stale &&
    isInherited(stale) &&
    !options['cpus-per-task'] &&
    isInherited(options['tres-per-task']) &&
    options['tres-per-task']?.value.cpus
    ? { ...options, 'cpus-per-task': { ...stale, value: 0 } }
    : options;
}

/** The steps of an srun inside a job: each component in the job's components that it names, or else in the next one. */
export function runSteps(
  world: World,
  invocation: Invocation,
  origin: Origin,
  parts: readonly WrittenComponent[],
  first: Options,
  setAside: readonly string[],
  problems: Diagnostic[],
): Invoked {
  const { job: id = 0, component = null } = first.jobid?.value ?? {};
  const named = world.jobWithId(id);
  const { span, environment } = invocation;
  if (!named) {
    const place = first.jobid?.origin.from === 'flag' ? first.jobid.origin.span : span;
    problems.push(errorAt(place, 'no-such-job', `There is no job ${id}.`));
    return AT_ONCE;
  }
  const groups = named.components[0] === named.key ? named.components : [named.key];
  if (
    groups.length > 1 &&
    parts.length === 1 &&
    component === null &&
    !first['het-group'] &&
    !environment.SLURM_HET_SIZE
  ) {
    problems.push(
      errorAt(span, 'no-component', `Job ${id} is heterogeneous. From outside it, name a component with --het-group.`),
    );
    return AT_ONCE;
  }
  const context = contextFor(invocation);
  const assumedSeconds = named.assumedSeconds ?? ASSUMED_SECONDS;
  const orders = parts.flatMap(({ flags }, place) => {
    const plain =
      place === 0 ? first : world.readOptions({ tool: 'srun', flags, group: null, span }, context, problems);
    const written = { flags, program: parts.slice(place).find((part) => part.program.length > 0)?.program ?? [] };
    return (groups.length > 1 ? (plain['het-group']?.value ?? [component ?? place]) : [0]).flatMap((group) => {
      const job = groups[group];
      if (job === undefined) {
        problems.push(errorAt(span, 'no-such-component', `The job has no component ${group}.`));
        return [];
      }
      const options = groups.length > 1 ? world.readOptions({ tool: 'srun', flags, group, span }, context, []) : plain;
      const read = stepProgram(world, invocation, origin, written, options, problems);
      const duration = durationOf(origin, read.program.words, assumedSeconds);
      return [{ ...read, origin, job, environment, duration, setAside }];
    });
  });
  if (problems.some(({ severity }) => severity === 'error')) return AT_ONCE;
  submitSteps(
    world,
    orders.map((order, place) => ({ ...order, options: withStaleCpus(order.options, orders[place - 1]?.options) })),
  );
  return { blocks: !first.async };
}
