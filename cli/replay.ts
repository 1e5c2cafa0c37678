import type { Command } from 'commander';
import { CURRENT_RELEASE, notModelledNote, readCase, replayCase } from '../core/app';
import { readText } from './files';
import { EXIT, printJson, warn } from './output';
import { releaseOption, type ReleaseOption } from './release-option';

/** A file of cases holds many plans' worth. */
const MOST_BYTES = 500_000_000;

function replay(file: string, options: ReleaseOption): void {
  for (const [index, line] of readText(file, MOST_BYTES).split('\n').entries()) {
    if (line.trim() === '') continue;
    const read = readCase(line);
    if (read.ok) {
      const { slurm = options.slurm ?? CURRENT_RELEASE } = read.value;
      const note = notModelledNote(slurm);
      if (note !== null) warn(`${file}:${index + 1}: warning: ${note} That one is played.`);
      printJson(replayCase({ ...read.value, slurm }), 0);
    } else {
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
    .addOption(releaseOption(`${CURRENT_RELEASE}; a case’s own "slurm" comes first`))
    .action(replay);
}
