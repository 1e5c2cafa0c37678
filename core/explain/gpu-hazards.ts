import * as Bits from '../base/bitmap';
import { at, sumBy, unique } from '../base/lists';
import { formatRanges } from '../base/ranges';
import type { Allocation } from '../model/allocation';
import type { Process } from '../model/process';
import type { StepRecord } from '../simulate/records';
import type { Moment } from '../simulate/playback';
import { processesOf } from '../simulate/steps/processes';
import { renumbersDevices } from '../slurm/task/gres-environment';
import { amountsOf } from '../slurm/gres/demand';
import { writeFlag } from '../syntax/command/edit-flags';
import { sharingAdvice } from './cluster-offers';
import { askedForGpus, gpusIn } from './gpu-use';
import type { Hazard } from './hazard';
import { amountOf, listed } from './phrases';
import { programOf, ranksWhere, subject, type NodeProcesses } from './ranks';

const gpuNames = (gpus: readonly number[]): string =>
  `${gpus.length > 1 ? 'GPUs' : 'GPU'} ${formatRanges(gpus.toSorted((a, b) => a - b))}`;

/** A step that Slurm gives no GPU, in a job that holds some or asked for some. */
function withoutGpus({ world }: Moment, step: StepRecord, job: Allocation): Hazard[] {
  const { cluster } = world;
  const { request, placement, launch } = step;
  const isGiven = launch?.tasks.some((tasks) => tasks.some(({ gpus }) => gpus.length > 0));
  if (!request || !placement || isGiven || request.gres.none) return [];
  if (amountsOf(request.gres).some(({ name, count }) => name === 'gpu' && count === 0)) return [];
  const title = 'Runs without a GPU';
  const asked = askedForGpus(job);
  const isNoConsume = placement.nodes.some(({ node }) =>
    node.type.gres.some(({ name, noConsume }) => name === 'gpu' && noConsume),
  );
  if (asked && isNoConsume) {
    const text = `slurm.conf marks the GPU no_consume, so Slurm hands it to no job or step, and CUDA_VISIBLE_DEVICES is unset. ${sharingAdvice(cluster)}`;
    return [{ kind: 'no-gpu', title, text }];
  }
  const held = sumBy(job.nodes, gpusIn);
  if (held === 0 || step.id === 'batch' || placement.nodes.some((part) => gpusIn(part) > 0)) return [];
  // A script that asks for GPUs in other steps knows what this one gets.
  const namesGpus = (other: StepRecord): boolean => other.placement?.nodes.some((part) => gpusIn(part) > 0) ?? false;
  if (!asked && world.allStepsOf(world.job(step.job)).some(namesGpus) && step.origin.line !== null) return [];
  const shut = renumbersDevices(cluster.settings);
  const effect = shut ? `${programOf(step)} can open none` : 'CUDA_VISIBLE_DEVICES is unset';
  const own = amountsOf(request.gres).map(({ name }) => name);
  const isTyped = job.request.sharing === 'exclusive';
  // The program then finds the node's GPUs by itself, as such sites intend.
  if (!shut && !asked && !isTyped) return [];
  const cause = asked
    ? `The step asks for ${listed(unique(own)) || 'no GRES'}, and so inherits none of the job’s ${amountOf('gpu', held)}`
    : `${isTyped ? '--exclusive gives the job' : 'The job has whole nodes, and with them'} ${amountOf('gpu', held)}, but a step gets only those that it or its job asks for, and neither does`;
  // Where nodes come whole unasked, work that needs no GPU gets them too.
  return [
    { kind: 'no-gpu', title, text: `${cause}. So ${effect}.`, mild: !shut || !(asked || isTyped), restsOnSite: !asked },
  ];
}

/** A wrapper, or the script, names a GPU that the task cannot open. */
function absentGpus(step: StepRecord, nodes: readonly NodeProcesses[]): Hazard[] {
  const lacks = ({ absentGpus: absent = [], unknown }: Process): boolean => absent.length > 0 && !unknown.gpus;
  const ranks = ranksWhere(nodes, (_, process) => lacks(process));
  if (ranks.length === 0) return [];
  const first = processesOf(step).flatMap(({ processes }) => processes.find(({ process }) => lacks(process)) ?? [])[0];
  if (!first) return [];
  const { process, task } = first;
  const own = task.gpus.map((gpu) => gpu.task);
  const given =
    own.length > 0 ? `Slurm lets it see only ${gpuNames(own).replace('GPU', 'device')}` : 'Slurm gives it no GPU';
  const isLeftBare = process.gpus.length === 0;
  const others = ranks.length > 1 ? ` ${subject(ranks, '', 'are')} in that case.` : '';
  const text = `${(process.changedBy.at(-1) ?? 'the script').replace(/^the /, 'The ')} names device ${process.absentGpus?.join()} for rank ${at(ranks, 0)}, and ${given}${isLeftBare ? ', so it is left with none' : ''}.${others}`;
  return [{ kind: 'no-gpu', title: 'Names a GPU that it cannot see', text, mild: !isLeftBare }];
}

/** Slurm itself names GPUs that the tasks cannot open. */
function misnumberedGpus({ world }: Moment, { launch }: StepRecord): Hazard[] {
  if (!launch?.decisions.some(({ kind }) => kind === 'gres-misnumbered')) return [];
  const text = `With allow-task-sharing, Slurm ${world.cluster.settings.release} sets CUDA_VISIBLE_DEVICES to the node’s numbers, while ConstrainDevices numbers the step’s GPUs from 0. So ranks open another GPU than theirs, or none.`;
  return [{ kind: 'no-gpu', title: 'Names a GPU that it cannot see', text }];
}

/** Ranks that are left with the same GPU while the step has others to spare. */
function crowdedGpus(step: StepRecord, job: Allocation, nodes: readonly NodeProcesses[]): Hazard[] {
  const oneEach = step.intent?.common.gres.perTask.some(({ name, count }) => name === 'gpu' && count === 1) ?? false;
  const binding = step.intent?.options['tres-bind'];
  const seen = new Set<readonly Process[]>();
  for (const { node, processes, rankOf } of nodes) {
    if (seen.has(processes)) continue;
    seen.add(processes);
    // A batch script's programs and mpirun's ranks can use all that the job has.
    const part = (step.id === 'batch' ? job : step.placement)?.nodes.find((one) => one.node === node);
    const held = part?.gres.flatMap(({ name, devices }) => (name === 'gpu' ? Bits.members(devices) : [])) ?? [];
    // A program that sees every GPU picks its own; one that was promised a single GPU opens the first that it sees.
    const isPinned = ({ gpus, unknown }: Process): boolean =>
      unknown.gpus === undefined && (gpus.length === 1 || (oneEach && gpus.length > 1 && gpus.length < held.length));
    if (!processes.every(isPinned)) continue;
    const opened = processes.map(({ gpus }) => gpus[0]?.node ?? 0);
    const idle = held.filter((gpu) => !opened.includes(gpu));
    const crowded = opened.flatMap((gpu, place) => (opened.indexOf(gpu) !== opened.lastIndexOf(gpu) ? [place] : []));
    if (idle.length === 0 || crowded.length === 0) continue;
    const used = gpuNames(unique(crowded.map((place) => opened[place] ?? 0)));
    const wrappers = unique(processes.flatMap(({ changedBy }) => changedBy));
    const by = listed(wrappers) || (binding?.origin.from === 'flag' ? writeFlag('gpu-bind', binding.text) : '');
    const several = processes.some(({ gpus }) => gpus.length > 1);
    const share = several
      ? `see several GPUs each. If each opens its device 0, as is usual with --gpus-per-task=1, they share ${used}`
      : `share ${used}`;
    const text = `${by ? `After ${by}, ` : ''}${subject(crowded.map(rankOf), share, share).replace(/^R/, by ? 'r' : 'R')} on ${node.name}, while ${gpuNames(idle)} ${idle.length > 1 ? 'are' : 'is'} idle.`;
    return [{ kind: 'shared-gpu', title: 'Ranks share a GPU', text }];
  }
  return [];
}

function isolatedGpus({ world }: Moment, { placement, launch }: StepRecord): Hazard[] {
  const isolates =
    renumbersDevices(world.cluster.settings) && !placement?.request.gresFlags.includes('allow-task-sharing');
  // A wrapper only hides devices by a variable, and leaves them open.
  const differ = unique(launch?.tasks ?? []).some(
    (tasks) => unique(tasks.map(({ gpus }) => gpus.map(({ node }) => node).join()).filter(Boolean)).length > 1,
  );
  const text =
    'ConstrainDevices shuts each task in with its own GPUs. NCCL and GPU-aware MPI then cannot use peer-to-peer copies between the ranks of a node.';
  return isolates && differ
    ? [{ kind: 'isolated-gpus', title: 'GPUs hidden from each other', text, mild: true, restsOnSite: true }]
    : [];
}

export function gpuHazards(
  moment: Moment,
  step: StepRecord,
  job: Allocation,
  nodes: readonly NodeProcesses[],
): Hazard[] {
  return [
    ...withoutGpus(moment, step, job),
    ...absentGpus(step, nodes),
    ...misnumberedGpus(moment, step),
    ...crowdedGpus(step, job, nodes),
    ...isolatedGpus(moment, step),
  ];
}
