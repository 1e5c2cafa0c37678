import { unique } from '../../base/lists';
import { parseCount } from '../../base/quantities';
import { commaList } from '../../base/spelling';
import type { CpuBindLevel, MemoryLimit, Settings, TaskSettings } from '../../model/settings';
import { taskIntervalIn } from '../../syntax/config/numbers';
import { findPair, type Pair } from '../../syntax/config/statements';
import type { Findings } from './findings';
import { readScheduling } from './scheduling';
import { readSelectSettings } from './select-settings';

const BIND_LEVELS: Readonly<Record<string, CpuBindLevel>> = {
  none: 'none',
  thread: 'threads',
  core: 'cores',
  socket: 'sockets',
  ldom: 'ldoms',
};

export function bindLevelOf(word: string | undefined): CpuBindLevel | null {
  const name = word?.toLowerCase().replace(/s$/, '') ?? '';
  return Object.hasOwn(BIND_LEVELS, name) ? (BIND_LEVELS[name] ?? null) : null;
}

/** Where both forms are given, Slurm takes the one for a node. */
export function readMemoryLimit(pairs: readonly Pair[], prefix: 'def' | 'max', findings: Findings): MemoryLimit | null {
  const perNode = findings.number(findPair(pairs, `${prefix}mempernode`));
  const perCpu = findings.number(findPair(pairs, `${prefix}mempercpu`));
  if (perNode) return { per: 'node', mebibytes: perNode };
  return perCpu && perNode === null ? { per: 'cpu', mebibytes: perCpu } : null;
}

function readTaskSettings(pairs: readonly Pair[], cgroup: readonly Pair[], findings: Findings): TaskSettings {
  const listed = findPair(pairs, 'taskplugin')?.value ?? '';
  // One "none" turns the whole list off.
  const plugins = /none/i.test(listed) ? [] : commaList(listed);
  const parameters = commaList(findPair(pairs, 'taskpluginparam')?.value.toLowerCase());
  const autoBinding = bindLevelOf(parameters.find((word) => word.startsWith('autobind='))?.slice(9));
  return {
    affinity: plugins.some((name) => name.endsWith('affinity')),
    cgroup: plugins.some((name) => name.endsWith('cgroup')),
    defaultBinding: parameters.map(bindLevelOf).find((level) => level !== null) ?? null,
    autoBinding: autoBinding === 'none' || autoBinding === 'ldoms' ? null : autoBinding,
    slurmdOffSpec: parameters.includes('slurmdoffspec'),
    constrainCores: findings.boolean(findPair(cgroup, 'constraincores')) ?? false,
    constrainDevices: findings.boolean(findPair(cgroup, 'constraindevices')) ?? false,
  };
}

export function readSettings(
  pairs: readonly Pair[],
  cgroup: readonly Pair[],
  findings: Findings,
): Omit<Settings, 'release' | 'rules'> {
  const get = (name: string): Pair | undefined => findPair(pairs, name);
  const list = (name: string): string[] => commaList(get(name)?.value.toLowerCase());
  const [, firstPort, lastPort] = /ports=(\d+)-(\d+)/.exec(get('mpiparams')?.value ?? '') ?? [];
  const [, arrayTasks] = /max_array_tasks=(\d+)/i.exec(get('schedulerparameters')?.value ?? '') ?? [];
  const partLimits = get('enforcepartlimits')?.value.toLowerCase() ?? 'no';
  return {
    clusterName: get('clustername')?.value ?? 'cluster',
    select: readSelectSettings(get('selecttype'), get('selecttypeparameters'), findings),
    task: readTaskSettings(pairs, cgroup, findings),
    scheduling: readScheduling(pairs, findings),
    topology: {
      dragonfly: list('topologyparam').some((word) => word.includes('dragonfly')),
      optional: list('topologyparam').some((word) => word.includes('topooptional')),
      maxSwitchWait: Number(/max_switch_wait=(\d+)/i.exec(get('schedulerparameters')?.value ?? '')?.[1] ?? 300),
      maxSizeUnroll: parseCount(/topomaxsizeunroll=(\d+)/.exec(list('topologyparam').join())?.[1] ?? ''),
      ordersRanks: !list('selecttypeparameters').includes('cr_no_dist_topo_block'),
    },
    gresTypes: unique(commaList(get('grestypes')?.value)),
    defaultMemory: readMemoryLimit(pairs, 'def', findings),
    maxMemory: readMemoryLimit(pairs, 'max', findings),
    defaultCpusPerGpu: findings.number(get('defcpupergpu')) || null,
    defaultMemoryPerGpu: findings.number(get('defmempergpu')) || null,
    maxStepCount: findings.number(get('maxstepcount')) ?? 40_000,
    maxTasksPerNode: findings.number(get('maxtaskspernode')) ?? 512,
    maxArraySize: findings.number(get('maxarraysize')) ?? 1001,
    maxArrayTasks: arrayTasks === undefined ? null : Number(arrayTasks),
    firstJobId: findings.number(get('firstjobid')) ?? 1,
    maxJobCount: findings.number(get('maxjobcount')) ?? 10_000,
    taskSampleInterval: taskIntervalIn(get('jobacctgatherfrequency')?.value ?? '30') ?? Infinity,
    minJobAge: findings.number(get('minjobage')) ?? 300,
    waitTime: findings.number(get('waittime')) ?? 0,
    allowSpecResourcesUsage: findings.boolean(get('allowspecresourcesusage')) ?? false,
    enforcePartLimits: partLimits === 'all' ? 'all' : /^(yes|up|true|1|any)$/.test(partLimits) ? 'any' : 'no',
    overTimeLimit: get('overtimelimit') ? (findings.number(get('overtimelimit')) ?? Infinity) : 0,
    jobRequeue: findings.number(get('jobrequeue')) !== 0,
    downNodesReturn: findings.number(get('returntoservice')) === 2,
    schedulerType: get('schedulertype')?.value.endsWith('builtin') ? 'builtin' : 'backfill',
    reservedPorts: firstPort === undefined ? null : { first: Number(firstPort), last: Number(lastPort) },
    interactiveStepOptions: get('interactivestepoptions')?.value ?? null,
    dependencyParameters: list('dependencyparameters'),
    schedulerParameters: list('schedulerparameters'),
    slurmctldParameters: list('slurmctldparameters'),
    slurmdParameters: list('slurmdparameters'),
    launchParameters: list('launchparameters'),
    prologFlags: list('prologflags'),
  };
}
