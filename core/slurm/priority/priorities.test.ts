import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import type { ShareRow } from '../../model/priority';
import { Priorities } from './priorities';
import { queueOn, siteWith, SLURMDBD } from './testing/queue';

interface Recording {
  id: string;
  files: Record<string, string>;
  commands: { run?: string; wait?: number; end?: number; expect: { note?: string } }[];
}

const recordings = readFileSync(new URL('recorded/sshare.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line) as Recording);

const cell = (value: number | null) => (value === Infinity ? 'inf' : (value?.toFixed(6) ?? ''));

const cellsOf = ({ holder, normShares, rawUsage, normUsage, effectvUsage, fairShare, levelFs }: ShareRow) => [
  holder.account,
  holder.user ?? '',
  cell(normShares),
  String(Math.floor(rawUsage)),
  ...[normUsage, effectvUsage, fairShare, levelFs].map(cell),
];

describe('the figures of sshare', () => {
  it.each(recordings)('are those of real Slurm in $id', ({ files, commands }) => {
    const queue = queueOn(files);
    const ids: number[] = [];
    for (const [index, { run, wait, end }] of commands.slice(0, -1).entries()) {
      if (run) ids[index] = queue.start(run);
      if (wait) queue.wait(wait);
      if (end !== undefined) queue.stop(ids[end] ?? 0);
    }
    // LevelFS means nothing outside Fair Tree.
    const columns = files['slurm.conf']?.includes('PriorityFlags') ? 7 : 8;
    const printed = commands.at(-1)?.expect.note?.trim().split('\n');
    expect(queue.priorities.shares()?.map((row) => cellsOf(row).slice(0, columns))).toEqual(
      printed?.map((line) => line.trim().split('|').slice(0, columns)),
    );
  });
});

describe('with slurmdbd but no database in the plan', () => {
  const site = siteWith(`${SLURMDBD}PriorityWeightFairshare=1000\nPriorityWeightQOS=10`);

  it('starts everyone level, and says what it assumes', () => {
    const queue = queueOn(site);
    const jobs = ['sudo -u u1 sbatch -A a1', 'sudo -u u2 sbatch -A a2', 'sbatch'].map(queue.submit);
    expect(jobs.map((job) => job.factors().priority)).toEqual([1000, 1000, 1000]);
    queue.wait(300);
    expect(jobs.map((job) => job.factors().priority)).toEqual([1000, 1000, 1000]);
    expect(jobs[0]?.factors().assumed).toEqual(['equal-shares', 'no-database']);
  });

  it('ranks users as a database of equal shares would', () => {
    const users = ['u1 sbatch -A a1', 'u2 sbatch -A a1', 'u3 sbatch -A a2', 'root sbatch'];
    const database = 'add account a1,a2\nadd user u1,u2 Account=a1\nadd user u3 Account=a2';
    const [assumed, known] = [site, { ...site, 'sacctmgr.txt': database }].map((files) => {
      const queue = queueOn(files);
      users.forEach((user, place) => queue.start(`sudo -u ${user} -n${[6, 2, 4, 1][place]}`));
      queue.wait(300);
      return users.map((user) => queue.submit(`sudo -u ${user}`).factors().priority);
    });
    expect(assumed).toEqual(known);
    expect(new Set(assumed).size).toBe(4);
  });
});

describe('a copy', () => {
  it.each(['', 'PriorityFlags=NO_FAIR_TREE'])('goes its own way with %j', (flags) => {
    const queue = queueOn(siteWith(`${SLURMDBD}PriorityWeightFairshare=1000\n${flags}`));
    const id = queue.start('sudo -u u1 sbatch -n2');
    queue.start('sudo -u u2 sbatch -n3');
    queue.wait(600);
    const job = queue.submit('sudo -u u1 sbatch');
    const before = [job.factors(), queue.priorities.shares()];
    const copy = new Priorities(queue.cluster, queue.priorities);
    expect([job.factors(copy), copy.shares()]).toEqual(before);

    copy.stopped(id + 1, 600);
    for (const now of [900, 1200, 1500]) copy.recalculate(now);
    expect(job.factors(copy).priority).toBeLessThan(job.factors().priority);
    expect([job.factors(), queue.priorities.shares()]).toEqual(before);
  });
});

it('needs no recalculation where nothing changes with time', () => {
  const changes = (conf: string) => queueOn(siteWith(conf)).priorities.changesWithTime;
  expect(changes(SLURMDBD)).toBe(false);
  expect(changes('PriorityWeightAge=1\nPriorityWeightFairshare=1\nPriorityWeightPartition=1')).toBe(false);
  expect(changes(`${SLURMDBD}PriorityType=priority/basic\nPriorityWeightAge=1`)).toBe(false);
  expect(changes(`${SLURMDBD}PriorityWeightAge=1`)).toBe(true);
});

it('comes to the same usage where passes are left out while nothing runs', () => {
  const [all, fewer] = (['wait', 'idle'] as const).map((pause) => {
    const queue = queueOn(
      siteWith(`${SLURMDBD}AccountingStorageEnforce=limits\nPriorityWeightFairshare=1\nPriorityDecayHalfLife=60`),
    );
    for (const user of ['u1', 'u2']) {
      queue[pause](7200);
      const id = queue.start(`sudo -u ${user} sbatch -n8`);
      queue.wait(100);
      queue.stop(id);
      queue.wait(200);
    }
    return queue.priorities.shares()?.map(({ rawUsage }) => rawUsage.toFixed(6));
  });
  expect(fewer).toEqual(all);
  expect(new Set(all).size).toBe(3);
});
