import { at } from '../../base/lists';
import type { Diagnostic } from '../../model/diagnostic';
import type { Invocation } from '../../syntax/shell/actions';
import type { Origin } from '../records';
import type { World } from '../world';
import { AT_ONCE, type Invoked } from './invoked';
import { runControl } from './run-control';
import { runSubmission } from './run-submission';

/** Carries out one Slurm command. What is wrong with its text goes to `problems`. */
export function invoke(world: World, invocation: Invocation, origin: Origin, problems: Diagnostic[]): Invoked {
  const program = at(invocation.words, 0).text;
  if (program === 'salloc' || program === 'sbatch' || program === 'srun')
    return runSubmission(world, invocation, origin, program, problems);
  runControl(world, invocation, origin, problems);
  return AT_ONCE;
}
