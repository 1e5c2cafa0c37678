import type { Invocation } from '../syntax/shell/actions';
import type { Thread } from './records';
import type { World } from './world';

export function startThread(
  world: World,
  thread: Pick<Thread, 'command' | 'path' | 'job' | 'actions' | 'parent'>,
): void {
  const id = world.nextThread++;
  world.threads.set(id, { ...thread, id, next: 0, children: 0, waitsFor: null });
  world.wake(id);
}

function finishThread(world: World, { id, parent, job }: Thread): void {
  world.threads.delete(id);
  const above = parent === null ? undefined : world.threads.get(parent);
  // A batch job ends with its script, and takes the steps that the script did not wait for with it.
  if (parent === null && job !== null) world.finished.push(job);
  if (!above) return;
  const released = above.waitsFor === 'any' || (above.waitsFor === 'all' && above.children === 1);
  world.threads.set(above.id, { ...above, children: above.children - 1, waitsFor: released ? null : above.waitsFor });
  if (released) world.wake(above.id);
}

/** Runs a thread up to its next Slurm command, which it gives; null where it sleeps, waits or ends first. */
export function advanceThread(world: World, id: number): { thread: Thread; invocation: Invocation } | null {
  const before = world.threads.get(id);
  const action = before?.actions[before.next];
  if (!before) return null;
  if (!action) return (finishThread(world, before), null);
  const waits = action.kind === 'wait' && before.children > 0;
  const thread = {
    ...before,
    next: before.next + 1,
    children: before.children + (action.kind === 'fork' ? 1 : 0),
    waitsFor: waits ? (action.any ? ('any' as const) : ('all' as const)) : null,
  };
  world.threads.set(id, thread);
  if (action.kind === 'run') return { thread, invocation: action };
  if (action.kind === 'fork') startThread(world, { ...thread, actions: action.actions, parent: id });
  if (!waits)
    world.timers.add(world.now + (action.kind === 'sleep' ? action.seconds : 0), { kind: 'resume-thread', thread: id });
  return null;
}
