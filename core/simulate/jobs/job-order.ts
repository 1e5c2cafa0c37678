import { at } from '../../base/lists';
import { baseName } from '../../base/paths';
import type { Options } from '../../model/options';
import type { Environment, Tool } from '../../model/request';
import { showUnknowns } from '../../syntax/shell/scope';
import type { Duration, JobRecord, Origin } from '../records';
import type { StepProgram } from '../steps/followed-step';

/** What salloc, sbatch or srun is about to ask for. */
export interface JobOrder {
  readonly origin: Origin;
  readonly tool: Tool;
  readonly components: readonly { readonly options: Options; readonly program: StepProgram }[];
  readonly environment: Environment;
  readonly duration: Duration | null;
  readonly script: string | null;
  readonly scriptArguments: readonly string[];
}

export type Submission = NonNullable<JobRecord['submission']>;

export function nameOf({ tool, components }: JobOrder, place: number): string {
  const { options, program } = at(components, place);
  return (
    options['job-name']?.value ??
    at(components, 0).options['job-name']?.value ??
    (program.words[0] === undefined ? undefined : baseName(showUnknowns(program.words[0]))) ??
    (options.wrap ? 'wrap' : options['no-shell'] ? 'no-shell' : tool === 'salloc' ? 'interactive' : tool)
  );
}
