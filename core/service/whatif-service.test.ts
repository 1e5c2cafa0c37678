import { expect, it } from 'vitest';
import type { Plan } from '../plan/plan';
import { createService } from './service';
import type { SimulationPart } from './whatif-service';

const service = createService();
const example = service.newPlan({ from: 'example' });
const withConf = (change: (text: string) => string) => ({
  ...example.cluster,
  files: { ...example.cluster.files, 'slurm.conf': change(example.cluster.files['slurm.conf'] ?? '') },
});
const plan: Plan = {
  ...example,
  workload: { seed: 1, jobs: 20, arrivalSeconds: 60, kinds: [{ flags: '-c8 --gpus=1', weight: 1, minutes: 30 }] },
  variants: [
    { name: 'Small', cluster: withConf((text) => text.replace('Nodes=ALL', 'Nodes=gpu1')) },
    { name: 'Broken', cluster: withConf((text) => `${text}\nNonsense=1`) },
  ],
};

const wholeOf = (column: number) => service.variantPart({ plan, column, from: 0, count: Infinity });

it.each([7, 40, 1000])('gives a variant’s pictures in parts of %i that join up to the whole', (count) => {
  const whole = wholeOf(1);
  const parts: (SimulationPart | null)[] = [];
  do parts.push(service.variantPart({ plan, column: 1, from: parts.length * count, count }));
  while (parts.at(-1)?.isLast === false);
  expect(service.playVariant({ plan, column: 1 })).toBe(40);
  expect(parts.flatMap((part) => part?.work)).toEqual(whole?.work);
  expect(parts.flatMap((part) => part?.events)).toEqual(whole?.events);
});

it('gives a job or a step one colour in every variant, and a broken variant no picture', () => {
  const [own, small, broken] = [0, 1, 2]
    .map(wholeOf)
    .map((simulation) => simulation && new Map(simulation.work.map(({ key, order }) => [key, order])));
  expect(own?.size).toBe(40);
  expect(small).toEqual(own);
  expect(broken).toBeNull();
});

it('gives a step’s ranks in each variant, and none in one that cannot be played', () => {
  const ranks = service.variantRanks({
    plan,
    key: service.compare({ plan }).differences.findLast(({ key }) => key.startsWith('s:'))?.key ?? '',
  });
  expect(ranks.map((tasks) => tasks.map(({ rank }) => rank))).toEqual([[0], [0], []]);
});
