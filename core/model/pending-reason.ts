/** Why a job waits, as `squeue` names it. */
export type PendingReason =
  | 'Resources'
  | 'Priority'
  | 'ReqNodeNotAvail'
  | 'BadConstraints'
  | 'BeginTime'
  | 'Dependency'
  | 'DependencyNeverSatisfied'
  | 'JobArrayTaskLimit'
  | 'JobHeldUser'
  | 'MaxMemPerLimit'
  | 'PartitionConfig'
  | 'PartitionDown'
  | 'PartitionNodeLimit'
  | 'PartitionTimeLimit';
