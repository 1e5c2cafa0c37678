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
    } else if (error instanceof InputError) {
      warn(`stepscope: ${error.message}`);
      process.exitCode = EXIT.badInput;
    } else throw error;
  });
