import type { Association, Limits, Qos } from '../../model/accounting';
import type { LimitMeasure, LimitName, LimitScope } from '../../model/decision/limit';
import type { Tres } from '../../model/tres';

type Setting = Tres | number | null;

export interface LimitRule {
  readonly measure: LimitMeasure;
  /** An association's `Max…` limits hold only for its own jobs, as it has inherited those of the accounts above it. */
  readonly scope: LimitScope;
  /** The pending reason. `@` stands for `QOS` or `Assoc`, and `#` for the kind of TRES. */
  readonly reason: string;
  readonly inQos?: (qos: Qos) => Setting;
  readonly inAssociation?: (association: Association) => Setting;
  /** The limits of a QOS that take its place. Its namesake always does. */
  readonly yieldsTo?: readonly LimitName[];
}

const inBoth = (read: (limits: Limits) => Setting): Pick<LimitRule, 'inQos' | 'inAssociation'> => ({
  inQos: read,
  inAssociation: read,
});

const rule = (measure: LimitMeasure, scope: LimitScope, reason: string, where: Partial<LimitRule>): LimitRule => ({
  measure,
  scope,
  reason,
  ...where,
});

// prettier-ignore
export const LIMITS: Readonly<Record<LimitName, LimitRule>> = {
  GrpJobs: rule('running', 'group', '@GrpJobsLimit', inBoth((of) => of.grpJobs)),
  GrpSubmitJobs: rule('submitted', 'group', '@GrpSubmitJobsLimit', inBoth((of) => of.grpSubmitJobs)),
  GrpTRES: rule('tres', 'group', '@Grp#', inBoth((of) => of.grpTres)),
  GrpTRESMins: rule('tres-minutes-spent', 'group', '@Grp#Minutes', inBoth((of) => of.grpTresMins)),
  GrpTRESRunMins: rule('tres-minutes', 'group', '@Grp#RunMinutes', inBoth((of) => of.grpTresRunMins)),
  GrpWall: rule('minutes-spent', 'group', '@GrpWallLimit', inBoth((of) => of.grpWall)),

  MaxTRESMinsPerJob: rule('tres-minutes', 'job', '@Max#MinutesPerJob', inBoth((of) => of.maxTresMinsPerJob)),
  MaxTRESPerJob: rule('tres', 'job', '@Max#PerJob', inBoth((of) => of.maxTresPerJob)),
  MaxTRESPerNode: rule('tres-per-node', 'job', '@Max#PerNode', inBoth((of) => of.maxTresPerNode)),
  MaxWall: rule('minutes', 'job', '@MaxWallDurationPerJobLimit', inBoth((of) => of.maxWall)),
  MinTRESPerJob: rule('least-tres', 'job', 'QOSMin#', { inQos: (of) => of.minTresPerJob }),

  MaxJobsPerUser: rule('running', 'user', 'QOSMaxJobsPerUserLimit', { inQos: (of) => of.perUser.jobs }),
  MaxSubmitJobsPerUser: rule('submitted', 'user', 'QOSMaxSubmitJobPerUserLimit', { inQos: (of) => of.perUser.submitJobs }),
  MaxTRESPerUser: rule('tres', 'user', 'QOSMax#PerUser', { inQos: (of) => of.perUser.tres }),
  MaxTRESRunMinsPerUser: rule('tres-minutes', 'user', 'Max#RunMinsPerUser', { inQos: (of) => of.perUser.tresRunMins }),

  MaxJobsPerAccount: rule('running', 'account', 'MaxJobsPerAccount', { inQos: (of) => of.perAccount.jobs }),
  MaxSubmitJobsPerAccount: rule('submitted', 'account', 'MaxSubmitJobsPerAccount', { inQos: (of) => of.perAccount.submitJobs }),
  MaxTRESPerAccount: rule('tres', 'account', 'Max#PerAccount', { inQos: (of) => of.perAccount.tres }),
  MaxTRESRunMinsPerAccount: rule('tres-minutes', 'account', 'Max#RunMinsPerAccount', { inQos: (of) => of.perAccount.tresRunMins }),

  MaxJobs: rule('running', 'group', 'AssocMaxJobsLimit', {
    inAssociation: (of) => of.maxJobs,
    yieldsTo: ['MaxJobsPerUser', 'MaxJobsPerAccount'],
  }),
  MaxSubmitJobs: rule('submitted', 'group', 'AssocMaxSubmitJobLimit', {
    inAssociation: (of) => of.maxSubmitJobs,
    yieldsTo: ['MaxSubmitJobsPerUser', 'MaxSubmitJobsPerAccount'],
  }),
};

export type Stage = 'submission' | 'beforeSelection' | 'afterSelection';

/** When each limit of a QOS or an association is tested. A job is told of the first that stops it. */
// prettier-ignore
export const TESTED_AT: Readonly<Record<Stage, readonly LimitName[]>> = {
  submission: [
    'MaxTRESPerAccount', 'MaxTRESPerUser', 'GrpTRES', 'GrpSubmitJobs', 'MaxTRESMinsPerJob', 'GrpTRESMins',
    'GrpTRESRunMins', 'MaxTRESRunMinsPerAccount', 'MaxTRESRunMinsPerUser', 'MaxWall', 'GrpWall', 'MaxTRESPerJob',
    'MaxTRESPerNode', 'MaxSubmitJobsPerAccount', 'MaxSubmitJobsPerUser', 'MaxSubmitJobs', 'MinTRESPerJob',
  ],
  beforeSelection: ['GrpJobs', 'GrpWall', 'MaxJobsPerAccount', 'MaxJobsPerUser', 'MaxJobs', 'MaxWall'],
  afterSelection: [
    'GrpTRESMins', 'GrpTRES', 'GrpTRESRunMins', 'MaxTRESMinsPerJob', 'MaxTRESPerJob', 'MaxTRESPerNode', 'MinTRESPerJob',
    'MaxTRESPerAccount', 'MaxTRESPerUser', 'MaxTRESRunMinsPerAccount', 'MaxTRESRunMinsPerUser',
  ],
};

/** The limits of an association that a QOS's `LimitFactor` multiplies. */
export const FACTORED: readonly LimitName[] = ['GrpTRES', 'MaxTRESPerJob'];

/** The limits whose `node` caps a range of nodes. Of equal ones, the first is blamed. */
export const CAPPING_NODES: readonly LimitName[] = ['MaxTRESPerAccount', 'MaxTRESPerJob', 'MaxTRESPerUser', 'GrpTRES'];
