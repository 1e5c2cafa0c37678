import { CommanderError, type Command } from 'commander';
import { failure, isFileError } from './files';
import { EXIT, InputError, warn } from './output';

function report(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.badUsage;
    return;
  }
  const problem = isFileError(error) ? failure(error.path, error) : error;
  if (!(problem instanceof InputError)) throw problem;
  warn(`stepscope: ${problem.message}`);
  process.exitCode = EXIT.badInput;
}

/** Runs a program on the process's arguments. */
export function start(program: Command): void {
  // A reader such as `head` may leave before we have finished.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
    process.exit();
  });
  // All is written by then, and Node would take its time over tidying up.
  process.on('beforeExit', () => process.exit());
  // The command waits a turn, so that the launcher can tune the engine first.
  Promise.resolve()
    .then(() => program.parseAsync())
    .catch(report);
}
