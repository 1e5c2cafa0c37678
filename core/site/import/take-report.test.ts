import { expect, it } from 'vitest';
import { readPlan, writePlan } from '../../plan/plan-file';
import { newPlan } from '../../plan/catalogue';
import { loadCluster } from '../load/load-cluster';
import { bring, bringInto } from '../testing/importing';
import * as Sample from '../testing/samples';
import type { Imported } from './import-files';

const SITE = { 'slurm.conf': Sample.SLURM_CONF, 'gres.conf': Sample.GRES_CONF };

const report = (states: Readonly<Record<string, string>>): string =>
  Object.entries(states)
    .map(([name, state]) => Sample.SCONTROL.replace('g01', name).replace('IDLE', state))
    .join('\n');

const statesOf = ({ cluster }: Pick<Imported, 'cluster'>) =>
  loadCluster(cluster).cluster.nodes.map(({ initialState }) => initialState);

it('keeps CPUTot, MemSpecLimit and RestrictedCoresPerGPU', () => {
  const text = Sample.SCONTROL.replace('CPUTot=8', 'CPUTot=4').replace(
    '   State=',
    '   MemSpecLimit=512\n   RestrictedCoresPerGPU=1(1,3)\n   State=',
  );
  const { cluster, refused } = loadCluster(bring({ text }).cluster);
  expect(refused).toBe(false);
  expect(cluster.nodeTypes).toMatchObject([
    { cpus: 4, threadsPerCore: 2, reservedMemory: 512, restrictedCoresPerGpu: 1 },
  ]);
});

it('keeps drained and down nodes out of service, in one node type', () => {
  const imported = bring({ text: report({ a1: 'MIXED', a2: 'IDLE+DRAIN', a3: 'DOWN+NOT_RESPONDING', a4: 'DOWN*' }) });
  expect(statesOf(imported)).toEqual(['up', 'drained', 'down', 'down']);
  expect(loadCluster(imported.cluster).types).toHaveLength(1);
  const json = Sample.SCONTROL_JSON.replace('"name"', '"state": ["IDLE", "DRAIN"], "name"');
  expect(statesOf(bring({ json }))).toEqual(['drained']);
});

it('says that running jobs are left out', () => {
  const text = Sample.SCONTROL.replace('CPUAlloc=0', 'CPUAlloc=4');
  expect(bring({ text }).files[0]?.notes.join()).toContain('jobs running on 1');
});

it('gives a site’s nodes their states and leaves its files alone, until a later report', () => {
  const drained = bringInto(bring(SITE), { text: report({ g01: 'IDLE', g02: 'IDLE+DRAIN', g03: 'DOWN' }) });
  expect(drained).toMatchObject({ diff: '', siteFiles: SITE });
  const saved = readPlan(writePlan({ ...newPlan(), cluster: drained.cluster }));
  expect(saved.ok && statesOf(saved.value.plan)).toEqual(['up', 'drained', 'down']);
  expect(statesOf(bringInto(drained, { text: report({ g02: 'IDLE' }) }))).toEqual(['up', 'up', 'down']);
});

it('of another cluster leaves no earlier site as what the diff starts from', () => {
  expect(bringInto(bring(SITE), { text: report({ other1: 'IDLE' }) })).toMatchObject({
    replaced: true,
    siteFiles: null,
    totals: { nodes: 1 },
  });
});

it('is refused where its last node is cut off', () => {
  const whole = `${Sample.SCONTROL}   BootTime=None\n\n`;
  const text = whole + whole.replace('g01', 'g02').replace(/ {3}Partitions.*/s, '');
  expect(bring({ text }).files).toMatchObject([
    { used: false, notes: [expect.stringContaining('cut off in node "g02"')] },
  ]);
});

it('gives nodes to a site whose slurm.conf has none', () => {
  const conf =
    'ClusterName=a\nSlurmctldHost=head\nMaxNodeCount=9\nGresTypes=gpu\nPartitionName=all Nodes=ALL Default=YES';
  const site = bring({ 'slurm.conf': conf });
  expect(site.files[0]?.notes.join()).toContain('defines no node');
  const imported = bringInto(site, { text: Sample.SCONTROL });
  expect(imported).toMatchObject({ siteFiles: { 'slurm.conf': conf }, totals: { nodes: 1, gpus: 2, partitions: 1 } });
  expect(loadCluster(imported.cluster).refused).toBe(false);
});
