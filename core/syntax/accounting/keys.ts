import { abbreviations } from '../abbreviations';
import type { Entity } from './statement';

const GROUP_LIMITS = `GrpCPUMins:7 GrpCPURunMins:7 GrpCPUs:7 GrpJobs:4 GrpJobsAccrue:8 GrpMemory:4 GrpNodes:4
  GrpSubmitJobs:4 GrpTRES:7 GrpTRESMins:8 GrpTRESRunMins:8 GrpWall:4`;

const JOB_LIMITS = `MaxCPUMinsPerJob:7 MaxCPUsPerJob:7 MaxNodesPerJob:4 MaxTRESPerJob:7 MaxTRESPJ:9=MaxTRESPerJob
  MaxTRESPerNode:11 MaxTRESPN:9=MaxTRESPerNode MaxTRESMinsPerJob:8 MaxTRESMinsPJ:13=MaxTRESMinsPerJob
  MaxWallDurationPerJob:4 MinPrioThresh:4`;

const ASSOCIATION = `Comment:2 DefaultQOS:8 Fairshare:1 Shares:1=Fairshare ${GROUP_LIMITS} ${JOB_LIMITS} MaxCPURunMins:7
  MaxJobs:4 MaxJobsAccrue:8 MaxSubmitJobs:4 MaxTRESRunMins:8 Parent:2 Priority:2 QOSLevel:1=QOS`;

const perUserAndAccount = (limit: string, userLength: number): string =>
  `${limit}PerUser:${userLength} ${limit}PU:${limit.length + 2}=${limit}PerUser ${limit}PerAccount:${limit.length + 4}
  ${limit}PerAcct:${limit.length + 4}=${limit}PerAccount ${limit}PA:${limit.length + 2}=${limit}PerAccount`;

/** The keys that each kind of thing takes, by their full names. */
export const KEYS_OF: Readonly<Record<Entity, (written: string) => string | null>> = {
  qos: abbreviations(`Names:1=Name QOSLevel:1=Name Clusters:1=Cluster Descriptions:1=Description Flags:2 GraceTime:3 IDs:1=ID
    ${GROUP_LIMITS} ${JOB_LIMITS} LimitFactor:6 MaxCPUsPerUser:11 MaxCPUsPU:9=MaxCPUsPerUser MaxNodesPerUser:8
    MaxNodesPU:8=MaxNodesPerUser ${perUserAndAccount('MaxJobs', 4)} ${perUserAndAccount('MaxJobsAccrue', 17)}
    ${perUserAndAccount('MaxSubmitJobs', 4)} ${perUserAndAccount('MaxTRES', 11)} ${perUserAndAccount('MaxTRESRunMins', 20)}
    MinCPUsPerJob:7 MinTRESPerJob:7 PreemptMode:8 Preempt:7 PreemptExemptTime:8 Priority:3 RawUsage:7 UsageFactor:6
    UsageThreshold:6`),
  cluster: abbreviations(
    `Names:1=Name Clusters:3=Name Classification:3 Features:2 Federation:3 FedState:2 ${ASSOCIATION}`,
  ),
  account: abbreviations(`Names:1=Name Accounts:1=Name Acct:4=Name Clusters:1=Cluster Descriptions:1=Description Flags:2
    Organizations:1=Organization RawUsage:7 ${ASSOCIATION}`),
  user: abbreviations(`Names:1=Name Users:1=Name Accounts:2=Account Acct:4=Account AdminLevel:2 Clusters:1=Cluster
    Coordinator:3 DefaultAccount:8 DefaultWCKey:8 NewName:3 Partitions:1=Partition WCKeys:1 RawUsage:7 ${ASSOCIATION}`),
};
