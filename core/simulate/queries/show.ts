import * as Bits from '../../base/bitmap';
import { expandHostlist, formatHostlist } from '../../base/hostlist';
import { at, sumBy, upTo } from '../../base/lists';
import { formatDuration } from '../../base/quantities';
import { formatRanges } from '../../base/ranges';
import type { NodeAllocation } from '../../model/allocation';
import type { ClusterNode, Partition } from '../../model/cluster';
import type { Show } from '../../model/command';
import type { JobRequest } from '../../model/request';
import { ERRORS } from '../../slurm/errors';
import { formatTresPerTask } from '../../slurm/client/job-environment';
import { takesWholeTopo } from '../../slurm/select/shape';
import { batchNode } from '../../slurm/stepmgr/batch-node';
import { parseWorkId } from '../../syntax/command/control-values';
import { jobsNamed, partitionNames } from '../control/targets';
import { elapsed, type JobRecord } from '../records';
import type { World } from '../world';
import { nodeFacts, type NodeFacts } from './node-facts';
import { accountOf, licencesOf, priorityOf, qosOf, reservationOf, timeText, type Timetable } from './queue-facts';
import {
  amountsText,
  grantsText,
  hostsAt,
  hostsOf,
  memoryText,
  nodeGresText,
  orNull,
  oversubscribeText,
  totalsText,
  tresText,
  usedGresText,
} from './resource-text';
import { reservationLines } from './show-reservation';
import {
  askedText,
  heldText,
  reasonText,
  cpuCountOf,
  jobStateText,
  limitOf,
  listedSteps,
  memoryOf,
  nodeCountOf,
  switchesOf,
  type ListedStep,
} from './work-facts';

type Lines = (string | false | null | undefined)[];

const ifAny = (key: string, text: string): string | false => text !== '' && `${key}=${text}`;

/** Neighbouring nodes that are alike share a line. */
function detailLines(nodes: readonly NodeAllocation[]): string[] {
  const runs: { names: string[]; text: string }[] = [];
  for (const {
    node: { name, type },
    cores,
    memory,
    gres,
  } of nodes) {
    const cpus = Bits.members(cores).flatMap((core) =>
      upTo(type.threadsPerCore).map((thread) => core * type.threadsPerCore + thread),
    );
    const text = `CPU_IDs=${formatRanges(cpus)} Mem=${memory} GRES=${grantsText(gres, type)}`;
    if (runs.at(-1)?.text === text) runs.at(-1)?.names.push(name);
    else runs.push({ names: [name], text });
  }
  return [
    `JOB_GRES=${orNull(totalsText(nodes.flatMap(({ gres }) => gres)))}`,
    ...runs.map(({ names, text }) => `  Nodes=${formatHostlist(names)} ${text}`),
  ];
}

function topologyLines(world: World, job: JobRecord, request: JobRequest): Lines {
  const { segment, spreadSegments, consolidateSegments } = request;
  const { count, wait } = switchesOf(world, job);
  const wishes = `${spreadSegments ? ' SpreadSegments=Yes' : ''}${consolidateSegments ? ' ConsolidateSegments=Yes' : ''}`;
  return [
    segment !== null && `SegmentSize=${segment}${wishes}`,
    count > 0 && `Switches=${count}@${formatDuration(wait, true)}`,
  ];
}

function jobLines(world: World, job: JobRecord, details: boolean, times: Timetable): Lines {
  const { allocation, submission, array } = job;
  if (!submission) return [];
  const request = allocation?.request ?? submission.admitted.request;
  const [memory, nodes] = [memoryOf(world, job), request.minNodes ?? 1];
  const range = allocation || request.maxNodes === null ? nodeCountOf(job) : `${request.maxNodes}-${request.maxNodes}`;
  const [end, planned] = [times.end(job), times.nodes(job)];
  const partition = allocation?.partition ?? submission.admitted.partitions[0];
  const offset = job.components.indexOf(job.key);
  const group = array
    ? `ArrayJobId=${array.job} ArrayTaskId=${array.index} ${array.atOnce ? `ArrayTaskThrottle=${array.atOnce} ` : ''}`
    : job.components.length > 1
      ? `HetJobId=${job.id - offset} HetJobOffset=${offset} `
      : '';
  const dependency =
    job.state === 'pending' && request.dependency && job.reason?.startsWith('Dependency')
      ? `${request.dependency}(${job.reason === 'Dependency' ? 'unfulfilled' : 'failed'})`
      : null;
  return [
    `JobId=${job.id} ${group}JobName=${job.name}`,
    `Priority=${priorityOf(world, job)} Nice=${request.nice} Account=${orNull(accountOf(job))} QOS=${orNull(qosOf(job))}`,
    `JobState=${jobStateText(job)} Reason=${reasonText(job).replaceAll(' ', '_')} Dependency=${orNull(dependency)}`,
    `Requeue=${Number(request.requeue)} Restarts=${job.restarts} BatchFlag=${Number(job.tool === 'sbatch')}`,
    `RunTime=${formatDuration(elapsed(job.clock, world.now), true)} TimeLimit=${formatDuration(limitOf(job), true)}`,
    `SubmitTime=${timeText(job.queuedAt ?? job.clock.submitted)}`,
    `StartTime=${timeText(times.start(job), 'Unknown')} EndTime=${timeText(end === Infinity ? null : end, 'Unknown')} Deadline=${timeText(job.deadline)}`,
    `Partition=${partitionNames(job).join(',')}`,
    `ReqNodeList=${orNull(formatHostlist(request.requiredNodes))} ExcNodeList=${orNull(formatHostlist(request.excludedNodes))}`,
    `NodeList=${hostsOf(allocation?.nodes ?? [])}${planned === null ? '' : ` SchedNodeList=${planned}`}`,
    allocation && `BatchHost=${batchNode(allocation).node.name}`,
    `NumNodes=${range} NumCPUs=${cpuCountOf(job)} NumTasks=${request.tasks ?? nodes} CPUs/Task=${request.cpusPerTask ?? 1}`,
    `ReqTRES=${askedText(world, job)}`,
    `AllocTRES=${orNull(heldText(world, job))}`,
    ...(details && allocation ? detailLines(allocation.nodes) : []),
    `MinMemory${{ cpu: 'CPU', node: 'Node', gpu: 'TRES' }[memory.per]}=${memoryText(memory.mebibytes)}`,
    `Features=${orNull(request.constraint)}`,
    ifAny('Reservation', reservationOf(job) ?? ''),
    partition && takesWholeTopo({ request, partition }) && 'Exclusive=TOPO',
    ifAny('Licenses', licencesOf(job) ?? ''),
    ...topologyLines(world, job, request),
    ifAny('TresPerJob', amountsText(request.gres.total)),
    ifAny('TresPerNode', amountsText(request.gres.perNode)),
    ifAny('TresPerSocket', amountsText(request.gres.perSocket)),
    ifAny(
      'TresPerTask',
      formatTresPerTask(request.tresCpusPerTask, request.gres.perTask, world.cluster.settings.rules),
    ),
  ];
}

function stepLines({ label, job, nodes, nodeCount, cpus, tasks, name, memory, record }: ListedStep): Lines {
  return [
    `StepId=${label} TimeLimit=${formatDuration((record?.timeLimit ?? Infinity) * 60, true)}`,
    `State=RUNNING Partition=${partitionNames(job).join(',')} NodeList=${nodes}`,
    `Nodes=${nodeCount} CPUs=${cpus} Tasks=${tasks} Name=${name}`,
    `TRES=${record ? tresText(cpus, memory, nodeCount, false) : '(null)'}`,
    ifAny('TresPerNode', amountsText(record?.placement?.request.gres.perNode ?? [])),
  ];
}

function nodeLines(world: World, facts: NodeFacts, details: boolean): Lines {
  const { node, load, usedCpus, effectiveCpus, use, state, isBlocked, isOut, reason } = facts;
  const flags = `${isBlocked ? '+BLOCKED' : ''}${isOut && state !== 'down' ? '+DRAIN' : ''}`;
  const { type } = load;
  const partitions = world.cluster.partitions.filter(({ nodes }) => nodes.includes(node.index));
  return [
    `NodeName=${node.name} CoresPerSocket=${type.coresPerSocket}`,
    `CPUAlloc=${usedCpus} CPUEfctv=${effectiveCpus} CPUTot=${type.cpus}`,
    `AvailableFeatures=${orNull(type.features.join(','))}`,
    `Gres=${nodeGresText(type)}`,
    details && type.gres.length > 0 && `GresUsed=${usedGresText(load)}`,
    `RealMemory=${type.memory} AllocMem=${load.memory} Sockets=${type.sockets} Boards=${type.boards}`,
    `State=${state === 'down' ? 'DOWN' : use.toUpperCase()}${flags} ThreadsPerCore=${type.threadsPerCore} TmpDisk=${type.tmpDisk} Weight=${type.weight}`,
    `Partitions=${partitions.map(({ name }) => name).join(',')}`,
    `CfgTRES=${tresText(effectiveCpus, type.memory, null, true)}`,
    `AllocTRES=${tresText(usedCpus || null, load.memory, null, false)}`,
    isOut && `Reason=${reason}`,
    ifAny('Topology', node.topologyText ?? ''),
  ];
}

const yesOrNo = (holds: boolean): string => (holds ? 'YES' : 'NO');

const accessText = (noun: string, allowed: readonly string[] | null, denied: readonly string[] | null): string =>
  denied ? `Deny${noun}=${denied.join()}` : `Allow${noun}=${allowed?.join() ?? 'ALL'}`;

function partitionLines({ cluster }: World, partition: Partition): Lines {
  const { access, defaultTime } = partition;
  const exclusive = partition.exclusiveTopo ? 'TOPO' : partition.oversubscribe.mode === 'exclusive' ? 'NODE' : '';
  const { mode, gang } = cluster.settings.scheduling.preempt;
  const nodes = partition.nodes.map((node) => at(cluster.nodes, node));
  return [
    `PartitionName=${partition.name}`,
    `AllowGroups=${access.allowGroups?.join() ?? 'ALL'} ${accessText('Accounts', access.allowAccounts, access.denyAccounts)} ${accessText('Qos', access.allowQos, access.denyQos)}`,
    `Default=${yesOrNo(partition.isDefault)} QoS=${partition.qos ?? 'N/A'}`,
    `DefaultTime=${defaultTime === null ? 'NONE' : formatDuration(defaultTime * 60, true)}${exclusive && ` Exclusive=${exclusive}`} GraceTime=${partition.graceTime}`,
    `MaxNodes=${partition.maxNodes ?? 'UNLIMITED'} MaxTime=${formatDuration((partition.maxTime ?? Infinity) * 60, true)} MinNodes=${partition.minNodes} MaxCPUsPerNode=${partition.maxCpusPerNode ?? 'UNLIMITED'}`,
    `Nodes=${hostsAt(cluster, partition.nodes)}`,
    `PriorityJobFactor=${partition.priorityJobFactor} PriorityTier=${partition.priorityTier} RootOnly=${yesOrNo(access.rootOnly)} ReqResv=${yesOrNo(access.needsReservation)} OverSubscribe=${oversubscribeText(partition)}`,
    `PreemptMode=${gang && partition.preemptMode === null ? 'GANG,' : ''}${(partition.preemptMode ?? mode).toUpperCase()}`,
    partition.namesTopology && `Topology=${partition.topology.name}`,
    `State=${partition.state.toUpperCase()} TotalCPUs=${sumBy(nodes, ({ type }) => type.cpus)} TotalNodes=${nodes.length}`,
  ];
}

function jobsShown(world: World, { subject }: Show): JobRecord[] {
  if (subject === null) return world.jobs;
  const id = parseWorkId(subject);
  return id ? jobsNamed(world, id) : [];
}

export function stepsShown(world: World, query: Show): ListedStep[] {
  const step = parseWorkId(query.subject ?? '')?.step ?? null;
  return jobsShown(world, query)
    .flatMap((job) => listedSteps(world, job))
    .filter(({ label }) => step === null || label.split(/[.+]/).includes(String(step), 1));
}

export function nodesShown({ cluster }: World, { subject }: Show): readonly ClusterNode[] {
  if (subject === null) return cluster.nodes;
  const names = expandHostlist(subject);
  return names.ok ? names.value.flatMap((name) => cluster.nodesByName.get(name) ?? []) : [];
}

function blocksOf(world: World, query: Show, times: Timetable): Lines[] {
  const { entity, subject, details } = query;
  const isMeant = ({ name }: { readonly name: string }): boolean => subject === null || name === subject;
  if (entity === 'job') return jobsShown(world, query).map((job) => jobLines(world, job, details, times));
  if (entity === 'reservation')
    return world.reservations
      .at(world.now)
      .filter(isMeant)
      .map((own) => reservationLines(world, own));
  if (entity === 'step') return stepsShown(world, query).map(stepLines);
  if (entity === 'node')
    return nodeFacts(world, nodesShown(world, query)).map((facts) => nodeLines(world, facts, details));
  return world.cluster.partitions.filter(isMeant).map((partition) => partitionLines(world, partition));
}

/** `scontrol show`, with the fields that are modelled. */
export function show(world: World, query: Show, times: Timetable): string {
  const blocks = blocksOf(world, query, times).map((lines) =>
    lines.filter(Boolean).join(query.oneLine ? ' ' : '\n   '),
  );
  if (blocks.length > 0) return blocks.join(query.oneLine ? '\n' : '\n\n');
  const { entity, subject } = query;
  if (subject === null) return `No ${entity}s in the system`;
  if (entity === 'job') return `slurm_load_jobs error: ${ERRORS.jobId}`;
  return `${{ step: 'Job step', node: 'Node', partition: 'Partition', reservation: 'Reservation' }[entity]} ${subject} not found`;
}
