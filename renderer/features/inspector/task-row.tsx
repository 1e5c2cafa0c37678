import type { ReactElement } from 'react';
import { formatRanges, type TaskView } from '../../../core/app';
import { Facts } from './facts';
import { gpuNumbers, originWords } from './task-text';
import './task-row.css';

const ENDED = { exited: 'exited', killed: 'killed: its job lost this node' } as const;

function detailsOf(task: TaskView, node: string): [string, string][] {
  const { fromSlurm } = task;
  const details: [string, string | false | undefined][] = [
    ['Node', node],
    ['Program', task.program],
    ['Mask asked for', task.mask !== null && formatRanges(task.maskCpus)],
    ['Can run on', formatRanges(task.cpus)],
    ['Memory domains', task.memoryDomains !== null && formatRanges(task.memoryDomains)],
    ['GPU on the node', gpuNumbers(task, 'node')],
    ['GPU in the job', gpuNumbers(task, 'job')],
    ['GPU in the task', gpuNumbers(task, 'task')],
    ...Object.entries(task.environment),
    ['CPUs from Slurm', fromSlurm !== null && formatRanges(fromSlurm.cpus)],
    ['GPUs from Slurm', fromSlurm !== null && gpuNumbers(fromSlurm, 'node')],
  ];
  return details.flatMap(([name, value]) => (value ? [[name, value] as [string, string]] : []));
}

interface TaskRowProps {
  readonly task: TaskView;
  readonly node: string;
  readonly isOpen: boolean;
  readonly onToggle: () => void;
}

export function TaskRow({ task, node, isOpen, onToggle }: TaskRowProps): ReactElement {
  const { ended, visible, unknown } = task;
  const origin = originWords(task);
  return (
    <div className={`task ${ended ? 'ended' : ''}`}>
      <button type="button" aria-expanded={isOpen} onClick={onToggle}>
        <span className="task-cells">
          <strong>
            <span className="unseen">Rank </span>
            {task.rank}
          </strong>
          <span className="clip from-start" title={node}>
            <bdi>{node}</bdi>
          </span>
          <span>
            <span className="unseen">CPUs </span>
            {formatRanges(task.cpus).replaceAll(',', ',\u200b')}
            {unknown.cpus !== undefined && ' ?'}
          </span>
          <span className={task.local === false ? 'danger' : ''}>
            <span className="unseen">GPU </span>
            {formatRanges(task.gpus.map((gpu) => gpu.node)) || '–'}
            {unknown.gpus !== undefined && ' ?'}
            {task.local === false && ' far'}
          </span>
        </span>
        <code className="muted">
          <span>{ended ? ENDED[ended] : (task.mask ?? 'unbound')}</span>
          {visible && !ended && <span>{visible.join('=')}</span>}
        </code>
        {origin !== '' && <span className="task-origin muted">{origin}</span>}
      </button>
      {isOpen && <Facts entries={detailsOf(task, node)} />}
    </div>
  );
}
