import { Copy } from 'lucide-react';
import type { ReactElement } from 'react';
import { counted, formatRanges, type ClusterView, type Inspection, type TaskView } from '../../../core';
import { copyText } from '../../state/notices';
import { pickRank, usePickedRank } from '../../state/picked-rank';
import { setApp } from '../../state/store';
import { Button } from '../../ui/button';
import { VirtualList } from '../../ui/virtual-list';
import { Facts } from './facts';
import { gpuNumbers, helloJobstep } from './task-text';

const ENDED = { exited: 'exited', killed: 'killed: its job lost this node' } as const;

function detailsOf(task: TaskView, node: string): [string, string][] {
  const details: [string, string | false][] = [
    ['Node', node],
    ['Mask asked for', task.mask !== null && formatRanges(task.maskCpus)],
    ['Can run on', formatRanges(task.cpus)],
    ['Memory domains', task.memoryDomains !== null && formatRanges(task.memoryDomains)],
    ['GPU on the node', gpuNumbers(task, 'node')],
    ['GPU in the job', gpuNumbers(task, 'job')],
    ['GPU in the task', gpuNumbers(task, 'task')],
    ...Object.entries(task.environment),
  ];
  return details.flatMap(([name, value]) => (value ? [[name, value] as [string, string]] : []));
}

export function TaskTable({
  inspection: { key, tasks, taskCount },
  cluster,
}: {
  inspection: Inspection;
  cluster: ClusterView;
}): ReactElement {
  const opened = usePickedRank(({ picked }) => (picked?.work === key ? picked.rank : null));
  const running = tasks.filter(({ ended }) => ended === null);
  function toggle({ rank, node, threads, gpus }: TaskView): void {
    const perCore = cluster.types[cluster.nodes[node]?.type ?? 0]?.threadsPerCore ?? 1;
    const spotlight = {
      nodes: [node],
      threads,
      cores: threads.map((thread) => Math.floor(thread / perCore)),
      gres: { name: 'gpu', devices: gpus.map((gpu) => gpu.node) },
    };
    setApp({ spotlight: opened === rank ? null : spotlight });
    pickRank(opened === rank ? null : { work: key, node, rank });
  }
  return (
    <div className="tasks">
      <div className="task-cells task-head" aria-hidden>
        <span>Rank</span>
        <span>Node</span>
        <span>OS CPUs</span>
        <span>GPU</span>
      </div>
      <VirtualList className="task-rows" aria-label="Tasks" tabIndex={-1} items={tasks} rowHeight={46}>
        {(task) => {
          const node = cluster.nodes[task.node]?.name ?? '';
          const [name, value] =
            Object.entries(task.environment)
              .sort(([a], [b]) => a.localeCompare(b))
              .find(([variable]) => /VISIBLE_DEVICES|AFFINITY_MASK|ORDINAL/.test(variable)) ?? [];
          return (
            <div className={`task ${task.ended ? 'ended' : ''}`}>
              <button type="button" aria-expanded={opened === task.rank} onClick={() => toggle(task)}>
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
                  </span>
                  <span className={task.local === false ? 'danger' : ''}>
                    <span className="unseen">GPU </span>
                    {formatRanges(task.gpus.map(({ node }) => node)) || '–'}
                    {task.local === false && ' far'}
                  </span>
                </span>
                <code className="muted">
                  <span>{task.ended ? ENDED[task.ended] : (task.mask ?? 'unbound')}</span>
                  {name && !task.ended && (
                    <span>
                      {name}={value}
                    </span>
                  )}
                </code>
              </button>
              {opened === task.rank && <Facts entries={detailsOf(task, node)} />}
            </div>
          );
        }}
      </VirtualList>
      <div className="row task-foot">
        <span className="grow muted">
          {tasks.length < taskCount ? `First ${tasks.length} of ${taskCount} tasks` : counted(taskCount, 'task')}
          {running.length < tasks.length && `, ${tasks.length - running.length} ended`}
        </span>
        <Button
          small
          look="quiet"
          icon={Copy}
          onClick={() => copyText(helloJobstep(running, cluster), 'the tasks in hello_jobstep’s format')}
        >
          Copy as text
        </Button>
      </div>
    </div>
  );
}
