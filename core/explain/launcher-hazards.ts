import * as Bits from '../base/bitmap';
import { at, groupBy, maxBy, sumBy, unique } from '../base/lists';
import { counted } from '../base/units';
import type { Process } from '../model/process';
import type { JobRecord, StepRecord } from '../simulate/records';
import type { Moment } from '../simulate/playback';
import { MOST_FOLLOWED } from '../simulate/steps/followed-step';
import { launchesOf, type PlacedLaunch } from '../simulate/steps/processes';
import { askedForGpus } from './gpu-use';
import type { Hazard } from './hazard';
import { amountOf } from './phrases';
import { processesByNode, subject } from './ranks';

function refusal(launches: readonly PlacedLaunch[]): Hazard | null {
  const refused = launches.find(({ launch }) => launch.problem !== null)?.launch;
  if (!refused) return null;
  const { launcher, problem, guessedMpi } = refused;
  const text = `${launcher} starts nothing. ${problem}`;
  if (guessedMpi === undefined) return { kind: 'launch-fails', title: `${launcher} refuses`, text, restsOnSite: true };
  const title = `${launcher} refuses, if it is ${guessedMpi}’s`;
  return { kind: 'launch-fails', title, text: `${text} Other MPIs may run it.`, mild: true, restsOnSite: true };
}

/** srun starts its command once for each task, and a launcher then starts all of its workers each time. */
function multiplied(step: StepRecord, launches: readonly PlacedLaunch[]): Hazard | null {
  const { launcher, reach, rendezvous, workers } = at(launches, 0).launch;
  const copies = launches.filter(({ launch }) => launch.launcher === launcher);
  const seen = unique(copies.map(({ rank }) => rank)).length;
  // The tasks that are too many to follow are taken to do as the others do.
  const tasks = seen < MOST_FOLLOWED ? seen : sumBy(step.placement?.nodes ?? [], ({ ranks }) => ranks.length);
  const wanted = reach === 'job' ? 1 : rendezvous?.most;
  // Copies that run different commands are meant.
  const commands = unique(copies.map(({ launch }) => launch.workers[0]?.words.join(' ')));
  if (wanted === undefined || tasks <= wanted || commands.length > 1) return null;
  const each = workers.length > 0 ? `, and each copy starts ${counted(workers.length, 'process', 'processes')}` : '';
  const [title, start] = [
    `${launcher} runs ${tasks} times`,
    `srun starts ${launcher} once for each of its ${tasks} tasks${each}.`,
  ];
  if (reach === 'job')
    return {
      kind: 'nested-launcher',
      title,
      text: `${start} ${launcher} reaches every node by itself: call it without srun.`,
    };
  const nodes = unique(copies.map(({ node }) => node)).length;
  const advice = [
    ...(tasks > nodes ? ['Start one on each node, with --ntasks-per-node=1.'] : []),
    ...(nodes > wanted
      ? [`To make one run of them, ${rendezvous?.option} has to count ${nodes} nodes, not ${wanted}.`]
      : []),
  ];
  return { kind: 'runs-repeatedly', title, text: [start, ...advice].join(' ') };
}

/** Whether the job may start `wanted` copies in all: in other steps, or in ways that are not followed. */
function mayStartCopies({ world }: Moment, job: JobRecord, wanted: number): boolean {
  const gaps = world.reports.get(job.origin.command.id)?.gaps ?? [];
  if (job.script === null || job.array || gaps.some(({ placesNothing }) => !placesNothing)) return true;
  if (/^[^#\n]*\b(ssh|pdsh|clush)\b/m.test(job.origin.command.script ?? '')) return true;
  let copies = 0;
  return world.allStepsOf(job).some((step) => {
    copies += launchesOf(step).filter(({ launch }) => launch.rendezvous).length;
    return copies >= Math.min(wanted, MOST_FOLLOWED) || step.launch === null;
  });
}

function failedRendezvous(moment: Moment, job: JobRecord, launches: readonly PlacedLaunch[]): Hazard | null {
  const copies = launches.filter(({ launch }) => launch.rendezvous);
  const { launcher, rendezvous } = copies[0]?.launch ?? {};
  if (!rendezvous || rendezvous.most === 1) return null;
  const { least, option } = rendezvous;
  if (copies.length < least && !mayStartCopies(moment, job, least)) {
    const nodes = job.allocation?.nodes.length ?? 0;
    const advice =
      nodes < least
        ? `The job has ${counted(nodes, 'node')}: ask for ${least}, or change ${option}.`
        : `Start it with srun --nodes=${least} --ntasks-per-node=1.`;
    const text = `By ${option}, ${launcher} waits for ${least} copies of itself, and this job starts ${copies.length}. ${advice}`;
    return { kind: 'launch-fails', title: `${launcher} waits for copies that never start`, text };
  }
  const claims = copies.flatMap(({ launch }) => launch.rendezvous?.claim ?? []);
  const rivals = [...groupBy(claims, ({ rank }) => rank).values()].find(({ length }) => length > 1);
  if (!rivals) return null;
  const claim = at(rivals, 0);
  const text = `${rivals.length} copies of ${launcher} have ${claim.option}=${claim.rank}, so they never meet. A variable on srun’s own line is expanded once, by the batch script. Let each task expand it: srun bash -c '… ${claim.option}=$SLURM_NODEID …'.`;
  return { kind: 'launch-fails', title: `Copies of ${launcher} have one ${claim.option}`, text };
}

/** A PyTorch launcher's workers open one GPU each, so their number should be that of the GPUs. */
function unmatchedGpus(step: StepRecord, job: JobRecord, launches: readonly PlacedLaunch[]): Hazard[] {
  const onNode = groupBy(launches, ({ node }) => node);
  for (const { node, processes, rankOf } of processesByNode(step)) {
    const [only, another] = onNode.get(node) ?? [];
    if (!only?.gpus || another || only.launch.workers.every(({ device }) => device === null)) continue;
    if (processes.some(({ worker, unknown }) => !worker || unknown.gpus !== undefined)) continue;
    const { launcher, countOption } = only.launch;
    const start = `${launcher} starts ${counted(processes.length, 'worker')} on ${node.name}, where it sees ${amountOf('gpu', only.gpus)}`;
    const bare = processes.flatMap(({ gpus }, place) => (gpus.length === 0 ? [rankOf(place)] : []));
    if (bare.length > 0 && processes.length > only.gpus) {
      const text = `${start}. ${subject(bare, 'has', 'have')} none to open. Ask for ${processes.length} on each node, or lower ${countOption}.`;
      return [{ kind: 'no-gpu', title: 'More workers than GPUs', text, restsOnSite: true }];
    }
    if (processes.length < only.gpus) {
      const text = `${start}. Unless a worker opens several, ${amountOf('gpu', only.gpus - processes.length)} will be idle. Raise ${countOption}, or ask for fewer.`;
      const isAsked = job.allocation !== null && askedForGpus(job.allocation);
      return [
        { kind: 'idle-resources', title: 'Fewer workers than GPUs', text, mild: !isAsked, restsOnSite: !isAsked },
      ];
    }
  }
  return [];
}

/** Open MPI takes the number of tasks from Slurm, but not their width. */
function boundNarrowly(step: StepRecord, job: JobRecord, launches: readonly PlacedLaunch[]): Hazard[] {
  const binder = launches.find(({ launch }) => launch.workers.some(({ cpus }) => cpus !== null))?.launch;
  const [first] = processesByNode(step);
  const held = job.allocation?.nodes.find(({ node }) => node === first?.node);
  if (!binder || !first || !held) return [];
  const masks = new Set(binder.workers.map(({ cpus }) => cpus));
  // A wrapper that binds anew is the cause, and one that only picks a GPU is not.
  const isKnown = ({ unknown, cpus }: Process): boolean => unknown.cpus === undefined && masks.has(cpus);
  const threads = maxBy(first.processes, (one) => one.threads ?? 0);
  const wanted = threads || (job.allocation?.request.cpusPerTask ?? 1);
  const widest = maxBy(first.processes, ({ effectiveCpus }) => Bits.count(effectiveCpus));
  // Where the job itself has too few, no binding helps.
  if (!first.processes.every(isKnown) || widest >= wanted || first.processes.length * wanted > held.usableCpus)
    return [];

  const fitsCores = first.processes.length * wanted <= Bits.count(held.cores);
  const pe = fitsCores ? `PE=${wanted}` : `PE=${wanted} --use-hwthread-cpus`;
  const need = threads > 0 ? `OMP_NUM_THREADS is ${threads}` : `the job has ${wanted} for each`;
  const text = `${binder.launcher} binds each rank to ${counted(widest, 'CPU')} whatever -c says, and ${need}. Give it --map-by slot:${pe} or --bind-to none. ${binder.notes.join(' ')}`;
  return [
    { kind: 'too-many-threads', title: `${binder.launcher} binds ranks too narrowly`, text, mild: threads === 0 },
  ];
}

/** What goes wrong between Slurm and a launcher. Beside one that `spoils` the step, nothing else is worth telling. */
export function launcherHazards(
  moment: Moment,
  step: StepRecord,
  job: JobRecord,
): { readonly spoils: Hazard | null; readonly others: Hazard[] } {
  const launches = launchesOf(step);
  if (launches.length === 0) return { spoils: null, others: [] };
  const spoils = multiplied(step, launches) ?? refusal(launches) ?? failedRendezvous(moment, job, launches);
  return {
    spoils,
    others: spoils ? [] : [...unmatchedGpus(step, job, launches), ...boundNarrowly(step, job, launches)],
  };
}
