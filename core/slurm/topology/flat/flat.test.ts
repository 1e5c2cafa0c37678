import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { NodeIndex } from '../../../base/indexes';
import { RELEASES, type Release } from '../../../releases/release';
import { playCommand } from '../../../simulate/play';
import { World } from '../../../simulate/world';
import { loadCluster } from '../../../site/load/load-cluster';
import { NodeAnswers } from '../../select/node-answers';
import { nodeSearch } from '../../select/node-search';
import { PoolScan } from '../../select/offer-scan';
import { alike } from '../alike-nodes';
import type { Attempt } from '../attempt';
import { dropsByCount } from '../drops';
import { firstFit } from '../first-fit';
import { withNodesForTasks } from '../goal';
import { OfferTable } from '../offer-table';
import { withCpusOfCores } from '../outcomes';
import type { NodeOffer, NodeSearch } from '../topology';
import { allSets } from './consecutive-sets';
import { flat } from './flat';
import { makeAttempt, strategyFor } from './strategies';

/** The same search with nothing remembered, in which every node is asked however full it is. */
function unaided(search: NodeSearch, { pool }: World): NodeSearch {
  const { shape, whenIdle } = search;
  const { loads } = whenIdle ? pool.configured : pool;
  const answers = new NodeAnswers(shape);
  const offerOf = answers.offers({ whenIdle, avoids: null });
  return {
    ...search,
    answers,
    scan: () => new PoolScan({ shape, whenIdle, loadOn: (node) => loads[node], offerOf, vacancies: null }),
  };
}

/** Slurm's own way: every node by itself, every set cut and compared anew, and no attempt spared. */
function oneByOne(asked: NodeSearch): { chosen: NodeOffer[] | null; dropped: number } {
  const strategy = strategyFor(asked);
  if (strategy === 'first-fit') return { chosen: firstFit(asked), dropped: 0 };
  const search = withNodesForTasks(asked);
  const { eligible, required, counts } = search;
  const offers = eligible.members.flatMap((node) => search.scan().next(eligible.only([node]), 0) ?? []);
  const optional = offers.filter(({ node }) => !required.includes(node)).sort((a, b) => a.offer.worth - b.offer.worth);
  if (offers.length < counts.min || offers.length - optional.length < required.length)
    return { chosen: null, dropped: 0 };
  const table = new OfferTable(
    offers.map(({ node, offer }) => alike(node, 1, offer)),
    required,
  );
  const setsFor = (attempt: Attempt) => allSets(table, attempt);
  const plain = { search, strategy, table, setsFor, isLost: () => false };
  let last = makeAttempt(plain, true);
  let dropped = 0;
  const poorest = optional.slice(0, -1).slice(0, offers.length - counts.min);
  const drops: Iterable<readonly NodeIndex[]> = search.shape.settings.rules.dropsNodesByProduct
    ? [[], ...poorest.map(({ node }) => [node])]
    : dropsByCount(table, search);
  table.moveOn(last.attempt, null);
  for (const nodes of last.outcome === 'found' ? [] : drops) {
    for (const node of nodes) table.moveOn(undefined, node);
    dropped += nodes.length;
    last = makeAttempt(plain, false);
    if (last.outcome !== 'failed') break;
    table.moveOn(last.attempt, null);
  }
  return { chosen: last.outcome === 'found' ? withCpusOfCores(last.attempt.chosen()) : null, dropped };
}

const TYPES = [
  'Sockets=2 CoresPerSocket=2 Gres=gpu:2',
  'Sockets=2 CoresPerSocket=4 Gres=gpu:4',
  'Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 Gres=gpu:2',
  'Sockets=2 CoresPerSocket=4 Gres=gpu:4 Weight=5',
  'Sockets=2 CoresPerSocket=1',
];

const worldFrom = (files: Record<string, string>, release?: Release) =>
  new World({ cluster: loadCluster({ files, hardware: [], release }).cluster, files });

function worldOf(types: readonly string[], partition: string, release: Release): World {
  const gres = types.flatMap((type, node) => {
    const [cores, gpus] = [/CoresPerSocket=(\d)/, /gpu:(\d)/].map((pattern) => Number(pattern.exec(type)?.[1] ?? 0));
    return Array.from({ length: gpus ?? 0 }, (_, gpu) => {
      const first = (gpu % 2) * (cores ?? 0);
      return `NodeName=n${node} Name=gpu File=/dev/nvidia${gpu} Cores=${first}-${first + (cores ?? 0) - 1}`;
    });
  });
  return worldFrom(
    {
      'slurm.conf': [
        'SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nDefMemPerCPU=100\nGresTypes=gpu',
        ...types.map((type, node) => `NodeName=n${node} RealMemory=4000 ${type}`),
        `PartitionName=main Nodes=ALL Default=YES ${partition}`,
      ].join('\n'),
      'gres.conf': gres.join('\n'),
    },
    release,
  );
}

/** The searches of a job that is submitted held, on the nodes as they are and as they would be if idle. */
function searchesOf(world: World, id: string, flags: string): NodeSearch[] {
  playCommand(world, { kind: 'run', id, text: `sbatch --hold ${flags} --wrap true` });
  const { records, partitions, pool } = world;
  const record = records.get(`j:${id}`);
  const admitted = record?.kind === 'job' && record.submission?.admitted;
  const [partition] = pool.cluster.partitions;
  if (!admitted || !partition) return [];
  const { shape, answers, constrained } = partitions.jobIn(admitted, partition);
  return constrained.flatMap((choice) =>
    [false, true].map((whenIdle) =>
      nodeSearch({ ...choice, shape, answers, pool, decisions: [] }, choice.counts, { whenIdle, avoids: null }),
    ),
  );
}

const summary = (chosen: readonly NodeOffer[] | null) =>
  chosen?.map(({ node, offer: { cpus, cores, gres, gresMaxTasks } }) =>
    [node, cpus, cores.join('|'), gres.map(({ total }) => total), gresMaxTasks].join(' '),
  );

const nodeTypes = fc
  .array(fc.tuple(fc.constantFrom(...TYPES), fc.constantFrom(1, 1, 2, 3, 9)), {
    minLength: 8,
    maxLength: 30,
    size: 'max',
  })
  .map((rows) => rows.flatMap(([type, count]) => Array<string>(count).fill(type)));

const load = fc
  .tuple(fc.nat(40), fc.constantFrom('-n1', '-n3', '-n2 --gres=gpu:1', '--mem=3500', '--exclusive'))
  .map(([node, flags]) => `salloc --immediate -N1 -w n${node} ${flags}`);

const job = fc
  .tuple(
    fc.integer({ min: 1, max: 14 }),
    fc.constantFrom(0, 0, 3),
    fc.constantFrom(1, 3, 6, 7, 8, 10, 12, 15),
    fc.constantFrom('', '', '', '--gres=gpu:2', '--gpus=12', '--gpus=9 --cpus-per-gpu=2', '--gpus-per-task=1'),
    fc.constantFrom(
      '',
      '',
      '--contiguous',
      '--contiguous',
      '--spread-job',
      '-w n5',
      '-w n2,n7',
      '-x n[3-4]',
      '--exclusive',
    ),
    fc.constantFrom('', '', '--gres-flags=enforce-binding', '--mem-per-cpu=600'),
  )
  .map(([nodes, more, each, ...flags]) => `-N${nodes}-${nodes + more} -n${nodes * each} ${flags.join(' ')}`);

test('the quick search chooses as one that drops and looks at one node at a time', { timeout: 180_000 }, () => {
  const seen = { placed: 0, afterDrops: 0, refusedAfterDrops: 0 };
  const property = fc.property(
    nodeTypes,
    fc.constantFrom('', '', 'LLN=YES'),
    fc.array(load, { maxLength: 30, size: 'max' }),
    fc.array(job, { minLength: 15, maxLength: 15 }),
    fc.constantFrom(...RELEASES, '26.05', '26.05'),
    (types, partition, loads, jobs, release) => {
      const world = worldOf(types, partition, release);
      loads.forEach((text, place) => playCommand(world, { kind: 'run', id: `load ${place}`, text }));
      for (const search of jobs.flatMap((flags, place) => searchesOf(world, String(place), flags))) {
        const { chosen, dropped } = oneByOne(unaided(search, world));
        expect(summary(flat.chooseNodes(search))).toEqual(summary(chosen));
        if (chosen) seen.placed += 1;
        if (dropped > 0) seen[chosen ? 'afterDrops' : 'refusedAfterDrops'] += 1;
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
  expect(seen.placed).toBeGreaterThan(400);
  expect(seen.afterDrops).toBeGreaterThan(40);
  expect(seen.refusedAfterDrops).toBeGreaterThan(20);
});

test.each([
  { flags: '-N500 -n32000', nodes: 500 },
  { flags: '-N500 -n32000 --contiguous', nodes: 0 },
])(
  'a job that only large nodes can run is settled among 10,000 small and large by turns: $flags',
  ({ flags, nodes }) => {
    const every = (first: number) => Array.from({ length: 5000 }, (_, place) => first + 2 * place).join();
    const world = worldFrom({
      'slurm.conf': `SelectType=select/cons_tres\nSelectTypeParameters=CR_Core
NodeName=n[${every(1)}] Sockets=2 CoresPerSocket=16
NodeName=n[${every(2)}] Sockets=2 CoresPerSocket=32
PartitionName=main Nodes=ALL Default=YES`,
    });
    playCommand(world, { kind: 'run', id: 'job', text: `salloc ${flags}` });
    const names = world.jobs.flatMap(({ allocation }) => allocation?.nodes.map(({ node }) => node.name) ?? []);
    expect(names).toEqual(Array.from({ length: nodes }, (_, place) => `n${2 + 2 * place}`));
  },
);
