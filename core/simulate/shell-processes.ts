import type { Invocation, Program } from '../syntax/shell/actions';
import { elapsed, isLive, type AnyRecord, type ShellProcess, type WorkKey } from './records';
import { endStep } from './steps/step-life';
import type { World } from './world';

const stillWaits = (children: ShellProcess['children'], waitsFor: ShellProcess['waitsFor']): boolean =>
  typeof waitsFor === 'string' ? children.length > 0 : (waitsFor ?? []).some((pid) => children.includes(pid));

function finishShellProcess(world: World, { id, pid, parent, job }: ShellProcess): void {
  world.shellProcesses.delete(id);
  const above = parent === null ? undefined : world.shellProcesses.get(parent);
  // A batch job ends with its script, and takes the steps that the script did not wait for with it.
  if (parent === null && job !== null) world.finished.push(job);
  if (!above) return;
  const children = above.children.filter((other) => other !== pid);
  const released = above.waitsFor === 'any' || (above.waitsFor !== null && !stillWaits(children, above.waitsFor));
  world.shellProcesses.set(above.id, { ...above, children, waitsFor: released ? null : above.waitsFor });
  if (released) world.wake(above.id);
}

/** srun cancels its step when it is killed. */
function killChildren(world: World, parent: number, pids: readonly number[] | 'all'): void {
  const children = [...world.shellProcesses.values()].filter(
    (shellProcess) => shellProcess.parent === parent && (pids === 'all' || pids.includes(shellProcess.pid)),
  );
  for (const child of children) {
    killChildren(world, child.id, 'all');
    finishShellProcess(world, world.shellProcesses.get(child.id) ?? child);
    const steps = child.job === null ? [] : world.job(child.job).liveSteps;
    for (const key of steps) if (world.step(key).origin.shellProcess === child.id) endStep(world, key, 'cancelled');
  }
}

const ownerOf = ({ records }: World, { step, job }: ShellProcess): AnyRecord | undefined =>
  records.get(step ?? job ?? '');

/** A script stands still while its job is suspended, and its `sleep`, which stands for work, ends so much later. */
export function isHeldUp(world: World, id: number): boolean {
  const shellProcess = world.shellProcesses.get(id);
  const owner = shellProcess && ownerOf(world, shellProcess);
  if (!owner || !isLive(owner)) return false;
  const { clock } = owner;
  if (clock.pausedSince !== null) {
    world.shellProcesses.set(id, { ...shellProcess, isStopped: true });
    return true;
  }
  const left = clock.paused > 0 ? shellProcess.sleepsUntil - elapsed(clock, world.now) : 0;
  if (left > 1e-6) world.timers.add(world.now + left, { kind: 'resume-script', shellProcess: id });
  return left > 1e-6;
}

export function continueScripts(world: World, job: WorkKey): void {
  for (const shellProcess of world.shellProcesses.values()) {
    const owner = shellProcess.isStopped ? ownerOf(world, shellProcess) : undefined;
    if ((owner?.kind === 'step' ? owner.job : owner?.key) !== job) continue;
    world.shellProcesses.set(shellProcess.id, { ...shellProcess, isStopped: false });
    world.wake(shellProcess.id);
  }
}

/** Runs a shell process up to its next Slurm command or program, which it gives; null where it sleeps, waits or ends first. */
export function advanceShellProcess(
  world: World,
  id: number,
): { shellProcess: ShellProcess; invocation: Invocation | Program } | null {
  const before = world.shellProcesses.get(id);
  const action = before?.actions[before.next];
  if (!before) return null;
  if (!action) {
    finishShellProcess(world, before);
    return null;
  }
  const poolSize = action.kind === 'wait' ? action.poolSize : undefined;
  const waits =
    action.kind === 'wait' && stillWaits(before.children, action.children) && before.children.length >= (poolSize ?? 0);
  const clock = action.kind === 'sleep' ? ownerOf(world, before)?.clock : undefined;
  const shellProcess = {
    ...before,
    // A full pool is looked at again each time that a worker ends.
    next: waits && poolSize ? before.next : before.next + 1,
    children: action.kind === 'fork' ? [...before.children, action.pid] : before.children,
    waitsFor: waits ? action.children : null,
    sleepsUntil: clock && action.kind === 'sleep' ? elapsed(clock, world.now) + action.seconds : 0,
  };
  world.shellProcesses.set(id, shellProcess);
  if (action.kind === 'run' || action.kind === 'program') return { shellProcess, invocation: action };
  if (action.kind === 'fork')
    world.startShellProcess({ ...shellProcess, actions: action.actions, parent: id }, action.pid);
  if (action.kind === 'kill') killChildren(world, id, action.children);
  if (!waits)
    world.timers.add(world.now + (action.kind === 'sleep' ? action.seconds : 0), {
      kind: 'resume-script',
      shellProcess: id,
    });
  return null;
}
