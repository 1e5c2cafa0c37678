import { fail, type Failure } from '../base/result';
import type { Setting } from '../model/options';
import type { Refusal } from '../model/refusal';

/** The controller's refusals, in the words that users know. */
export const ERRORS = {
  busy: 'Requested nodes are busy',
  tooManyPorts: 'Requires more ports than can be reserved',
  portsInUse: 'Required ports are in use',
  disabled: 'Requested operation is presently disabled',
  tooManyCpus: 'More processors requested than permitted',
  taskMemory: 'Memory required by task is not available',
  invalidGres: 'Invalid generic resource (gres) specification',
  mixedGresTypes: 'Invalid GRES specification (with and without type identification)',
  unsupportedGres: 'Requested GRES option unsupported by configured SelectType plugin',
  insufficientGres: 'Insufficient GRES available in allocation',
  invalidTres: 'Invalid Trackable RESource (TRES) specification',
  nodeConfiguration: 'Requested node configuration is not available',
  partitionConfiguration: 'Requested partition configuration not available now',
  deferred: 'Immediate execution impossible. Individual job submission scheduling attempts deferred',
  partitionDown: 'Partition in DOWN state',
  unsupported: 'Requested operation not supported on this system',
  partitionUnavailable: 'Required partition not available (inactive or drain)',
  nodeUnavailable: 'Required node not available (down, drained or reserved)',
  nodesOutsidePartition: 'Requested nodes not in this partition',
  nodeName: 'Invalid node name specified',
  partitionName: 'Invalid partition name specified',
  noDefaultPartition: 'No partition specified or system default partition',
  threadsPerCore: 'Cannot request more threads per core than the job allocation',
  taskCount: 'Task count specification invalid',
  nodeCount: 'Node count specification invalid',
  cpuCount: 'CPU count specification invalid',
  minTimeLimit: "Invalid time-min specification (exceeds job's time or other limits)",
  distribution: 'Task distribution specification invalid',
  feature: 'Invalid feature specification',
  preferredFeature: 'Invalid preferred feature specification',
  batchFeature: 'Job --batch option is invalid or not a subset of --constraint',
  accessDenied: 'Access/permission denied',
  account: 'Invalid account or account/partition combination specified',
  partitionAssociation: 'Multiple partition job request not supported when a partition is set in the association',
  qos: 'Invalid qos specification',
  accountingPolicy: "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)",
  licences: 'Invalid license specification',
  licencesInUse: 'Licenses currently unavailable',
  nice: 'Invalid --nice value',
  stepLimit: 'Step limit reached for this job',
  timeLimit: 'Requested time limit is invalid (missing or exceeds some limit)',
  dependency: 'Job dependency problem',
  array: 'Invalid job array specification',
  jobId: 'Invalid job id specified',
  jobPending: 'Job is pending execution',
  jobFinished: 'Job/step already completing or completed',
  duplicateStep: 'Duplicate job step id',
  notImmediately: 'Immediate execution impossible, insufficient priority',
  unspecified: 'Unspecified error',
} as const;

export const controllerRefuses = (error: string): Failure<Refusal> => fail({ by: 'controller', error });

/** The command gives up by itself; `blamed` is underlined if it was typed. */
export function clientRefuses(error: string, ...blamed: (Setting<unknown> | undefined)[]): Failure<Refusal> {
  const span = blamed.flatMap((setting) => (setting?.origin.from === 'flag' ? [setting.origin.span] : [])).at(-1);
  const [variable] = blamed.flatMap((setting) =>
    setting?.origin.from === 'variable' ? [setting.origin.variable] : [],
  );
  return fail({ by: 'client', error, ...(span && { span }), ...(variable && { variable }) });
}
