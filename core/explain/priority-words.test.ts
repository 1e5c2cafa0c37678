import { expect, it } from 'vitest';
import { queueOn, siteWith, SLURMDBD } from '../slurm/priority/testing/queue';
import { priorityWords } from './priority-words';

function wordsOf(conf: string, command: string) {
  const queue = queueOn(siteWith(conf));
  const job = queue.submit(command);
  queue.wait(900);
  return priorityWords(job.factors());
}

it('has a row for each factor with a weight, and for --nice', () => {
  const weights = 'PriorityWeightAge=1000\nPriorityMaxAge=60\nPriorityWeightFairshare=500\nPriorityWeightTRES=CPU=100';
  const { rows, summary, assumed } = wordsOf(SLURMDBD + weights, 'sbatch -n4 --nice=20');
  expect(rows.map(Object.values)).toEqual([
    ['Age', '0.25', '1000', '250'],
    ['Fair-share', '1', '500', '500'],
    ['TRES cpu', '0.125', '100', '12.5'],
    ['Nice', '', '', '-20'],
  ]);
  expect(summary).toContain('742');
  expect(assumed).toContain('equal share and no past usage');
});

it('says that Slurm ignores age without slurmdbd', () => {
  const { rows, assumed } = wordsOf('PriorityWeightAge=1000', 'sbatch');
  expect(rows).toEqual([]);
  expect(assumed).toContain('no slurmdbd');
});

it('has no sum under priority/basic, nor for --priority', () => {
  expect(wordsOf('PriorityType=priority/basic\nPriorityWeightPartition=5', 'sbatch --nice=1')).toMatchObject({
    rows: [],
    summary: expect.stringContaining('back by 1 submission.'),
  });
  expect(wordsOf('PriorityWeightPartition=5', 'sudo -u root sbatch --priority=70')).toMatchObject({
    rows: [],
    priority: 70,
  });
});
