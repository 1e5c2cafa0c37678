import { expect, test } from 'vitest';
import { upTo } from '../../base/lists';
import { createService } from '../../service/service';
import { queuePlan } from '../../service/testing/queue-plans';
import { svgOf } from '../svg';
import { THEMES } from '../tokens';
import { paintQueue } from './paint-queue';
import { queueDrawingOf } from './queue-drawing';
import { queueHitAt, QueuePicture, UNSTRETCHED } from './queue-layout';
import { fitTime } from './time-scale';

const service = createService();

const nodes = (count) => [
  `NodeName=n[1-${count}] Sockets=1 CoresPerSocket=8 RealMemory=8000`,
  'PartitionName=all Nodes=ALL Default=YES',
];

function played(count, lines) {
  const plan = queuePlan(nodes(count), lines);
  const simulation = service.simulate({ plan });
  return { simulation, view: service.queue({ plan, position: simulation.restPosition }) };
}

function painted({ simulation, view }, selected = null) {
  const seen = { marks: 0, words: [] };
  const mark = () => void seen.marks++;
  const surface = { box: mark, boxes: mark, path: mark, text: (text) => void seen.words.push(text) };
  const picture = new QueuePicture(view, simulation.cluster);
  const scene = { picture, selected, theme: THEMES.light, offline: new Map(), nameOf: () => '' };
  const viewport = {
    width: 600,
    height: 300,
    now: view.time,
    fit: fitTime(view),
    nodes: UNSTRETCHED,
    time: UNSTRETCHED,
  };
  const layout = paintQueue(surface, scene, viewport);
  return {
    ...seen,
    layout,
    boxesOf: (label) => layout.blocks.flatMap(({ item, box }) => (item.label === label ? [box] : [])),
  };
}

test('ten minutes can be read and picked beside twenty hours, and jobs share a row in proportion', () => {
  const { words, layout, boxesOf } = painted(
    played(1, ['sbatch -t600 -n4 a', 'sbatch -t600 -n8 b', 'sbatch -t10 -n2 c']),
  );
  const [[long], [whole], [short]] = ['1', '2', '3'].map(boxesOf);
  expect([long.height, short.height]).toEqual([whole.height / 2, whole.height / 4]);
  expect(words).toEqual(expect.arrayContaining(['Job 1', 'Job 2', '3', '(later hours are drawn shorter)']));
  expect(queueHitAt(layout, { x: short.x + 5, y: short.y + 5 }).block.label).toBe('3');
});

test('time runs evenly where limits are alike, and a job on neighbouring nodes is one box', () => {
  const { boxesOf } = painted(played(4, ['sbatch -t60 -N3 --exclusive a', 'sbatch -t120 -N4 --exclusive b']));
  expect([boxesOf('1').length, boxesOf('2').length]).toEqual([1, 1]);
  expect(boxesOf('2')[0].width / boxesOf('1')[0].width).toBeCloseTo(2, 1);
});

test('a frame costs what the screen holds, and still has the selected job', () => {
  const large = played(3000, ['sbatch -t60 -N2000 -n2000 b', 'sbatch -t5 -w n1002 c']);
  const { marks, layout } = painted(large, 'j:c2');
  expect(marks).toBeLessThan(600);
  expect(layout.blocks.filter(({ item }) => item.key === 'j:c2')).toHaveLength(1);
});

test('in a file, a job’s name stays text and a reservation has none', () => {
  const reserve = 'scontrol create reservation Reservation=secret StartTime=now+1hour Duration=60 Nodes=n1 Users=root';
  const lines = [reserve, ...upTo(2).map(() => `sbatch -t50 --exclusive -J '<b>&' a`)];
  const { simulation, view } = played(1, lines);
  const svg = svgOf(queueDrawingOf(simulation, view, {}), 'Test');
  expect(svg).toContain('Job 1 · &#60;b&#62;&#38;');
  expect(svg).toContain('>reservation<');
  expect(view.reservations[0].name).toBe('secret');
  expect(svg).not.toMatch(/secret|<b>/);
});
