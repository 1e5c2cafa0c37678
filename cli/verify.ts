import { InvalidArgumentError, type Command } from 'commander';
import { createService, passwordNotice, type CheckedStep, type CheckResult, type Sighting } from '../core/app';
import { readText } from './files';
import { addPlanOptions, loadPlan, type PlanOptions } from './load-plan';
import { EXIT, InputError, paint, print, printJson, table, warn, wrap } from './output';
import { releaseOption, type ReleaseOption } from './release-option';

interface VerifyOptions extends PlanOptions {
  readonly job?: string;
  readonly json?: boolean;
}

const sighting = (seen: Sighting | null): string =>
  seen
    ? `${seen.node} cpus ${seen.cpus}${seen.gpus && ` gpus ${seen.gpus}`}${seen.visible && ` as ${seen.visible}`}`
    : '-';

function stepLines({ text, predicted, real, error, same, cutOff, tasks }: CheckedStep): string[] {
  if (cutOff) return [`${paint('yellow', 'cut off')} ${paint('cyan', text)}`, ''];
  const rows = tasks.map((task) => [
    String(task.rank),
    sighting(task.predicted),
    sighting(task.real),
    task.differs.join(', '),
  ]);
  return [
    `${same ? paint('green', 'same   ') : paint('red', 'differs')} ${paint('cyan', text)}`,
    ...(predicted === 'running' && real === 'running' ? [] : [`  predicted ${predicted}, really ${real}`]),
    ...(error ? [`  ${paint('dim', error)}`] : []),
    ...(rows.length > 0
      ? table([['RANK', 'PREDICTED', 'REAL', 'DIFFERS IN'], ...rows]).map((line) => `  ${line}`)
      : []),
    '',
  ];
}

const resultLines = ({ steps, notes, verdict }: CheckResult): string[] => [
  ...steps.flatMap(stepLines),
  ...notes.flatMap((note) => wrap(note)),
  paint('bold', verdict),
];

function verify(file: string, output: string | undefined, options: VerifyOptions): void {
  const service = createService();
  const plan = loadPlan(service, file, options);
  const jobs = service.listCheckableJobs({ plan });
  const job = jobs.find(({ id }) => id === options.job)?.key;
  if (options.job !== undefined && job === undefined) {
    throw new InputError(
      `Job ${options.job} has no steps to check. These do: ${jobs.map(({ id }) => id).join(', ') || 'none'}.`,
    );
  }
  if (output === undefined) {
    const script = service.exportCheck({ plan, job });
    if (!script.ok) throw new InputError(`${file}: ${script.problem}`);
    return options.json ? printJson({ script: script.value }) : print(script.value.trimEnd());
  }
  const result = service.importCheck({ plan, job, output: readText(output) });
  if (!result.ok) throw new InputError(`${output}: ${result.problem}`);
  const checked = jobs.find(({ key }) => key === result.value.job)?.id;
  if (job !== undefined && result.value.job !== job)
    warn(`${output}: warning: this is the output for job ${checked}, so it is compared with that job.`);
  if (options.json) printJson(result.value);
  else print(resultLines(result.value).join('\n'));
  if (result.value.steps.some(({ same }) => !same)) process.exitCode = EXIT.badInput;
}

function jobId(text: string): string {
  if (!/^\d+(_\d+)?$/.test(text)) throw new InvalidArgumentError('Give an id as "stepscope run" prints it.');
  return text;
}

export function addVerifyCommand(program: Command): void {
  const command = program
    .command('verify')
    .summary('check the prediction against your own cluster')
    .description(
      "Without OUTPUT, print a batch script that records each task's real node, CPUs and GPUs. " +
        'With what that job printed, set prediction and reality side by side; the exit code is 1 if they differ, or if it is cut off.',
    )
    .argument('<file>', 'a batch script or a plan')
    .argument('[output]', 'what the check job printed');
  addPlanOptions(command)
    .option('--job <id>', 'the job to check (default: the first with steps, or the one that OUTPUT is of)', jobId)
    .option('--json', 'print JSON')
    .action(verify);
}

export function addScriptCommand(program: Command): void {
  program
    .command('script')
    .description('print a plan as a script that runs on a cluster')
    .argument('<plan>', 'a plan file, or a batch script')
    .option('--for-others', 'keep only what bears on placement: no arguments, setup lines or other variables')
    .addOption(releaseOption())
    .action((file: string, { forOthers, slurm }: ReleaseOption & { forOthers?: boolean }) => {
      const service = createService();
      const script = service.exportScript({ plan: loadPlan(service, file, { slurm }), forOthers });
      if (passwordNotice([{ name: 'job.sh', text: script }]) !== null)
        warn(`${file}: warning: the script holds a password or a token. To hand it on, use --for-others.`);
      print(script.trimEnd());
    });
}
