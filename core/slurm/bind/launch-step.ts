import * as bitmap from '../../base/bitmap';
import { succeed, type Result } from '../../base/result';
import type { Allocation } from '../../model/allocation';
import type { BindDecision } from '../../model/decision/bind';
import type { Refusal } from '../../model/refusal';
import type { Settings } from '../../model/settings';
import type { StepPlacement } from '../../model/step';
import type { Task } from '../../model/task';

export interface Launch {
  /** As `step.nodes`. */
  readonly tasks: Task[][];
  readonly decisions: BindDecision[];
}

export function launchStep(step: StepPlacement, job: Allocation, settings: Settings): Result<Launch, Refusal> {
  void [job, settings];
  const tasks = step.nodes.map(({ node, ranks }) =>
    ranks.map((rank) => ({
      rank,
      cpus: null,
      effectiveCpus: bitmap.of(node.type.hardware.osCpus),
      memoryDomains: null,
      gpus: [],
      environment: {},
    })),
  );
  return succeed({ tasks, decisions: [] });
}
