import { Copy } from 'lucide-react';
import type { ReactElement } from 'react';
import { counted, type ClusterView, type Inspection, type TaskView } from '../../../core/app';
import { copyText } from '../../state/notices';
import { pickRank, usePickedRank } from '../../state/picked-rank';
import { setApp } from '../../state/store';
import { Button } from '../../ui/button';
import { VirtualList } from '../../ui/virtual-list';
import { TaskRow } from './task-row';
import { helloJobstep } from './task-text';

export function TaskTable({
  inspection: { key, tasks, taskCount },
  cluster,
}: {
  inspection: Inspection;
  cluster: ClusterView;
}): ReactElement {
  const opened = usePickedRank(({ picked }) => (picked?.work === key ? picked.row : null));
  const running = tasks.filter(({ ended }) => ended === null);
  const launcher = tasks.find((task) => task.launcher !== null)?.launcher;
  const all = launcher ? `${counted(taskCount, 'process', 'processes')} of ${launcher}` : counted(taskCount, 'task');
  function toggle({ node, threads, gpus }: TaskView, row: number): void {
    const perCore = cluster.types[cluster.nodes[node]?.type ?? 0]?.threadsPerCore ?? 1;
    const spotlight = {
      nodes: [node],
      threads,
      cores: threads.map((thread) => Math.floor(thread / perCore)),
      gres: { name: 'gpu', devices: gpus.map((gpu) => gpu.node) },
    };
    setApp({ spotlight: opened === row ? null : spotlight });
    pickRank(opened === row ? null : { work: key, node, row });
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
        {(task, row) => (
          <TaskRow
            task={task}
            node={cluster.nodes[task.node]?.name ?? ''}
            isOpen={opened === row}
            onToggle={() => toggle(task, row)}
          />
        )}
      </VirtualList>
      <div className="row task-foot">
        <span className="grow muted">
          {tasks.length < taskCount ? `First ${tasks.length} of ${all}` : all}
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
