import { describe, expect, it } from 'vitest';
import { sumBy, upTo } from '../../../core/base/lists';
import type { RecordedResult } from '../../../core/service/replay/case-format';
import { replayCase } from '../../../core/service/replay/replay-case';
import type { CaseEntry } from '../cases';
import { generateCase, QUEUE_FAMILIES, type Family } from '../families';
import { playThrough } from '../question';

/** Stands in for Slurm, whose answers only steer what is asked next. At every seventh tick, one job starts. */
function slowQueue() {
  const waiting: number[] = [];
  const starts = new Map<number, number>();
  let now = 0;
  function answer(entry: CaseEntry, index: number): RecordedResult {
    if ('run' in entry && /sbatch (?!--test-only)/.test(entry.run)) {
      waiting.push(index);
      return { job: { state: 'pending' } };
    }
    if (!('wait' in entry)) return {};
    now += entry.wait;
    const next = now % 210 === 0 ? waiting.shift() : undefined;
    if (next === undefined) return { changed: {} };
    starts.set(next, now);
    return { changed: { [next]: { job: { state: 'running' } } } };
  }
  return { answer, starts };
}

async function play(family: Family, seed: number) {
  const question = generateCase(family, seed);
  const { answer, starts } = slowQueue();
  return { ...question, starts, commands: await playThrough(question, answer) };
}

type Played = Awaited<ReturnType<typeof play>>;

const linesOf = ({ commands }: Played): string[] => commands.flatMap((entry) => ('run' in entry ? [entry.run] : []));
const secondsIn = (commands: Played['commands']): number =>
  sumBy(commands, (entry) => ('wait' in entry ? entry.wait : 0));

/** Each word is a regular expression that the files or the commands of some case match. */
const REACHED = {
  limits: String.raw`MaxTRESPerUser=gres/gpu= MaxTRESPerUser=gres/gpu:a100 MaxTRESPerAccount MaxTRESPerJob MinTRESPerJob
    MaxTRESPerNode qos.*GrpTRES= account.*GrpTRES= user.*GrpTRES= GrpTRESMins GrpTRESRunMins MaxJobsPerUser MaxWall
    MaxSubmitJobsPerUser DenyOnLimit OverPartQOS \sQOS=part AllowAccounts DenyAccounts AllowQos DenyQos Enforce=safe
    ^Licenses bf_licenses -L\s -A\s --qos --array ^squeue$`,
  'qos-preemption': String.raw`=CANCEL =REQUEUE =SUSPEND,GANG PreemptMode=cancel GraceTime ^PreemptExemptTime
    youngest_first strict_order NoReserve --no-requeue --test-only`,
  age: String.raw`WeightAge PriorityMaxAge PriorityCalcPeriod ACCRUE_ALWAYS MaxJobsAccruePerUser GrpJobsAccrue --begin
    -d\safterany:@\d hold\s@\d release\s@\d --nice -p\sshort, ^sprio$`,
  'fair-share': String.raw`WeightFairshare WeightTRES WeightQOS WeightAssoc DecayHalfLife Fairshare=parent Parent=
    TRESBillingWeights MAX_TRES NO_FAIR_TREE UsageFactor ^sprio$`,
  queue: String.raw`bf_window= bf_window_linear bf_resolution bf_interval bf_max_job_test bf_max_job_start bf_max_job_part
    bf_max_job_user= bf_max_job_user_part bf_max_job_array_resv bf_node_space_size bf_job_part_count_reserve bf_busy_nodes
    bf_min_age_reserve bf_min_prio_reserve bf_one_resv_per_job bf_running_job_reserve bf_hetjob_immediate bf_hetjob_prio
    --time-min --begin --deadline --array \s:\s -d\safterok -d\ssingleton -N1-3 -p\s\w+,\w+ v100 PriorityTier=2
    ^sudo(?!.*-t\d) partition_prio =SUSPEND,GANG GraceTime MAINT MAGNETIC FLEX NodeCnt CoreCnt --reservation
    delete\sReservation --start --test-only`,
};

it.each(QUEUE_FAMILIES)('a seed of %s always gives the same case, and the next seed another', async (family) => {
  const question = generateCase(family, 7);
  const commands = await playThrough(question, slowQueue().answer);
  expect(await playThrough(question, slowQueue().answer)).toEqual(commands);
  expect(await play(family, 7)).toMatchObject({ files: question.files, commands });
  expect((await play(family, 8)).commands).not.toEqual(commands);
});

describe.each(Object.entries(REACHED) as [Family, string][])('%s', (family, patterns) => {
  it('reaches what sites set and users write', async () => {
    const cases = await Promise.all(upTo(100).map((seed) => play(family, seed)));
    const text = cases.flatMap((played) => [...Object.values(played.files), ...linesOf(played)]).join('\n');
    expect(patterns.split(/\s+/).filter((pattern) => !new RegExp(pattern, 'm').test(text))).toEqual([]);
  });

  it('asks mostly for what is let in, since refusals would flatter a score', async () => {
    const cases = await Promise.all(upTo(4).map((seed) => play(family, seed)));
    const states = cases.flatMap((played) => replayCase(played).results.flatMap(({ job }) => job?.state ?? []));
    expect(states.length).toBeGreaterThan(40);
    expect(states.filter((state) => state === 'rejected').length / states.length).toBeLessThan(0.3);
  });
});

it('fills one whole day with 300 jobs, and cuts its waits so that each start has its own tick', async () => {
  const played = await play('day', 1);
  const { commands, starts } = played;
  expect(linesOf(played).filter((line) => line.includes('sbatch'))).toHaveLength(300);
  expect(secondsIn(commands)).toBe(24 * 3600);
  expect(commands.length).toBeLessThan(2000);
  const pinned = commands.flatMap((entry, index) =>
    Object.keys(entry.expect.changed ?? {}).map((job) => {
      expect(entry).toMatchObject({ wait: 30 });
      return [Number(job), secondsIn(commands.slice(0, index + 1))] as const;
    }),
  );
  expect(new Map(pinned)).toEqual(starts);
});
