import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editCommands } from '../plan/command-edits';
import { createService } from '../service/service';
import { pictureOf, Pictures } from './picture';

const service = createService();
const plan = ['c2', 'c5', 'c1'].reduce(
  (before, target) => editCommands(before, { kind: 'end', target }).value.plan,
  service.newPlan({ from: 'example' }),
);
const simulation = service.simulate({ plan });
const pictures = new Pictures(simulation);

const facts = ({ nodes, live, held }) => ({
  held,
  live: live.values().map(({ work, phase }) => [work.key, phase.state]),
  nodes: [0, 1].map((node) => (nodes.get(node) ?? []).map(({ work, holding }) => [work.key, holding.cores])),
});

test('a picture is the same whichever way the playhead came to it', () => {
  const route = fc.array(fc.integer({ min: 0, max: simulation.events.length }), { minLength: 1 });
  const holds = (positions) => {
    for (const position of positions)
      expect(facts(pictures.at(position))).toEqual(facts(pictureOf(simulation.work, position)));
  };
  fc.assert(fc.property(route, holds), { seed: 3, numRuns: 50 });
  expect(facts(pictures.at(simulation.events.length))).toEqual({
    held: { cores: 0, sharedCores: 0, suspendedCores: 0, gpus: 0, sharedGpus: 0, memory: 0 },
    live: [],
    nodes: [[], []],
  });
});
