import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { upTo } from '../../core/base/lists';
import { caseSchema } from '../../core/service/replay/case-format';
import { disagreement, formatCase, readCases, type Recording } from './cases';
import { FAMILIES, generateCase, type Family } from './families';
import { installSlurm } from './install';
import { findSlurm, NoSlurm, type Prefix } from './prefix';
import { asWritten, type Question } from './question';
import { confirmed, recordCommands } from './record';
import { recordScript } from './record-script';
import { scriptCaseSchema, type ScriptCase, type ScriptRecording } from './script-cases';

interface RecordingOptions {
  readonly out: string;
  readonly suite: string;
  readonly root?: string;
  readonly prefix?: Prefix;
  readonly openMpi?: string;
  readonly parallel: number;
  readonly once?: true;
  readonly log?: true;
  readonly score: boolean;
}

function score(paths: readonly string[]): void {
  for (const path of paths) {
    const cases = readCases(path);
    const misses = cases.flatMap((recording) => {
      const found = disagreement(recording);
      return found === null ? [] : [`  ${recording.id}: ${found}`];
    });
    console.log([...misses, `${path}: ${cases.length - misses.length} of ${cases.length} cases exact`].join('\n'));
    if (misses.length > 0 || cases.length === 0) process.exitCode = 1;
  }
}

async function recordAndScore(questions: readonly (Question | ScriptCase)[], options: RecordingOptions): Promise<void> {
  const { out, suite, openMpi, prefix = null, root = `/var/tmp/stepscope-slurm-${suite}` } = options;
  const slurm = { ...installSlurm(root, suite, prefix), showsLog: options.log === true, openMpi };
  const lines = questions.map(() => '');
  // Each case has namespaces of its own, and spends most of its time waiting. The takers share this iterator.
  const queue = questions.entries();
  async function takeCases(): Promise<void> {
    for (const [place, question] of queue) {
      const record = (): Promise<Recording | ScriptRecording> =>
        'script' in question ? recordScript(question, slurm) : recordCommands(question, slurm);
      try {
        lines[place] = `${formatCase(await (options.once ? record() : confirmed(record)))}\n`;
      } catch (error) {
        console.error(`${question.id} was not recorded: ${String(error)}`);
        process.exitCode = 1;
      }
      writeFileSync(out, lines.join(''));
    }
  }
  writeFileSync(out, '');
  await Promise.all(upTo(options.parallel).map(takeCases));
  if (options.score) score([out]);
}

function prefixIn(folder: string): Prefix {
  try {
    return findSlurm(folder);
  } catch (error) {
    throw error instanceof NoSlurm ? new InvalidArgumentError(error.message) : error;
  }
}

const program = new Command('npm run slurm --').description(
  'Records what real Slurm does, and scores Stepscope on it.',
);

const recording = (name: string): Command =>
  program
    .command(name)
    .requiredOption('--out <file>', 'where the recorded cases go')
    .option('--suite <name>', 'the Debian suite whose Slurm to install', 'forky')
    .option('--root <folder>', 'where to install it')
    .option('--prefix <folder>', 'a Slurm that you have installed, to run in the place of Debian’s', prefixIn)
    .option('--parallel <cases>', 'how many to record at a time', Number, 2 * availableParallelism())
    .option('--once', 'do not confirm each case by recording it again')
    .option('--no-score', 'only record, so that the cases stay unseen')
    .option('--log', 'print the daemons’ logs');

recording('record')
  .description('record and score the cases of a file')
  .argument('<file>')
  .option('--open-mpi <folder>', 'the prefix of an Open MPI, for scripts that call mpirun')
  .action((file: string, options: RecordingOptions) =>
    recordAndScore(
      readCases(file).map((written) =>
        'script' in written ? scriptCaseSchema.parse(written) : asWritten(caseSchema.parse(written)),
      ),
      options,
    ),
  );

recording('generate')
  .description('make random cases from seeds, and record and score them')
  .addArgument(new Argument('<family>').choices(FAMILIES))
  .option('--first <seed>', 'the first seed', Number, 1)
  .option('--count <cases>', 'how many', Number, 20)
  .action((family: Family, options: RecordingOptions & { first: number; count: number }) =>
    recordAndScore(
      upTo(options.count).map((place) => generateCase(family, options.first + place)),
      options,
    ),
  );

program.command('score').description('score recorded cases; needs no Slurm').argument('<files...>').action(score);

await program.parseAsync();
