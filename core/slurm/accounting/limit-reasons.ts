import type { Cluster } from '../../model/cluster';
import { isAccountingReason, type AccountingReason, type LimitHolder } from '../../model/decision/limit';

const TRES_WORDS: ReadonlyMap<string, string> = new Map([
  ['cpu', 'Cpu'],
  ['mem', 'Memory'],
  ['energy', 'Energy'],
  ['node', 'Node'],
  ['billing', 'Billing'],
  ['gres', 'GRES'],
  ['license', 'License'],
  ['bb', 'BB'],
]);

/** The oldest reasons do not follow the pattern, and some limits have none for a kind of TRES. */
const IRREGULAR: ReadonlyMap<string, string> = new Map([
  ['@GrpCpu', '@GrpCpuLimit'],
  ['@GrpMemory', '@GrpMemLimit'],
  ['@GrpNode', '@GrpNodeLimit'],
  ['@GrpCpuMinutes', '@GrpCPUMinutesLimit'],
  ['@GrpCpuRunMinutes', '@GrpCPURunMinutesLimit'],
  ['@MaxCpuPerJob', '@MaxCpuPerJobLimit'],
  ['@MaxNodePerJob', '@MaxNodePerJobLimit'],
  ['@MaxCpuMinutesPerJob', '@MaxCpuMinutesPerJobLimit'],
  ['@MaxNodePerNode', '@MaxUnknownPerNode'],
  ['@MaxLicensePerNode', '@MaxUnknownPerNode'],
  ['QOSMaxCpuPerUser', 'QOSMaxCpuPerUserLimit'],
  ['QOSMaxNodePerUser', 'QOSMaxNodePerUserLimit'],
  ['QOSMinCpu', 'QOSMinCpuNotSatisfied'],
]);

/** The reason that squeue shows, from a limit's pattern. An association's reasons say `Mem` for `Memory`. */
export function reasonOf(pattern: string, holder: LimitHolder['kind'], tres: string | null): AccountingReason {
  const regular = pattern.replace('#', TRES_WORDS.get(tres?.split('/')[0] ?? '') ?? 'Unknown');
  const name = IRREGULAR.get(regular) ?? regular;
  const reason = holder === 'qos' ? name.replace('@', 'QOS') : name.replace('@', 'Assoc').replace('Memory', 'Mem');
  return reason as AccountingReason;
}

/** Those for counts of jobs, wall time, and most limits on CPUs and nodes. */
const OLDEST_REASONS = /(Limit|NotSatisfied)$/;

/** Whether Slurm takes a job with this reason to be at a limit: it then tests the limit afresh, and lets new jobs pass. */
export const isKnownAsLimit = (reason: string | null, { settings }: Cluster): boolean =>
  isAccountingReason(reason) && (settings.rules.everyLimitReasonIsRenewed || OLDEST_REASONS.test(reason));
