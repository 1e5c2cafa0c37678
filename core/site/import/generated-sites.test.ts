import { expect, it } from 'vitest';
import { upTo } from '../../base/lists';
import { newPlan } from '../../plan/catalogue';
import type { ClusterSource } from '../../plan/plan';
import { readPlan, writePlan } from '../../plan/plan-file';
import { applyEdits } from '../../syntax/config/text-edits';
import { describeCluster } from '../describe';
import { exportCluster } from '../export-files';
import { loadCluster } from '../load/load-cluster';
import { chanceOf, generateSite, type Chance } from '../testing/generated-sites';
import { bring, bringInto, IMPOSTORS } from '../testing/importing';
import * as Sample from '../testing/samples';

const SEEDS = upTo(Number(process.env.FUZZ_RUNS ?? 40));

/** Listings of a node that may or may not be like the site's. */
function listingsOf({ of: pick }: Chance, node: string): string[] {
  const [sockets, cores, threads, gpus] = [pick([1, 2, 4]), pick([4, 8, 16]), pick([1, 2]), pick([1, 2, 4, 8])];
  const socketOf = (gpu: number): number => Math.floor((gpu * sockets) / gpus);
  const row = (gpu: number): string => {
    const links = upTo(gpus).map((other) => (other === gpu ? 'X' : 'NV4'));
    return [`GPU${gpu}`, ...links, `${socketOf(gpu) * cores}-${(socketOf(gpu) + 1) * cores - 1}`, socketOf(gpu)].join(
      '\t',
    );
  };
  return [
    `Thread(s) per core: ${threads}\nCore(s) per socket: ${cores}\nSocket(s): ${sockets}\nNUMA node(s): ${sockets * pick([1, 4])}\n`,
    `\t${upTo(gpus)
      .map((gpu) => `GPU${gpu}\t`)
      .join('')}CPU Affinity\tNUMA Affinity\n${upTo(gpus).map(row).join('\n')}\n`,
    `NodeName=${node} CPUs=${sockets * cores * threads} Boards=1 SocketsPerBoard=${sockets} CoresPerSocket=${cores} ThreadsPerCore=${threads} RealMemory=${pick([9000, 900_000])} Gres=gpu:a100:${gpus}\n`,
    Sample.LSCPU_P,
    Sample.HWLOC_2,
    Sample.SCONTROL.replace('g01', node),
  ];
}

const typesOf = (cluster: ClusterSource) => loadCluster(cluster).types.map(({ id, names }) => ({ id, names }));

it.each(SEEDS)('site %i comes back out as it went in', (seed) => {
  const { files } = generateSite(seed);
  const { cluster, siteFiles } = bring(files);
  const exported = exportCluster(cluster, siteFiles ?? {});
  expect(exported.diff).toBe('');
  expect(Object.fromEntries(exported.files.map(({ name, text }) => [name, text]))).toEqual(files);
});

it.each(SEEDS)(
  'listings leave the files and the node types of site %i alone, and each fix settles its finding',
  (seed) => {
    const [site, chance] = [generateSite(seed), chanceOf(seed)];
    const node = chance.of(loadCluster(site).cluster.nodes).name;
    const listings = listingsOf(chance, node);
    let cluster = site;
    for (const text of upTo(3).map(() => chance.of(listings))) {
      const options = { targets: chance.of([{}, { '0.0': node }]) };
      ({ cluster } = bringInto({ cluster, siteFiles: chance.of([site.files, null]) }, { text }, options));
      expect(cluster.files).toEqual(site.files);
      expect(typesOf(cluster)).toEqual(typesOf(site));
    }
    expect(readPlan(writePlan({ ...newPlan(), cluster }))).toMatchObject({ value: { plan: { cluster } } });

    const { findings, refused } = describeCluster(cluster);
    expect(refused).toBe(loadCluster(site).refused);
    for (const { message, fix } of findings.filter(({ listing }) => listing)) {
      if (!fix) continue;
      const mended = describeCluster({ ...cluster, files: applyEdits(cluster.files, fix.edits) });
      expect(mended.findings.map((finding) => finding.message)).not.toContain(message);
      expect(mended.refused, fix.label).toBe(refused);
    }
  },
);

it.each(SEEDS.slice(0, 5))('no impostor changes site %i', (seed) => {
  const cluster = generateSite(seed);
  for (const [name, text] of IMPOSTORS) {
    const imported = bringInto({ cluster, siteFiles: cluster.files }, { [name]: text });
    expect([imported.cluster, imported.siteFiles, imported.scripts]).toEqual([cluster, cluster.files, []]);
  }
});
