import { expect, test } from 'vitest';
import type { Plan } from '../plan/plan';
import { createService } from '../service/service';
import { layOutCluster } from './cluster-layout';
import { paintScene } from './paint-scene';
import { Pictures } from './picture';
import type { Surface } from './surface';
import { colourOf, THEMES } from './tokens';

const service = createService();
const START = ['salloc -N2 -n16', 'srun --jobid=1 -n2 -N2 -c8 ./app'];

/** What is lettered and what is filled solid, with the step's tasks as they were when it started. */
function painted(lines: string[], k = 1) {
  const plan: Plan = {
    title: 'Test',
    slurm: '26.05',
    cluster: {
      files: {
        'slurm.conf': `SelectType=select/cons_tres\nSelectTypeParameters=CR_Core\nTaskPlugin=task/affinity
NodeName=n[1-2] Sockets=2 CoresPerSocket=4\nPartitionName=all Nodes=ALL Default=YES`,
      },
      hardware: [],
    },
    commands: [...START, ...lines].map((text, place) => ({ kind: 'run', id: `c${place}`, text })),
  };
  const simulation = service.simulate({ plan });
  const { tasks } = service.inspect({ plan, key: 's:c1', position: START.length });
  const picture = new Pictures(simulation).at(simulation.restPosition);
  const [words, solid] = [new Set<string>(), new Set<string>()];
  const surface: Surface = {
    box: ({ width, height }, { fill, alpha = 1 }) => alpha === 1 && width * height > 50 && solid.add(fill),
    boxes: (_, fill, alpha) => alpha === 1 && solid.add(fill),
    text: (text) => words.add(text),
    path: () => undefined,
  };
  const layout = layOutCluster(simulation.cluster, 2);
  const scene = { layout, picture, theme: THEMES.light, selected: 's:c1', tasks };
  paintScene(surface, scene, { x: 0, y: 0, k, width: 2000, height: 2000 });
  const filled = simulation.work.filter(({ order }) => solid.has(colourOf(order).fill)).map(({ key }) => key);
  return { words, ranks: [...words].filter((word) => /^r\d/.test(word)), filled, held: picture.held };
}

test('no rank is drawn on a node that its job has given up, even from an earlier answer', () => {
  expect(painted([]).ranks).toEqual(['r0', 'r1']);
  const { ranks, words } = painted(['scontrol update JobId=1 NumNodes=1']);
  expect(ranks).toEqual(['r0']);
  expect(words).toContain('idle');
});

test.each([1, 0.25, 0.08])('at zoom %d a suspended job and its step are not drawn solid', (k) => {
  expect(painted([], k).filled).toEqual(['s:c1']);
  expect(painted(['scontrol suspend 1'], k)).toMatchObject({ filled: [], ranks: [] });
});

test('a core counts once, whoever has it', () => {
  const second = ['scontrol suspend 1', 'salloc -N1 -n8'];
  expect(painted(second).held).toMatchObject({ cores: 8, sharedCores: 0, suspendedCores: 16 });
  expect(painted(second).words).toContain('job 2 · job 1 suspended');
  expect(painted([...second, 'scontrol resume 1']).held).toMatchObject({
    cores: 16,
    sharedCores: 8,
    suspendedCores: 0,
  });
});
