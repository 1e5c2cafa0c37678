import { counted, formatMemory, sumBy, unique, type WorkReport } from '../core/app';
import { paint, table } from './output';

export const TASKS_SHOWN = 16;

type TaskRow = WorkReport['tasks'][number];
type ProcessRow = TaskRow | TaskRow['processes'][number];

/** Columns that are empty in every row are left out. */
export function tableOf(heading: readonly string[], rows: readonly (readonly string[])[]): string[] {
  const used = heading.map((_, column) => rows.some((row) => row[column]));
  return rows.length === 0 ? [] : table([heading, ...rows].map((row) => row.filter((_, column) => used[column])));
}

/** What Slurm gave a task, as far as a wrapper has changed it. */
function givenBySlurm({ fromSlurm, effectiveCpus, visibleDevices, gpus }: TaskRow): string {
  const isSameGpus = fromSlurm.visibleDevices === visibleDevices && fromSlurm.gpus.join() === gpus.join();
  const given =
    fromSlurm.gpus.length > 0 ? `GPU${fromSlurm.gpus.length > 1 ? 's' : ''} ${fromSlurm.gpus.join()}` : 'no GPU';
  return [fromSlurm.effectiveCpus !== effectiveCpus && `CPUs ${fromSlurm.effectiveCpus}`, !isSameGpus && given]
    .filter(Boolean)
    .join('; ');
}

/** A launcher's workers, or a shell's programs, stand in the place of the task that starts them. */
function taskTable({ tasks, taskCount }: WorkReport, all: boolean): string[] {
  const processes = tasks.flatMap((task) =>
    (task.processes.length > 0 ? task.processes : [task]).map((process: ProcessRow) => ({ task, process })),
  );
  const shown = all ? processes : processes.slice(0, TASKS_SHOWN);
  const namesPrograms = unique(processes.map(({ process }) => process.program)).length > 1;
  const rows = shown.map(({ task, process }) => {
    const { node, cpus, gpus, visibleDevices, program, unknown } = process;
    const worker = 'worker' in process ? process.worker : null;
    return [
      String(task.rank),
      worker ? `${worker.launcher} ${worker.rank}` : '',
      namesPrograms ? program.replace(/^.*\//, '') : '',
      node,
      `${cpus ?? 'unbound'}${unknown.cpus ? ' (?)' : ''}`,
      `${gpus.join()}${unknown.gpus && gpus.length > 0 ? ' (?)' : ''}`,
      visibleDevices ?? '',
      givenBySlurm(task),
    ];
  });
  const hasChildren = sumBy(tasks, (task) => task.processes.length) > 0;
  const more = [
    hasChildren &&
      processes.length > shown.length &&
      counted(processes.length - shown.length, 'more process', 'more processes'),
    taskCount > tasks.length && counted(taskCount - tasks.length, 'more task'),
  ].filter(Boolean);
  return [
    ...tableOf(['RANK', 'WORKER', 'PROGRAM', 'NODE', 'CPUS', 'GPUS', 'SEES AS', 'SLURM GAVE'], rows),
    ...(more.length > 0 ? [paint('dim', `and ${more.join(' and ')} (--all-tasks lists them)`)] : []),
  ];
}

/** What a job or a step holds, and where a step's tasks finally run. */
export function placementLines(work: WorkReport, all: boolean): string[] {
  const held = work.nodes.map(({ hosts, cores, memory, gres }) => [
    hosts,
    cores,
    memory > 0 ? formatMemory(memory) : '',
    gres,
  ]);
  return [...tableOf(['NODES', 'CORES', 'MEMORY', 'GRES'], held), ...taskTable(work, all)];
}
