import type { Command } from 'commander';
import { readCase, replayCase } from '../core/app';
import { readText } from './files';
import { EXIT, printJson, warn } from './output';

/** A file of cases holds many plans' worth. */
const MOST_BYTES = 500_000_000;

function replay(file: string): void {
  for (const [index, line] of readText(file, MOST_BYTES).split('\n').entries()) {
    if (line.trim() === '') continue;
    const read = readCase(line);
    if (read.ok) printJson(replayCase(read.value), 0);
    else {
      warn(`${file}:${index + 1}: error: ${read.problem}`);
      process.exitCode = EXIT.badInput;
    }
  }
}

export function addReplayCommand(program: Command): void {
  program
    .command('replay')
    .summary('play cases in the form in which real Slurm was recorded')
    .description('Play recorded cases, one JSON object a line, and print one line of JSON results for each.')
    .argument('<file>', 'the cases, or - for standard input')
    .option('--json', 'accepted for symmetry: the results are always JSON')
    .action(replay);
}
