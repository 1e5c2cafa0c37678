import { expect, it } from 'vitest';
import { QUERIES, readWillRun } from './read-queue';

const commandOf = (id: string) => ({ 7: 0, 8: 3 })[id];
const read = (query: string, output: string) => QUERIES.get(query)?.read(output, commandOf);

it('counts expected starts from second 0, and knows only the ids that sbatch printed', () => {
  const output = '7|2050-01-01T02:15:00\n8|N/A\n9|2050-01-02T00:00:00\n';
  expect(read('squeue --start', output)).toEqual({ starts: { 0: 8100, 3: null } });
});

it('gives a priority for each partition of a job', () => {
  const output = '8|gpu|cpu=62,gres/gpu=1000|13062|0|0|10000|0|0|2000\n8|short||21|1|2|3|4|5|6\n';
  expect(read('sprio', output)?.priorities).toMatchObject({
    3: {
      gpu: { priority: 13062, fairshare: 10000, qos: 2000, tres: { cpu: 62, 'gres/gpu': 1000 } },
      short: { priority: 21, age: 1, assoc: 2, fairshare: 3, jobSize: 4, partition: 5, qos: 6 },
    },
  });
});

it('names the commands whose jobs a trial would preempt', () => {
  const output = `sbatch: Job 9 to start at 2050-01-01T00:10:00 using 4 processors on nodes g[1-2] in partition high
sbatch:   Preempts: 8,7`;
  expect(readWillRun(output, commandOf).willRun).toEqual({
    start: 600,
    cpus: 4,
    nodes: ['g1', 'g2'],
    partition: 'high',
    preempts: [0, 3],
  });
});
