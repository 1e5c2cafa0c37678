import { at, filled } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { Shortage } from '../../model/decision/step';
import { ERRORS } from '../errors';
import { unsigned, type Attempt } from './attempt';
import { GresSurvey } from './gres-room';

/** Which of the job's nodes can take part of a step now. Nodes go by their place in the job. */
export interface Survey {
  readonly available: number[];
  readonly usableCpus: number[];
  /** What other steps' CPUs keep from this one, and what their memory or GRES do. */
  readonly byCpus: { nodes: number; cpus: number };
  readonly byOthers: { nodes: number; cpus: number };
}

function freeCpus({ request, job, usage, threadsPerCore, decisions }: Attempt, index: number, survey: Survey): number {
  const [{ node, cpus }, used] = [at(job.nodes, index), at(usage.nodes, index).cpus];
  if (request.overlap || request.kind === 'external-launcher') return cpus;
  survey.byCpus.cpus += used;
  let free = request.whole && used > 0 ? 0 : unsigned(cpus - used);
  if (request.threadsPerCore !== null && threadsPerCore !== null)
    free = unsigned(Math.floor(free / node.type.threadsPerCore) * threadsPerCore);
  if (free > 0) return free;
  survey.byCpus.nodes++;
  const needed = request.whole ? cpus : Math.max(1, request.cpusPerTask ?? 1);
  decisions.push({
    kind: 'node-ruled-out',
    node: node.index,
    whole: request.whole,
    resource: 'cpus',
    needed,
    free: Math.max(0, cpus - used),
    total: cpus,
  });
  return 0;
}

interface Room {
  /** CPUs that the step could use were it alone in the job, and those that it can use now. */
  alone: number;
  now: number;
  shortage: Shortage | null;
}

function memoryRoom({ request, job, usage, tracksMemory, cpusPerTask }: Attempt, index: number, cpus: number): Room {
  const { memory } = request;
  if (!tracksMemory || !memory?.mebibytes) return { alone: cpus, now: cpus, shortage: null };
  const total = at(job.nodes, index).memory;
  const left = total - (request.overlap ? 0 : at(usage.nodes, index).memory);
  const free = left < 0 ? Infinity : left;
  const cpusFor = (mebibytes: number): number =>
    Math.min(
      cpus,
      memory.per === 'cpu' ? Math.floor(mebibytes / memory.mebibytes) : mebibytes < memory.mebibytes ? 0 : cpus,
    );
  const needed = memory.mebibytes * (memory.per === 'cpu' ? Math.max(1, cpusPerTask) : 1);
  return {
    alone: cpusFor(total),
    now: cpusFor(free),
    shortage: cpusFor(free) < cpus ? { resource: 'memory', needed, free, total } : null,
  };
}

export function surveyNodes(attempt: Attempt, candidates: readonly number[]): Result<Survey, string> {
  const { request, job, demands, tracksMemory, cpusPerTask, decisions } = attempt;
  const survey: Survey = {
    available: [],
    usableCpus: filled(job.nodes.length, 0),
    byCpus: { nodes: 0, cpus: 0 },
    byOthers: { nodes: 0, cpus: 0 },
  };
  const asksMemory = tracksMemory && Boolean(request.memory?.mebibytes);
  const gres = new GresSurvey(attempt);
  const place = { first: true, last: request.maxNodes === 1, testMemory: tracksMemory && !asksMemory };
  let withoutGres = 0;

  for (const index of candidates) {
    const { node, cpus: held } = at(job.nodes, index);
    const cpus = (survey.usableCpus[index] = freeCpus(attempt, index, survey));
    if (cpus === 0) continue;
    if (!asksMemory && demands.length === 0) {
      survey.available.push(index);
      continue;
    }
    const room = memoryRoom(attempt, index, cpus);
    const amongAll = gres.roomOn(index, 'all', place);
    const amongFree = request.overlap ? amongAll : gres.roomOn(index, 'free', place);
    room.alone = Math.min(room.alone, amongAll.cpus);
    if (amongFree.cpus < room.now) {
      Object.assign(room, { now: amongFree.cpus, shortage: amongFree.shortage });
      if (room.alone === 0) withoutGres++;
    }
    survey.usableCpus[index] = room.now;
    survey.byOthers.cpus += room.alone - room.now;
    const perTask = Math.max(1, cpusPerTask);
    if (room.now >= perTask) {
      if (room.shortage) decisions.push({ kind: 'node-limited', node: node.index, ...room.shortage });
      survey.available.push(index);
      place.first = false;
      continue;
    }
    const shortage = room.shortage ?? { resource: 'cpus', needed: perTask, free: cpus, total: held };
    decisions.push({ kind: 'node-ruled-out', node: node.index, whole: false, ...shortage });
    survey.byOthers.nodes++;
    if (request.minNodes !== job.nodes.length) continue;
    // Too little memory never refuses the step here, even where the job could not hold it: it waits for ever.
    return fail(
      room.alone < perTask && room.shortage && room.shortage.resource !== 'memory' ? ERRORS.invalidGres : ERRORS.busy,
    );
  }
  return withoutGres > job.nodes.length - (request.minNodes ?? 1) ? fail(ERRORS.invalidGres) : succeed(survey);
}
