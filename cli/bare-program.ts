import { Command } from 'commander';
import { version } from '../package.json';
import { forgetInputs } from './files';
import { printable } from './output';

const EXAMPLES = `
Examples:
  stepscope run --cluster dgx-h100 job.sh    where would this script's tasks land?
  stepscope run --cluster /etc/slurm job.sh  the same, on your own configuration
  stepscope run --slurm 24.11 job.sh         the same, in the release that you run
  stepscope check /etc/slurm                 find mistakes in the configuration

Results go to stdout and diagnostics to stderr. The exit code is 0 for success,
1 where the input has errors, and 2 for wrong usage.`;

/** It has no commands yet. */
export function bareProgram(): Command {
  return new Command('stepscope')
    .description('See where Slurm puts jobs, steps, tasks and GPUs, and why, with no cluster.')
    .version(version)
    .showHelpAfterError('Add --help to see how it is used.')
    .addHelpText('after', EXAMPLES)
    .configureOutput({ outputError: (text, write) => write(printable(text)) })
    .hook('preAction', forgetInputs)
    .exitOverride();
}
