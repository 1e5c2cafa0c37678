/** The limits of a QOS and of an association, as sacctmgr names them. */
export type LimitName =
  | 'GrpJobs'
  | 'GrpSubmitJobs'
  | 'GrpTRES'
  | 'GrpTRESMins'
  | 'GrpTRESRunMins'
  | 'GrpWall'
  | 'MaxJobs'
  | 'MaxJobsPerAccount'
  | 'MaxJobsPerUser'
  | 'MaxSubmitJobs'
  | 'MaxSubmitJobsPerAccount'
  | 'MaxSubmitJobsPerUser'
  | 'MaxTRESMinsPerJob'
  | 'MaxTRESPerAccount'
  | 'MaxTRESPerJob'
  | 'MaxTRESPerNode'
  | 'MaxTRESPerUser'
  | 'MaxTRESRunMinsPerAccount'
  | 'MaxTRESRunMinsPerUser'
  | 'MaxWall'
  | 'MinTRESPerJob';

/**
 * What a limit counts.
 * - `submitted`, `running`: jobs.
 * - `minutes`: one job's time limit. `minutes-spent`: the time for which jobs have run.
 * - `tres`, `tres-per-node`, `least-tres`: a TRES that jobs hold.
 * - `tres-minutes`: a TRES times the time that jobs have left. `tres-minutes-spent`: times the time for which they have run.
 */
export type LimitMeasure =
  | 'submitted'
  | 'running'
  | 'minutes'
  | 'minutes-spent'
  | 'tres'
  | 'tres-per-node'
  | 'least-tres'
  | 'tres-minutes'
  | 'tres-minutes-spent';

/** Slurm has a reason for each limit and kind of TRES: `QOSMaxGRESPerUser`, `AssocGrpCpuLimit`, `MaxNodePerAccount`. */
export type AccountingReason =
  `${'QOS' | 'Assoc'}${'Grp' | 'Max' | 'Min'}${string}` | `Max${string}Per${'User' | 'Account'}`;

export type LimitReason = AccountingReason | 'Licenses' | 'QOSNotAllowed' | 'PartitionConfig';

export const isAccountingReason = (reason: string | null): reason is AccountingReason =>
  reason !== null && /^(QOS|Assoc)(Grp|Max|Min)|^Max.+Per(User|Account)$/.test(reason);

/** Where a limit is set. `partition` is that whose `QOS=` names the QOS, or that to which the association is tied. */
export type LimitHolder =
  | { readonly kind: 'qos'; readonly name: string; readonly partition: string | null }
  | {
      readonly kind: 'association';
      readonly account: string;
      readonly user: string | null;
      readonly partition: string | null;
    };

/** Whose jobs count against a limit: the job alone, all under its holder, or one user's or account's in a QOS. */
export type LimitScope = 'job' | 'group' | 'user' | 'account';

export interface LimitReached {
  readonly kind: 'limit-reached';
  readonly limit: LimitName;
  readonly measure: LimitMeasure;
  readonly holder: LimitHolder;
  readonly scope: LimitScope;
  /** The user or the account, for those two scopes. */
  readonly whose: string | null;
  readonly tres: string | null;
  /** After `LimitFactor` and the `Relative` flag. */
  readonly allowed: number;
  /** By other jobs. */
  readonly used: number;
  readonly asked: number;
  readonly reason: AccountingReason;
}

export type AccessRule = 'AllowAccounts' | 'DenyAccounts' | 'AllowQos' | 'DenyQos' | 'RootOnly' | 'ReqResv';

/** Why accounting, a partition's access rules or licences refuse a job or keep it waiting. */
export type LimitDecision =
  | LimitReached
  | { readonly kind: 'licences-in-use'; readonly name: string; readonly asked: number; readonly free: number }
  /** Under `bf_licenses`, they are kept for a job ahead. */
  | { readonly kind: 'licences-planned'; readonly names: readonly string[] }
  /** `total` is null where the cluster has no such licence. */
  | { readonly kind: 'licences-lacking'; readonly name: string; readonly asked: number; readonly total: number | null }
  /** `name` is the job's account, QOS or user. With `byNameAlone`, no database tells which accounts are above the job's. */
  | {
      readonly kind: 'partition-access';
      readonly partition: string;
      readonly rule: AccessRule;
      readonly name: string | null;
      readonly listed: readonly string[];
      readonly byNameAlone: boolean;
    }
  /** `accounts` are those that the user has. */
  | {
      readonly kind: 'no-association';
      readonly user: string;
      readonly account: string | null;
      readonly partition: string;
      readonly accounts: readonly string[];
    }
  /** The job names several partitions, and its user has an association for one of them alone. */
  | { readonly kind: 'association-by-partition'; readonly user: string }
  /** `granted` are those of the association. */
  | {
      readonly kind: 'qos-refused';
      readonly qos: string;
      /** The job named none. */
      readonly isDefault: boolean;
      readonly why: 'unknown' | 'not-granted' | 'needs-reservation' | 'relative' | 'repeated';
      readonly granted: readonly string[];
    };

export interface LimitHit {
  readonly reason: LimitReason;
  /** Slurm's longer words, which it shows in place of the reason. */
  readonly reasonDetail?: string | null;
  readonly decision: LimitDecision;
}
