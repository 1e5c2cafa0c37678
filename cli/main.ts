import { failure, isFileError } from './files';
import { createProgram } from './program';
import { EXIT, InputError, warn } from './output';
import { CommanderError } from 'commander';

// A reader such as `head` may leave before we have finished.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

// The command waits a turn, so that the launcher can tune the engine first.
Promise.resolve(createProgram())
  .then((program) => program.parseAsync())
  .catch((error: unknown) => {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.badUsage;
      return;
    }
    const problem = isFileError(error) ? failure(error.path, error) : error;
    if (!(problem instanceof InputError)) throw problem;
    warn(`stepscope: ${problem.message}`);
    process.exitCode = EXIT.badInput;
  });
