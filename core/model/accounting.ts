import type { PreemptMode } from './scheduling';
import type { Tres } from './tres';

/** The limits that an association and a QOS both have. Null, or no entry, leaves a thing open. Times are in minutes. */
export interface Limits {
  readonly grpJobs: number | null;
  readonly grpJobsAccrue: number | null;
  readonly grpSubmitJobs: number | null;
  readonly grpWall: number | null;
  readonly grpTres: Tres;
  readonly grpTresMins: Tres;
  readonly grpTresRunMins: Tres;
  readonly maxTresPerJob: Tres;
  readonly maxTresPerNode: Tres;
  readonly maxTresMinsPerJob: Tres;
  readonly maxWall: number | null;
  readonly minPrioThreshold: number | null;
}

/** A QOS's `Max…PerUser` or `Max…PerAccount` limits. */
export interface LimitsPer {
  readonly jobs: number | null;
  readonly jobsAccrue: number | null;
  readonly submitJobs: number | null;
  readonly tres: Tres;
  readonly tresRunMins: Tres;
}

export interface Qos extends Limits {
  readonly name: string;
  readonly priority: number;
  /** In lower case: `denyonlimit`, `overpartqos`, `noreserve`. */
  readonly flags: readonly string[];
  readonly perUser: LimitsPer;
  readonly perAccount: LimitsPer;
  readonly minTresPerJob: Tres;
  /** The names of the QOS whose jobs it may preempt. */
  readonly preempts: readonly string[];
  /** Null leaves it to the cluster's. */
  readonly preemptMode: PreemptMode | null;
  /** The words `WITHIN` and `PRIORITY` of its `PreemptMode`. */
  readonly preemptsWithin: boolean;
  readonly preemptsByPriority: boolean;
  /** These two are in seconds. */
  readonly preemptExemptTime: number | null;
  readonly graceTime: number;
  readonly usageFactor: number;
  readonly limitFactor: number | null;
}

/** An account, or a user in an account. Its `Max…` limits, priority and QOS are those in force, inherited ones too. */
export interface Association extends Limits {
  readonly account: string;
  /** Null for the account itself. */
  readonly user: string | null;
  readonly partition: string | null;
  /** Null for the root account. */
  readonly parent: Association | null;
  /** `Fairshare`. */
  readonly shares: number | 'parent';
  readonly priority: number;
  readonly maxJobs: number | null;
  readonly maxJobsAccrue: number | null;
  readonly maxSubmitJobs: number | null;
  readonly qos: readonly string[];
  readonly defaultQos: string | null;
}

/** What slurmdbd knows of one cluster. */
export interface AccountingDatabase {
  readonly qos: ReadonlyMap<string, Qos>;
  /** Each comes after its parent, and the root account is the first. */
  readonly associations: readonly Association[];
  /** Each user's own, in the order in which they were read. */
  readonly associationsOf: ReadonlyMap<string, readonly Association[]>;
  /** By user, in the order in which the users were read. */
  readonly defaultAccounts: ReadonlyMap<string, string>;
  /** False where the plan lists only QOS or accounts: then it is unknown who may use which, and not that nobody may. */
  readonly listsUsers: boolean;
}

export interface Accounting {
  /** `AccountingStorageType=accounting_storage/slurmdbd`. */
  readonly hasDaemon: boolean;
  /** Null where the plan holds no listing of it. */
  readonly database: AccountingDatabase | null;
  /** `AccountingStorageEnforce`, with the words that others imply. */
  readonly enforces: Readonly<Record<'associations' | 'limits' | 'qos' | 'safe', boolean>>;
  /** Slurm's own TRES and then those of `AccountingStorageTRES`. A limit on any other has no effect. */
  readonly trackedTres: readonly string[];
}

/** Who may use a partition. Null lets everyone in, or keeps nobody out. */
export interface PartitionAccess {
  readonly allowAccounts: readonly string[] | null;
  readonly denyAccounts: readonly string[] | null;
  readonly allowQos: readonly string[] | null;
  readonly denyQos: readonly string[] | null;
  readonly allowGroups: readonly string[] | null;
  readonly rootOnly: boolean;
  /** `ReqResv`. */
  readonly needsReservation: boolean;
}
