import type { StepNode } from '../../model/step';
import type { StepRecord } from '../records';

/** Why a step's tasks on one node are gone while it runs on elsewhere. */
export type TaskEnd = 'exited' | 'killed';

export function taskEndOn({ finishedOn, lostOn }: StepRecord, { node }: StepNode): TaskEnd | null {
  if (finishedOn.includes(node.name)) return 'exited';
  return lostOn.includes(node.name) ? 'killed' : null;
}

/** Where a step holds cores. Its placement goes on naming nodes that its job has lost, as Slurm's node list does. */
export function heldParts({ placement, lostOn }: StepRecord): readonly StepNode[] {
  const parts = placement?.nodes ?? [];
  return lostOn.length === 0 ? parts : parts.filter(({ node }) => !lostOn.includes(node.name));
}

/** Where it still has tasks. */
export const busyParts = (step: StepRecord): StepNode[] =>
  heldParts(step).filter((part) => taskEndOn(step, part) === null);

/** Where it keeps cores though its tasks have exited. */
export const idleParts = (step: StepRecord): StepNode[] =>
  heldParts(step).filter((part) => taskEndOn(step, part) === 'exited');

/** Its tasks are stopped with its job, though Slurm goes on calling the step RUNNING. */
export const isStopped = ({ state, clock }: StepRecord): boolean => state === 'running' && clock.pausedSince !== null;
