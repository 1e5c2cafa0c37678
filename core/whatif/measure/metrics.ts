import * as Bits from '../../base/bitmap';
import { maxBy, sumBy } from '../../base/lists';
import { gpusHeld } from '../../explain/job-hazards';
import type { NodeAllocation } from '../../model/allocation';
import { gpusOf } from '../../model/cluster';
import type { AnyRecord } from '../../simulate/records';
import type { World } from '../../simulate/world';
import { countRanks, type Sample } from './samples';

/** A run in a few figures. Null stands for one that does not apply. Times are in seconds. */
export interface Metrics {
  /** These four are averages over time, or the last state where no time passes. */
  readonly cpu: number;
  readonly gpu: number | null;
  readonly memory: number | null;
  readonly stranded: number | null;
  /** Averaged likewise. Null where no step ran. */
  readonly stepCpu: number | null;
  readonly stepGpu: number | null;
  /** Of every rank that ran with a GPU. */
  readonly local: number | null;
  /** What jobs were given for each GPU that they held or had a share of. */
  readonly cpusPerGpu: number | null;
  readonly meanWait: number | null;
  readonly longestWait: number | null;
  readonly finish: number | null;
  /** Jobs and steps that were refused or never started, and commands with errors. */
  readonly notRun: number;
}

function average(
  samples: readonly Sample[],
  what: 'cpu' | 'gpu' | 'memory' | 'stranded' | 'stepCpu' | 'stepGpu',
): number {
  const last = samples.at(-1);
  if (!last || last.time === 0) return last?.[what] ?? 0;
  return (
    samples.reduce(
      (area, sample, place) => area + sample[what] * ((samples[place + 1] ?? last).time - sample.time),
      0,
    ) / last.time
  );
}

const gpuCount = (part: NodeAllocation): number => Bits.count(gpusHeld(part));
const ran = ({ clock, state }: AnyRecord): boolean => clock.started !== null && state !== 'failed';
const waitOf = ({ clock }: AnyRecord): number => (clock.started ?? clock.submitted) - clock.submitted;

export function measure(world: World, samples: readonly Sample[]): Metrics {
  const records = [...world.records.values()];
  const started = records.filter(ran);
  const jobs = started.filter((record) => record.kind === 'job');
  const ranks = started.filter((record) => record.kind === 'step').map(countRanks);
  const judged = sumBy(ranks, (count) => count.judged);
  const withGpus = jobs.flatMap(({ allocation }) => allocation?.nodes ?? []).filter((part) => gpuCount(part) > 0);
  const hasGpus = world.cluster.nodeTypes.some((type) => gpusOf(type).length > 0);
  const finish = samples.at(-1)?.time ?? 0;
  // A step that waits inside a job is a wait too; one that starts at once would only water the mean down.
  const waits = [
    ...jobs,
    ...started.filter(
      (record) => record.kind === 'step' && world.job(record.job).tool !== 'srun' && waitOf(record) > 0,
    ),
  ].map(waitOf);
  const timed = finish > 0 && waits.length > 0;
  const unread = sumBy([...world.reports.values()], ({ diagnostics, submitted }) =>
    Number(submitted.length === 0 && diagnostics.some(({ severity }) => severity === 'error')),
  );
  return {
    cpu: average(samples, 'cpu'),
    gpu: hasGpus ? average(samples, 'gpu') : null,
    memory: world.cluster.settings.select.tracksMemory ? average(samples, 'memory') : null,
    stranded: hasGpus ? average(samples, 'stranded') : null,
    stepCpu: ranks.length > 0 ? average(samples, 'stepCpu') : null,
    stepGpu: ranks.length > 0 && hasGpus ? average(samples, 'stepGpu') : null,
    local: judged > 0 ? sumBy(ranks, (count) => count.local) / judged : null,
    cpusPerGpu: withGpus.length > 0 ? sumBy(withGpus, ({ cpus }) => cpus) / sumBy(withGpus, gpuCount) : null,
    meanWait: timed ? sumBy(waits, (wait) => wait) / waits.length : null,
    longestWait: timed ? maxBy(waits, (wait) => wait) : null,
    finish: finish > 0 ? finish : null,
    notRun:
      unread +
      sumBy(records, (record) => Number(!ran(record) && (record.kind === 'job' || ran(world.job(record.job))))),
  };
}
