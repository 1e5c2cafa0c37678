import type { Command } from 'commander';
import { createService, type PlanReport, type Simulation } from '../core/index';
import { pictureAt } from '../renderer/draw/picture';
import { pictureSvg } from '../renderer/draw/svg';
import { writeText } from './files';
import { addPlanOptions, loadPlan, type PlanOptions } from './load-plan';
import { EXIT, print, printJson, warn } from './output';
import { reportLines } from './run-text';

interface RunOptions extends PlanOptions {
  readonly json?: boolean;
  readonly svg?: string;
  readonly why?: boolean;
  readonly allTasks?: boolean;
  readonly fixes: boolean;
}

const TASKS_SHOWN = 16;

function tellProblems(file: string, { findings, problems }: PlanReport, inScript: boolean): void {
  for (const { file: name, line, severity, message } of findings) {
    if (severity !== 'info') warn(`${name}:${line}: ${severity}: ${message}`);
  }
  for (const { command, line, severity, message } of problems) {
    const place = inScript ? `${file}${line === null ? '' : `:${line}`}` : `${file}: command ${command}`;
    warn(`${place}${!inScript && line !== null ? `, line ${line}` : ''}: ${severity}: ${message}`);
  }
}

/** A script's job is over by the time the clock stops, so it is drawn as it stood once its first steps had started. */
function positionToDraw(simulation: Simulation): number {
  const { events, restPosition } = simulation;
  const hasSteps = (position: number): boolean =>
    pictureAt(simulation, position)
      .live.values()
      .some(({ work }) => work.kind === 'step');
  if (hasSteps(restPosition)) return restPosition;
  const later = events.findIndex(
    ({ time }, event) => event >= restPosition && events[event + 1]?.time !== time && hasSteps(event + 1),
  );
  return later < 0 ? restPosition : later + 1;
}

function run(file: string, options: RunOptions): void {
  const service = createService();
  const plan = loadPlan(service, file, options);
  const mostTasks = options.json || options.allTasks ? undefined : TASKS_SHOWN;
  const report = service.reportPlan({ plan, fixes: options.fixes, mostTasks });
  const [only, another] = plan.commands;
  tellProblems(file, report, options.cluster !== undefined && only?.kind === 'run' && !another);
  if (report.refused && report.played)
    warn('note: Slurm would not start until those errors are settled. None of them bears on where jobs land.');
  if (options.json) printJson(report);
  else if (report.played) print(reportLines(report, options.why ?? false).join('\n'));
  if (options.svg !== undefined && report.played) {
    const simulation = service.simulate({ plan });
    writeText(options.svg, pictureSvg(simulation, { title: plan.title, position: positionToDraw(simulation) }));
  }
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
    .argument('<file>', 'a plan; or with --cluster a batch script (- for standard input)');
  addPlanOptions(command)
    .option('--svg <file>', 'also draw the placement')
    .option('--why', "list each of the allocator's decisions")
    .option('--all-tasks', `list every task, not just the first ${TASKS_SHOWN} of a step`)
    .option('--no-fixes', 'do not search for fixes')
    .option('--json', 'print the whole report as JSON')
    .action(run);
}
