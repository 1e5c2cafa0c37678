import { fail, succeed, type Result } from '../../base/result';
import type { Plan } from '../../plan/plan';
import { playCommand, runClock } from '../../simulate/play';
import type { World } from '../../simulate/world';
import { changeFlags, findCommand, type WrittenCommand } from '../../syntax/command/edit-flags';
import { formatSpan } from '../measure/metric-table';
import { describePlace } from './outcome';
import type { VariantRuns } from './variant-runs';
import { variantsOf } from './variants';

export interface StartChance {
  readonly variant: string;
  readonly partition: string;
  /** In seconds; null where it is refused, or waits for work that has no end. */
  readonly wait: number | null;
  readonly summary: string;
  readonly place: string;
}

const ID = 'first-start';

function tryIn(present: World, text: string): Result<Omit<StartChance, 'variant' | 'partition'>, string> {
  const world = present.clone();
  playCommand(world, { kind: 'run', id: ID, text });
  const report = world.report(ID);
  const key = report.submitted.find((submitted) => world.records.get(submitted)?.kind === 'job') ?? `j:${ID}`;
  if (!world.records.has(key)) return fail(report.diagnostics[0]?.message ?? 'This command submits no job.');
  runClock(world, Infinity, () => world.job(key).state !== 'pending');
  const job = world.job(key);
  if (job.clock.started === null)
    return succeed({
      wait: null,
      place: '',
      summary: job.refusal
        ? `Refused: ${job.refusal.error}`
        : `Waits with no end in sight (${job.reason ?? 'cancelled'})`,
    });
  const wait = job.clock.started - present.now;
  return succeed({
    wait,
    place: describePlace(job),
    summary: wait > 0 ? `Starts after ${formatSpan(wait)}` : 'Starts at once',
  });
}

/** Flags alone are sbatch's. */
export function readTriedJob(job: string): Result<{ text: string; command: WrittenCommand }, string> {
  const text = job.trim().startsWith('-') ? `sbatch ${job.trim()}` : job;
  const command = findCommand(text);
  return command ? succeed({ text, command }) : fail('Give a job as an sbatch, salloc or srun line.');
}

/** Submits one job after the last command, to each partition of each variant in turn. The soonest comes first. */
export function firstStart(plan: Plan, runs: VariantRuns, job: string): Result<StartChance[], string> {
  const read = readTriedJob(job);
  if (!read.ok) return read;
  const { text, command } = read.value;
  const playbacks = runs.all(plan);
  const chances: StartChance[] = [];
  for (const [place, { name: variant }] of variantsOf(plan).entries()) {
    const playback = playbacks[place];
    if (!playback?.ok) continue;
    const world = runs.atRest(playback.value);
    for (const { name: partition } of world.cluster.partitions) {
      const tried = tryIn(world, changeFlags(text, command, { partition, clusters: null, 'test-only': null }));
      if (!tried.ok) return tried;
      chances.push({ variant, partition, ...tried.value });
    }
  }
  return succeed(chances.sort((a, b) => (a.wait ?? Number.MAX_VALUE) - (b.wait ?? Number.MAX_VALUE)));
}
