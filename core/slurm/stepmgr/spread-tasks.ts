import { at } from '../../base/lists';
import { usesOneThread, type Attempt } from './attempt';
import { GresSurvey } from './gres-room';
import type { PickedNodes } from './pick-nodes';
import { layTasks, type NodeRoom } from './task-layout';

/** The ranks of each picked node; null where one of them turns out to have no room. */
export function spreadTasks(attempt: Attempt, picked: PickedNodes): number[][] | null {
  const { request, job, usage, tracksMemory, cluster } = attempt;
  const gres = new GresSurvey(attempt);
  const rooms: NodeRoom[] = [];
  for (const [place, index] of picked.nodes.entries()) {
    const [held, used] = [at(job.nodes, index), at(usage.nodes, index)];
    const { threadsPerCore } = held.node.type;
    const oneThread = usesOneThread(attempt);
    const count = (cpus: number): number => (oneThread ? Math.floor(cpus / threadsPerCore) : cpus);
    const wholeCores = !oneThread && request.tasksPerCore === 1 ? (attempt.threadsPerCore ?? threadsPerCore) : 0;
    const free = count(held.cpus) - (request.overlap ? 0 : count(used.cpus));
    // Memory that other steps hold counts here even against an overlapping step.
    const spare = held.memory - used.memory;
    const byMemory =
      tracksMemory && request.memory?.per === 'cpu' && request.memory.mebibytes > 0 && spare >= 0
        ? Math.floor(spare / request.memory.mebibytes)
        : Infinity;
    const where = {
      first: place === 0,
      last: place === picked.nodes.length - 1,
      testMemory: tracksMemory && !request.memory?.mebibytes,
    };
    const cpus =
      free <= 0 ? 1 : Math.min(free, byMemory, gres.roomOn(index, request.overlap ? 'all' : 'free', where).cpus);
    if (byMemory === 0) {
      const shortage = { needed: request.memory?.mebibytes ?? 0, free: spare, total: held.memory };
      attempt.decisions.push({
        kind: 'node-ruled-out',
        node: held.node.index,
        resource: 'memory',
        whole: false,
        ...shortage,
      });
    }
    if (cpus <= 0) return null;
    rooms.push({ name: held.node.name, cpus, cpusPerTask: Math.max(attempt.cpusPerTask, wholeCores) });
  }
  const ranks = layTasks({ ...request, tasks: picked.tasks }, rooms, cluster.settings);
  attempt.decisions.push({
    kind: 'tasks-laid',
    distribution: request.distribution,
    counts: ranks.map(({ length }) => length),
  });
  return ranks;
}
