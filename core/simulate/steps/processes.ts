import type { ClusterNode } from '../../model/cluster';
import type { Process } from '../../model/process';
import type { Launch } from '../../programs/launchers/launch';
import type { StepRecord } from '../records';
import type { NodeProcesses, RankedTask } from './followed-step';

/** A step that has not been launched has no tasks and no processes. */
type Step = Pick<StepRecord, 'followed'>;

export const rankedTasks = ({ followed }: Step, most = Infinity): RankedTask[] => followed?.rankedTasks(most) ?? [];

export const placesOf = ({ followed }: Step, task: RankedTask): { node: ClusterNode; process: Process }[] =>
  followed?.placesOf(task) ?? [];

export const processesOf = ({ followed }: Step): readonly NodeProcesses[] => followed?.processes() ?? [];

export interface PlacedLaunch {
  readonly rank: number;
  readonly node: ClusterNode;
  /** How many GPUs the launcher sees; null where that is unknown. */
  readonly gpus: number | null;
  readonly launch: Launch;
}

/** Each time that one of the step's tasks calls torchrun, mpirun or the like. */
export const launchesOf = (step: Step): PlacedLaunch[] =>
  rankedTasks(step).flatMap(({ rank, node, followed }) => followed.launches.map((one) => ({ rank, node, ...one })));
