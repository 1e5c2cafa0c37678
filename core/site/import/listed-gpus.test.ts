import { describe, expect, it } from 'vitest';
import { gpusOf } from '../../model/cluster';
import { uuidOf } from '../../model/gpu-uuids';
import { loadCluster } from '../load/load-cluster';
import { bring, bringInto } from '../testing/importing';
import { LSCPU_P, NVIDIA_LIST, NVIDIA_QUERY, NVIDIA_TOPO } from '../testing/samples';
import { forgetListing } from './listed-facts';

const siteWith = (gres: string, gresConf: string) =>
  bring({
    'slurm.conf': `GresTypes=gpu\nDefMemPerCPU=100
NodeName=g[01-02] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000 Gres=${gres}
PartitionName=all Nodes=ALL Default=YES\n`,
    'gres.conf': gresConf,
  });
const migSite = siteWith('gpu:1g.10gb:1,gpu:3g.40gb:1,gpu:a100:1', 'AutoDetect=nvml\n');
const prompted = (host: string, text: string) => `admin@${host}:~$ nvidia-smi\n${text}`;

const uuidsOn = ({ cluster }, name: string) => {
  const node = loadCluster(cluster).cluster.nodesByName.get(name);
  return gpusOf(node.type).map(({ index }) => uuidOf(node, index).replace(/-0a1b.*(..)/, '…$1'));
};
const devicesOf = ({ cluster }) =>
  gpusOf(loadCluster(cluster).cluster.nodeTypes[0]).map(({ type, files, cores }) => [type, files.at(-1), cores]);
const codesOf = ({ cluster }) => loadCluster(cluster).findings.map(({ code }) => code);

describe('nvidia-smi -L and -q', () => {
  const all = { list: prompted('g02', NVIDIA_LIST), query: prompted('g02', NVIDIA_QUERY), NVIDIA_TOPO, LSCPU_P };

  it('give each device its file, socket and UUID, and leave nothing assumed but the other node’s UUIDs', () => {
    const imported = bringInto(migSite, all);
    expect([imported.diff, imported.problems]).toEqual(['', []]);
    expect(devicesOf(imported)).toEqual([
      ['a100', '/dev/nvidia0', 0b0011n],
      ['3g.40gb', '/dev/nvidia-caps/nvidia-cap157', 0b1100n],
      ['1g.10gb', '/dev/nvidia-caps/nvidia-cap220', 0b1100n],
    ]);
    expect(uuidsOn(imported, 'g02')).toEqual(['GPU…01', 'MIG…a0', 'MIG…a1']);
    expect(uuidsOn(imported, 'g01')).toEqual(['GPU-unknown-0', 'MIG-unknown-1', 'MIG-unknown-2']);
    expect(loadCluster(imported.cluster).findings).toMatchObject([
      { message: expect.stringContaining('Tasks on g01 ') },
    ]);
    expect(loadCluster(imported.cluster).types).toHaveLength(1);
  });

  it('come to the same one by one, with the sockets first or last', () => {
    const inTurn = (names: string[]) => names.reduce((site, name) => bringInto(site, { [name]: all[name] }), migSite);
    const together = devicesOf(bringInto(migSite, all));
    expect(devicesOf(inTurn(['list', 'query', 'NVIDIA_TOPO', 'LSCPU_P']))).toEqual(together);
    expect(devicesOf(inTurn(['NVIDIA_TOPO', 'LSCPU_P', 'list', 'query']))).toEqual(together);
  });

  it('take the node from pdsh’s prefix or the file’s name, and no UUID from a listing that names none', () => {
    const of = (host: string, digit: string) =>
      NVIDIA_LIST.replace(/^(?=.)/gm, `${host}: `).replaceAll('01)', `${digit}1)`);
    const both = bringInto(migSite, { all: of('g01', '1') + of('g02', '2') });
    expect([uuidsOn(both, 'g01')[0], uuidsOn(both, 'g02')[0]]).toEqual(['GPU…11', 'GPU…21']);
    expect(uuidsOn(bringInto(migSite, { 'g01-smi.txt': NVIDIA_LIST }), 'g01')[0]).toBe('GPU…01');
    const nameless = bringInto(migSite, { text: NVIDIA_LIST });
    expect(JSON.stringify(nameless.cluster)).not.toContain('0a1b');
    expect(nameless.files[0].notes.join()).toContain('its UUIDs are left out');
  });

  it('show that gres.conf lists the GPUs against the order of the bus', () => {
    const site = siteWith('gpu:2', 'Name=gpu File=/dev/nvidia[0-1]\n');
    expect(codesOf(bringInto(site, { NVIDIA_QUERY }))).toContain('gpu-order-differs');
    const reversed = siteWith('gpu:2', 'Name=gpu File=/dev/nvidia[1,0]\n');
    expect(codesOf(bringInto(reversed, { NVIDIA_QUERY }))).not.toContain('gpu-order-differs');
  });

  it('draw a new plan’s GPUs with their own files', () => {
    const drawn = bring({ NVIDIA_QUERY, NVIDIA_TOPO, LSCPU_P });
    expect(devicesOf(drawn)).toEqual([
      ['a100', '/dev/nvidia1', 0b1100n],
      ['a100', '/dev/nvidia0', 0b0011n],
    ]);
  });

  it('are forgotten with the listing, which leaves the sockets', () => {
    const cluster = forgetListing(bringInto(migSite, all).cluster, 'g01');
    expect(JSON.stringify(cluster)).not.toContain('0a1b');
    expect(devicesOf({ cluster }).map(([, , cores]) => cores)).toEqual([0b0011n, 0b1100n, 0b1100n]);
  });

  it.each([
    [NVIDIA_LIST.slice(0, -20), 'cut off'],
    [NVIDIA_LIST.replace(/.*\n/, ''), 'GPU 0 is missing'],
    [NVIDIA_LIST.replace('000001)', '000000)'), 'twice'],
    [NVIDIA_QUERY.replace(/GPU 00000000:CA[^]*/, ''), 'counts 2 GPUs and describes 1'],
    [NVIDIA_QUERY.replace(/.*Minor.*\n/g, ''), 'without -d'],
  ])('are refused where damaged: %#', (text, reason) => {
    const imported = bringInto(migSite, { text });
    expect(imported.files).toMatchObject([{ used: false, notes: [expect.stringContaining(reason)] }]);
    expect(imported.cluster).toEqual(migSite.cluster);
  });
});
