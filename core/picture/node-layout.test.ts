import fc from 'fast-check';
import { expect, test } from 'vitest';
import { upTo } from '../base/lists';
import { layOutCluster, nodesIn } from './cluster-layout';
import { layOutNode } from './node-layout';

const types = fc
  .record({
    sockets: fc.integer({ min: 1, max: 8 }),
    domains: fc.integer({ min: 1, max: 4 }),
    perDomain: fc.integer({ min: 1, max: 9 }),
    near: fc.array(fc.option(fc.nat()), { maxLength: 10 }),
  })
  .map(({ sockets, domains, perDomain, near }) => {
    const cores = upTo(sockets * domains * perDomain);
    const devices = near.map((core) => ({ cores: core === null ? null : [core % cores.length] }));
    const numaOfCore = cores.map((core) => Math.floor(core / perDomain));
    return {
      sockets,
      coresPerSocket: domains * perDomain,
      numaOfCore,
      memory: 1,
      gres: [{ name: 'gpu', count: devices.length, devices }],
    };
  });

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const within = (a, b) =>
  a.x >= b.x && a.y >= b.y && a.x + a.width <= b.x + b.width + 1e-6 && a.y + a.height <= b.y + b.height + 1e-6;

test('every core and GPU has a place of its own, inside its socket', () => {
  const holds = (type) => {
    const { cores, devices, meters, sockets, width, height } = layOutNode(type);
    const parts = [...cores, ...devices, ...meters];
    const socketOf = (core) => sockets[Math.floor(core / type.coresPerSocket)];
    expect([cores.length, devices.length]).toEqual([type.numaOfCore.length, type.gres[0].count]);
    expect(
      parts.every(
        (part, place) =>
          within(part, { x: 0, y: 0, width, height }) && !parts.slice(0, place).some((other) => overlap(part, other)),
      ),
    ).toBe(true);
    expect(cores.every((box, core) => within(box, socketOf(core)))).toBe(true);
    expect(
      devices.every(
        (box) => type.gres[0].devices[box.index].cores?.every((core) => within(box, socketOf(core))) ?? true,
      ),
    ).toBe(true);
  };
  fc.assert(fc.property(types, holds), { seed: 1, numRuns: 60 });
});

test('the nodes visited are those in view', () => {
  const extent = fc.integer({ min: 1, max: 4000 }).map((value) => value + 0.123);
  const view = fc.record({ x: extent, y: extent, width: extent, height: extent });
  const holds = (kinds, box) => {
    const layout = layOutCluster(
      { types: kinds, nodes: upTo(60).map((node) => ({ name: `n${node}`, type: node % kinds.length })) },
      1.6,
    );
    const visited = nodesIn(layout, box);
    expect(visited.filter((node) => overlap(node, box)).map(({ name }) => name)).toEqual(
      layout.nodes.filter((node) => overlap(node, box)).map(({ name }) => name),
    );
  };
  fc.assert(fc.property(fc.array(types, { minLength: 1, maxLength: 3 }), view, holds), { seed: 2, numRuns: 40 });
});
