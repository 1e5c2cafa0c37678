import { describe, expect, it } from 'vitest';
import type { Files } from '../../plan/plan';
import { applyEdits } from '../../syntax/config/text-edits';
import { describeCluster } from '../describe';
import { bring, bringInto } from '../testing/importing';
import * as Sample from '../testing/samples';
import type { Imported } from './import-files';
import { forgetListing } from './listed-facts';

const SHAPE = 'Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000';
const PARTITIONS = 'PartitionName=debug Nodes=g01\nPartitionName=batch Nodes=ALL Default=YES\n';

const siteWith = (nodes: string, gresConf = ''): Imported =>
  bring({ 'slurm.conf': `GresTypes=gpu\nDefMemPerCPU=100\n${nodes}\n${PARTITIONS}`, 'gres.conf': gresConf });
const gpuSite = (gres: string, gresConf: string): Imported =>
  siteWith(`NodeName=g[01-03] ${SHAPE} Gres=${gres}`, gresConf);

const socketsOf = ({ cluster }: Imported, type = 0) =>
  describeCluster(cluster).kinds[type]?.draft.devices.map(({ locality }) => locality?.socket ?? null);
const codesOf = ({ problems }: Imported) => problems.map(({ code }) => code);
const usedOf = ({ files }: Imported) => files.map(({ used }) => used);

function fixed({ cluster, ...rest }: Imported, code: string): Imported {
  const edits = describeCluster(cluster).findings.find((finding) => finding.code === code)?.fix?.edits ?? [];
  const mended = { ...cluster, files: applyEdits(cluster.files, edits) };
  const problems = describeCluster(mended).findings.filter(({ severity }) => /error|warning/.test(severity));
  return { ...rest, cluster: mended, problems };
}

/** As inside a job that holds CPUs of the first socket only. */
const TOPO_IN_A_JOB = `\tGPU0\tGPU1\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID
GPU0\t X \tSYS\t0,4\t0\t\tN/A
GPU1\tSYS\t X \t\t1\t\tN/A
`;

describe('a listing of a site’s node', () => {
  it.each(['LSCPU', 'LSCPU_P', 'HWLOC_2', 'NVIDIA_TOPO', 'SLURMD_C', 'SCONTROL'] as const)(
    'that agrees with it changes no file and finds nothing: %s',
    (name) => {
      const site = gpuSite('gpu:a100:2', Sample.GRES_CONF);
      expect(bringInto(site, { listing: Sample[name] })).toMatchObject({
        files: [{ used: true }],
        diff: '',
        problems: [],
        siteFiles: site.siteFiles,
      });
    },
  );

  it('locates the GPUs that AutoDetect finds, and says which order it assumes', () => {
    const imported = bringInto(gpuSite('gpu:2', 'AutoDetect=nvidia\n'), { a: Sample.NVIDIA_TOPO, b: Sample.LSCPU_P });
    expect(imported.diff).toBe('');
    expect(socketsOf(imported)).toEqual([1, 0]);
    expect(describeCluster(imported.cluster).findings.map(({ code }) => code)).toContain('gpu-order-assumed');
  });

  it('gives the same localities whether lscpu comes before or after nvidia-smi', () => {
    const first = bringInto(gpuSite('gpu:2', 'AutoDetect=nvml\n'), { topo: Sample.NVIDIA_TOPO });
    expect(socketsOf(bringInto(first, { lscpu: Sample.LSCPU_P }))).toEqual([1, 0]);
  });

  it('believes Cores= about which device file is which GPU', () => {
    const imported = bringInto(gpuSite('gpu:a100:2', Sample.GRES_CONF), { xml: Sample.HWLOC_2 });
    expect(socketsOf(imported)).toEqual([0, 1]);
  });

  it('locates MIG instances with their GPU, beside another type', () => {
    const mig = (cap: number) => `Name=gpu Type=1g.5gb MultipleFiles=/dev/nvidia1,/dev/nvidia-caps/nvidia-cap${cap}\n`;
    const site = gpuSite('gpu:1g.5gb:2,gpu:t4:1', `${mig(12)}${mig(21)}Name=gpu Type=t4 File=/dev/nvidia0\n`);
    const imported = bringInto(site, { xml: Sample.HWLOC_2 });
    expect(imported.diff).toBe('');
    expect(socketsOf(imported)).toEqual([0, 0, 1]);
    expect(codesOf(imported)).not.toContain('hardware-gpus');
  });

  it('goes to the nodes with GPUs, whichever type is selected', () => {
    const site = siteWith(`NodeName=a-head ${SHAPE}\nNodeName=g01 ${SHAPE} Gres=gpu:2`, 'AutoDetect=nvml\n');
    const imported = bringInto(site, { topo: Sample.NVIDIA_TOPO }, { target: 'a-head' });
    expect(imported.files).toMatchObject([{ target: 'g01' }]);
    expect(socketsOf(imported, 0)).toEqual([]);
  });

  it('waits for a choice where no node has GPUs, and then offers to declare them', () => {
    const site = siteWith(`NodeName=g[01-03] ${SHAPE}`);
    const files = { topo: Sample.NVIDIA_TOPO };
    expect(bringInto(site, files)).toMatchObject({ cluster: site.cluster, files: [{ used: false, target: null }] });
    const chosen = bringInto(site, files, { targets: { '0.0': 'g02' } });
    expect(chosen).toMatchObject({ diff: '', totals: { gpus: 0 }, problems: [{ code: 'hardware-gpus' }] });
    expect(describeCluster(fixed(chosen, 'hardware-gpus').cluster)).toMatchObject({
      refused: false,
      totals: { gpus: 6 },
    });
  });

  it('keeps the node type’s label', () => {
    const site = gpuSite('gpu:2', 'AutoDetect=nvml\n');
    const labelled = { ...site, cluster: { ...site.cluster, hardware: [{ nodes: 'g[01-02]', nodeType: 'old' }] } };
    const { cluster } = bringInto(labelled, { lscpu: Sample.LSCPU }, { target: 'old' });
    expect(describeCluster(cluster).kinds.map(({ id, count }) => [id, count])).toEqual([
      ['old', 2],
      ['g03', 1],
    ]);
  });

  it('taken inside a job locates GPUs by their NUMA domain', () => {
    expect(socketsOf(bringInto(gpuSite('gpu:2', 'AutoDetect=nvml\n'), { topo: TOPO_IN_A_JOB }))).toEqual([0, 1]);
    expect(socketsOf(bring({ topo: TOPO_IN_A_JOB.replace('0,4', '0-15,56-71') }))).toEqual([0, 1]);
  });

  it('taken inside a job does not shrink the node', () => {
    const xml = Sample.HWLOC_2.replace(
      'cpuset="0x000000ff">',
      'cpuset="0x000000ff" complete_cpuset="0x0000ffff"><info name="LinuxCgroup" value="/slurm/job_7"/>',
    );
    const site = siteWith(
      'NodeName=g01 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=9000 Gres=gpu:2',
      'AutoDetect=nvml\n',
    );
    expect(bringInto(site, { xml })).toMatchObject({
      problems: [],
      files: [{ notes: expect.arrayContaining([expect.stringContaining('inside a job')]) }],
    });
  });

  it('with no I/O section says nothing of GPUs', () => {
    const xml = Sample.HWLOC_2.replace(/<object type="Bridge">.*?<\/object>/g, '');
    expect(bringInto(gpuSite('gpu:a100:2', Sample.GRES_CONF), { xml })).toMatchObject({
      files: [{ used: true }],
      totals: { gpus: 6 },
      problems: [],
    });
  });
});

describe('where hardware and configuration differ', () => {
  it('a fix gives the node its shape, and its GPUs then their localities', () => {
    const site = siteWith('NodeName=g[01-03] CPUs=8 RealMemory=8000 Gres=gpu:2', 'AutoDetect=nvml\n');
    const imported = bringInto(site, { xml: Sample.HWLOC_2 });
    expect(imported).toMatchObject({ diff: '', problems: [{ code: 'hardware-shape' }] });
    const mended = fixed(imported, 'hardware-shape');
    expect(mended.problems).toEqual([]);
    expect(socketsOf(mended)).toEqual([1, 0]);
  });

  it('a fix lowers the memory, and less than there is is no finding', () => {
    const memory = (mebibytes: string) =>
      bringInto(siteWith(`NodeName=g[01-03] ${SHAPE.replace('8000', mebibytes)}`), { c: Sample.SLURMD_C });
    expect(codesOf(memory('7500'))).toEqual([]);
    expect(fixed(memory('9000'), 'hardware-memory').cluster.files['slurm.conf']).toContain(`g[01-03] ${SHAPE}\n`);
  });

  it('a listing can be forgotten', () => {
    const { cluster } = bringInto(siteWith(`NodeName=g[01-03] ${SHAPE}0`), { c: Sample.SLURMD_C });
    const [{ listing = null } = {}] = describeCluster(cluster).findings;
    expect(listing).toBe('g01');
    expect(forgetListing(cluster, listing)).toMatchObject({ files: cluster.files, hardware: [{ nodes: 'g[01-03]' }] });
    expect(describeCluster(forgetListing(cluster, listing)).findings).toEqual([]);
  });

  it('a fix divides a line of gres.conf by socket', () => {
    const imported = bringInto(gpuSite('gpu:2', 'Name=gpu File=/dev/nvidia[0-1]\n'), { xml: Sample.HWLOC_2 });
    expect(imported.problems).toMatchObject([
      { code: 'affinity-missing', message: expect.stringContaining('PCI bus') },
    ]);
    expect(fixed(imported, 'affinity-missing').cluster.files['gres.conf']).toMatch(
      /File=\/dev\/nvidia0 Cores=2-3\n.*File=\/dev\/nvidia1 Cores=0-1\n/,
    );
  });
});

describe('on a new plan', () => {
  it.each([
    ['0300 [1a03:2000]', 0],
    ['0300 [1002:515e]', 0],
    ['0300 [1002:66a1]', 4],
    ['1200 [1002:74a1]', 4],
    ['1200 [10ee:5004]', 0],
  ])('PCI devices of %s make %i GPUs on two nodes', (ids, gpus) => {
    expect(bring({ xml: Sample.HWLOC_2.replaceAll('0302 [10de:20b0]', ids) }).totals.gpus).toBe(gpus);
  });

  it('listings draw the node one after another, until someone edits it', () => {
    const drawn = bringInto(bring({ lscpu: Sample.LSCPU_P }), { topo: Sample.NVIDIA_TOPO });
    expect(drawn.cluster).toEqual(bring({ a: Sample.LSCPU_P, b: Sample.NVIDIA_TOPO }).cluster);
    const files: Files = { ...drawn.cluster.files, 'gres.conf': `# Mine\n${drawn.cluster.files['gres.conf']}` };
    const wider = Sample.LSCPU.replace(/^(NUMA|CPU).*\n/gm, '').replace('socket:  2', 'socket:  4');
    expect(bringInto({ cluster: { ...drawn.cluster, files } }, { wider }).diff).toBe('');
  });

  it('listings that are pasted together are all read', () => {
    const other = Sample.SLURMD_C.replace('g01', 'big').replace('CoresPerSocket=2', 'CoresPerSocket=9');
    const session = [Sample.SLURMD_C, other, Sample.LSCPU, Sample.HWLOC_2, Sample.NVIDIA_TOPO].join(
      '[me@g01 ~]$ next\n',
    );
    const imported = bring({ session });
    expect(usedOf(imported)).toEqual([true, true, true, true, true]);
    expect(describeCluster(imported.cluster).kinds.map(({ draft }) => draft)).toMatchObject([
      { hostlist: 'big', coresPerSocket: 9, devices: [] },
      { hostlist: 'g01', coresPerSocket: 2, devices: [{ links: [-1, 4] }, { links: [4, -1] }] },
    ]);
  });

  const upTo = (text: string, end: string): string => text.slice(0, text.lastIndexOf(end));

  it.each([
    upTo(Sample.LSCPU, 'Socket(s)'),
    upTo(Sample.LSCPU, 'NUMA node1'),
    upTo(Sample.LSCPU, ',5,7'),
    upTo(Sample.LSCPU_P, '7,3,1'),
    upTo(Sample.NVIDIA_TOPO, '0,2,4,6'),
    upTo(Sample.NVIDIA_TOPO, ',4,6'),
    Sample.NVIDIA_TOPO.slice(Sample.NVIDIA_TOPO.indexOf('\n')),
    upTo(Sample.HWLOC_2, '<object type="Package"'),
    upTo(Sample.SLURMD_C, 'RealMemory'),
  ])('a listing that is cut off is refused (%#)', (text) => {
    expect(bring({ text })).toMatchObject({
      diff: '',
      files: [{ used: false, notes: [expect.stringContaining('cut off')] }],
    });
  });

  it('a table that is cut off between two lines is known by the summary above it', () => {
    expect(usedOf(bring({ text: Sample.LSCPU + upTo(Sample.LSCPU_P, '4,0,0,0') }))).toEqual([true, false]);
  });
});
