import type { NodeIndex } from '../../base/indexes';
import { at } from '../../base/lists';
import { fail, type Failure } from '../../base/result';
import type { Allocation } from '../../model/allocation';
import type { Cluster } from '../../model/cluster';
import type { StepDecision } from '../../model/decision/step';
import type { StepRequest } from '../../model/request';
import type { GresDemand } from '../gres/demand';
import type { NodeOrder } from './node-order';
import { IDLE_NODE, type JobUsage, type NodeUsage } from './usage';

/** A job as a new step finds it. */
export interface StepSite {
  readonly cluster: Cluster;
  readonly job: Allocation;
  readonly usage: JobUsage;
  readonly isUp: (node: NodeIndex) => boolean;
  /** The job has a step manager of its own, which hands out the job's ports. */
  readonly managedByJob?: boolean;
  /** Where in a socket the step manager last began to look for cores to share. One count serves all of its jobs. */
  readonly sharingTurn?: number;
}

/** One try at creating a step: what every stage reads, and where it writes down what it decides. */
export interface Attempt extends StepSite {
  readonly request: StepRequest;
  readonly order: NodeOrder;
  readonly demands: readonly GresDemand[];
  /** Zero where the controller cannot tell. */
  readonly cpusPerTask: number;
  /** The step's limit, or else the job's. */
  readonly threadsPerCore: number | null;
  /** Whether memory is a consumable resource. */
  readonly tracksMemory: boolean;
  readonly decisions: StepDecision[];
}

/** Ends the attempt, and writes down why. */
export function stop({ decisions }: Attempt, error: string, decision: StepDecision): Failure<string> {
  decisions.push(decision);
  return fail(error);
}

/** What other steps keep from this one on a node: nothing, if it overlaps them. */
export const inTheWay = ({ request, usage }: Attempt, place: number): NodeUsage =>
  request.overlap ? IDLE_NODE : at(usage.nodes, place);

/** Slurm's counters are unsigned, so a node that is overcommitted seems to have plenty free. */
export const unsigned = (count: number): number => count >>> 0;

export const signed = (count: number): number => count | 0;

/** Whether the step runs on one thread of each core. */
export function usesOneThread({ threadsPerCore, job }: Attempt): boolean {
  return threadsPerCore === 1 || (!job.wholeNodes && job.unit !== 'cpu' && job.request.cpuBinding.oneThreadPerCore);
}
