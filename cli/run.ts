import type { Command } from 'commander';
import { createService, formatRanges, groupBy, shellWord, type PlanReport } from '../core/app';
import { assumptionLines } from './assumption-text';
import { checkOutputs, writeText } from './files';
import { addPlanOptions, loadPlan, type PlanOptions } from './load-plan';
import { EXIT, print, printJson, warn } from './output';
import { headLines, sayingOnce } from './run-head';
import { tellOfOtherReleases } from './run-releases';
import { drawPlan } from './run-picture';
import { TASKS_SHOWN } from './run-tables';
import { detailLines } from './run-text';

interface RunOptions extends PlanOptions {
  readonly json?: boolean;
  readonly svg?: string;
  readonly step?: string;
  readonly osIds?: boolean;
  readonly why?: boolean;
  readonly allTasks?: boolean;
  readonly fixes: boolean;
}

function howToSupply({ supply }: PlanReport['problems'][number]): string {
  if (supply?.file !== undefined) return ` Put ${supply.file} in the script’s folder.`;
  const value = { turns: 'TURNS', condition: 'true', value: 'VALUE' }[supply?.asks ?? 'value'];
  if (supply?.expression === undefined) return '';
  const other = supply.asks === 'condition' ? ' (or false)' : '';
  return ` Supply it with --set ${shellWord(`${supply.expression}=${value}`)}${other}`;
}

function tellProblems(
  file: string,
  { findings, problems, refused, played, modernised }: PlanReport,
  inScript: boolean,
): void {
  for (const { file: name, line, severity, message } of findings) {
    if (severity !== 'info') warn(`${name}:${line}: ${severity}: ${message}`);
  }
  for (const [problem, ...again] of groupBy(problems, ({ command, message }) => `${command} ${message}`).values()) {
    if (!problem) continue;
    const { command, line, severity } = problem;
    const lines = again.flatMap((other) => other.line ?? []);
    const message =
      problem.message +
      (lines.length > 0 ? ` So too on line${lines.length > 1 ? 's' : ''} ${formatRanges(lines)}.` : '');
    const place = inScript ? `${file}${line === null ? '' : `:${line}`}` : `${file}: command ${command}`;
    warn(
      `${place}${!inScript && line !== null ? `, line ${line}` : ''}: ${severity}: ${message}${howToSupply(problem)}`,
    );
  }
  if (modernised) warn([`note: ${modernised.note}`, ...modernised.changes.map((change) => `  ${change}`)].join('\n'));
  else if (refused && played)
    warn('note: Slurm would not start until those errors are settled. None of them bears on where jobs land.');
}

function run(file: string, options: RunOptions, command: Command): void {
  if (options.svg === undefined && (options.step !== undefined || options.osIds))
    command.error('error: --step and --os-ids say what --svg draws, so give --svg too', { exitCode: EXIT.badUsage });
  const service = createService();
  const plan = loadPlan(service, file, options);
  if (options.svg !== undefined) checkOutputs([options.svg]);
  const mostTasks = options.json || options.allTasks ? undefined : TASKS_SHOWN;
  const report = service.reportPlan({ plan, fixes: options.fixes, mostTasks });
  const [only, another] = plan.commands;
  const isText = !options.json && report.played;
  const once = sayingOnce();
  // The answer comes before the warnings, also where both go to one terminal.
  if (isText) print([...headLines(report, once), ...assumptionLines(report.assumptions)].join('\n'));
  tellProblems(file, report, only?.kind === 'run' && only.script !== undefined && !another);
  if (isText) print(detailLines(report, options, once).join('\n'));
  if (isText && options.fixes) tellOfOtherReleases(service, plan, report);
  if (options.json) printJson(report);
  if (options.svg !== undefined && report.played) writeText(options.svg, drawPlan(service, plan, options));
  if (report.refused || report.problems.some(({ severity }) => severity === 'error')) process.exitCode = EXIT.badInput;
}

export function addRunCommand(program: Command): void {
  const command = program
    .command('run')
    .summary('play a batch script or a plan: placements, waits, hazards and fixes')
    .description(
      'Play a batch script or a plan, and print where each job and step lands, why any waits, and what would fix it. ' +
        'Nothing is executed.',
    )
    .argument('<file>', 'a batch script or a plan (- for standard input)');
  addPlanOptions(command)
    .option('--svg <file>', 'also draw the placement')
    .option(
      '--step <id>',
      'the step whose ranks and GPUs --svg draws, such as 1.0 (default: the first that is running)',
    )
    .option('--os-ids', 'with --svg, number CPUs as the kernel does')
    .option('--why', "list each of the allocator's decisions")
    .option('--all-tasks', `list every step and task, not just the first ${TASKS_SHOWN} tasks of steps that differ`)
    .option('--no-fixes', 'do not search for fixes')
    .option('--json', 'print the whole report as JSON')
    .action(run);
}
