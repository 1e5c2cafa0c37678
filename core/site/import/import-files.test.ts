import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../base/limits';
import { newPlan } from '../../plan/catalogue';
import { readPlan, writePlan } from '../../plan/plan-file';
import { decodeText } from '../../syntax/saved-text';
import { damaged, fuzzSettings, LOST_VALUE } from '../../syntax/testing/fuzz';
import { describeCluster } from '../describe';
import { modernise } from '../modernise';
import { bring } from '../testing/importing';
import * as Sample from '../testing/samples';

const kindsOf = (files: Record<string, string>) => describeCluster(bring(files).cluster).kinds;
const codesOf = (files: Record<string, string>) =>
  describeCluster(bring(files).cluster).findings.map(({ code }) => code);
const SITE = { 'slurm.conf': Sample.SLURM_CONF, 'gres.conf': Sample.GRES_CONF, 'cgroup.conf': Sample.CGROUP_CONF };

describe('configuration', () => {
  it('is kept as written, and summed up', () => {
    expect(bring(SITE)).toMatchObject({
      siteFiles: SITE,
      cluster: { files: SITE },
      totals: { nodes: 3, cores: 12, gpus: 6, partitions: 1 },
      irrelevant: [],
    });
    expect(bring({ 'slurm.conf': `${Sample.SLURM_CONF}\nSlurmdTimeout=9\n` }).irrelevant).toEqual(['SlurmdTimeout']);
  });

  it('is known by what it holds when it is pasted', () => {
    expect(bring({ a: Sample.CGROUP_CONF, b: Sample.GRES_CONF, c: Sample.SLURM_CONF }).cluster.files).toEqual(SITE);
  });

  it('takes what is included, and leaves backups and passwords out', () => {
    const { cluster, totals, files } = bring({
      'old/slurm.conf': 'NodeName=x\n',
      'slurm.conf': 'Include /etc/slurm/nodes.d/*.nodes\n',
      'nodes.d/a.nodes': Sample.SLURM_CONF,
      'gres.conf.bak': 'Name=gpu File=/dev/nvidia9\n',
      'gres.conf': Sample.GRES_CONF,
      'slurmdbd.conf': 'AuthType=auth/munge\nStoragePass=secret\n',
    });
    expect(totals.gpus).toBe(6);
    expect(JSON.stringify(cluster)).not.toMatch(/secret|nvidia9|NodeName=x/);
    expect(files.flatMap(({ name, used }) => (used ? [] : [name])).sort()).toEqual([
      'gres.conf.bak',
      'old/slurm.conf',
      'slurmdbd.conf',
    ]);
  });

  it('draws the nodes of a gres.conf that comes alone', () => {
    const files = {
      'gres.conf': 'NodeName=desk Name=gpu Type=rtx File=/dev/nvidia0\nNodeName=desk Name=shard Count=12\n',
    };
    expect(kindsOf(files).map(({ draft }) => draft)).toMatchObject([
      { hostlist: 'desk', devices: [{ type: 'rtx' }], sharing: [{ name: 'shard', shares: [12] }] },
    ]);
  });

  it('opens when it is old, and can be modernised', () => {
    const { cluster } = bring({
      'slurm.conf': `SelectType=select/cons_res\nFastSchedule=0\nCacheGroups=0\n${Sample.SLURM_CONF}`,
      'gres.conf': 'NodeName=g[01-03] Name=gpu Count=2\n',
    });
    expect(describeCluster(cluster)).toMatchObject({ refused: true, canModernise: true, totals: { gpus: 6 } });
    expect(describeCluster(modernise(cluster))).toMatchObject({
      refused: false,
      canModernise: false,
      totals: { gpus: 6 },
    });
  });
});

describe('hardware listings', () => {
  const shape = { sockets: 2, coresPerSocket: 2, threadsPerCore: 2 };
  const osCpus = [0, 4, 2, 6, 1, 5, 3, 7];
  const localities = (...sockets: number[]) => sockets.map((socket) => ({ locality: { socket } }));

  it.each([Sample.SCONTROL, Sample.SCONTROL.replace(/\n +/g, ' '), Sample.SCONTROL_JSON])(
    'scontrol gives the cluster (%#)',
    (text) => {
      expect(kindsOf({ text })).toMatchObject([
        {
          draft: { hostlist: 'g01', ...shape, memory: 8000, devices: localities(0, 1), partitions: [{ name: 'all' }] },
        },
      ]);
    },
  );

  it('slurmd -C draws its node', () => {
    expect(kindsOf({ text: Sample.SLURMD_C })).toMatchObject([{ draft: { hostlist: 'g01', ...shape, memory: 8000 } }]);
  });

  it.each([Sample.LSCPU, Sample.LSCPU_P, Sample.LSCPU + Sample.LSCPU_P + Sample.LSCPU_P])(
    'lscpu and nvidia-smi turn CPU ids into cores (%#)',
    (lscpu) => {
      const files = { topo: Sample.NVIDIA_TOPO, lscpu };
      expect(kindsOf(files)).toMatchObject([{ osCpus, draft: { ...shape, devices: localities(1, 0) } }]);
      expect(bring(files).cluster.files['gres.conf']).toContain('File=/dev/nvidia0 Cores=2-3 Links=-1,4');
    },
  );

  it.each([Sample.HWLOC_1, Sample.HWLOC_2])('hwloc gives cores, memory and GPUs in bus order (%#)', (xml) => {
    expect(kindsOf({ xml })).toMatchObject([{ osCpus, draft: { ...shape, memory: 8000, devices: localities(1, 0) } }]);
  });

  it('lscpu -p may have its columns in any order', () => {
    const lscpu = Sample.LSCPU_P.replace(/^(# )?(\w+),(\w+),(\w+)/gm, '$1$4,$3,$2');
    expect(kindsOf({ lscpu })).toMatchObject([{ osCpus }]);
  });

  it.each<[string, (text: string) => string]>([
    ['semicolons', (text) => text.replaceAll(',', ';')],
    ['tabs', (text) => text.replaceAll(',', '\t')],
    ['every cell quoted', (text) => text.replace(/^.+$/gm, (line) => `"${line.replaceAll(',', '","')}"`)],
    ['padded comments and empty rows', (text) => `"# The following, for programs",,,,\n,,,,\n${text},,,,\n`],
    ['no comment mark', (text) => text.slice(2)],
  ])('lscpu -p may come from a spreadsheet, with %s', (_, save) => {
    expect(kindsOf({ lscpu: save(Sample.LSCPU_P) })).toEqual(kindsOf({ lscpu: Sample.LSCPU_P }));
  });

  it.each([
    ['\n3,3,', '\nx,3,', 'line 5 has "x" where the number of a CPU belongs'],
    ['\n3,3,1,1,,0,0,0,1', '\n3,3', 'line 5 has fewer columns'],
    ['\n3,3,', '\n2,3,', 'CPU 2 twice'],
    ['\n3,3,', '\n99999999,3,', 'over the limit'],
  ])('lscpu -p with %j as %j is refused', (sound, faulty, cause) => {
    const { files } = bring({ lscpu: Sample.LSCPU_P.replace(sound, faulty) });
    expect(files).toMatchObject([{ used: false, notes: [expect.stringContaining(cause)] }]);
  });

  it.each([
    [Sample.SCONTROL.slice(0, Sample.SCONTROL.indexOf('RealMemory')), 'node "g01" has no number for Sockets'],
    [Sample.SCONTROL_JSON.replace('"cores": 2,', '"cores": 2'), 'not valid JSON at line 7'],
    [Sample.HWLOC_2.replace('?>', '? >'), 'XML at line 1 (Start tag expected.)'],
    [Sample.NVIDIA_TOPO.replace(/^GPU1.*\n/m, ''), 'names 2 GPUs, and it has rows for 1'],
  ])('a listing with a part missing is refused (%#)', (text, cause) => {
    expect(bring({ text }).files).toMatchObject([{ used: false, notes: [expect.stringContaining(cause)] }]);
  });

  it('nvidia-smi alone implies a shape, and says so', () => {
    const topo = Sample.NVIDIA_TOPO.replace('1,3,5,7', '0-11,24-35').replace('0,2,4,6', '12-23,36-47');
    expect(kindsOf({ topo })).toMatchObject([
      { draft: { sockets: 2, coresPerSocket: 12, threadsPerCore: 2, devices: localities(0, 1) } },
    ]);
    expect(bring({ topo }).files[0]?.notes.join()).toContain('inferred');
  });
});

const SAMPLES = Object.entries(Sample);

const utf16 = (text: string, order: 'little' | 'big'): string =>
  decodeText(
    Uint8Array.from(
      [...text]
        .flatMap((letter) => [letter.charCodeAt(0) & 255, letter.charCodeAt(0) >> 8])
        .map((_, place, bytes) => bytes[order === 'little' ? place : place ^ 1] ?? 0),
    ),
  );

describe.each<[string, (text: string) => string]>([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['a byte order mark', (text) => `\uFEFF${text}`],
  ['UTF-16', (text) => utf16(`\uFEFF${text}`, 'little')],
  ['big-endian UTF-16', (text) => utf16(`\uFEFF${text}`, 'big')],
  [
    'tabs',
    (text) =>
      text.replace(/ +/g, (spaces, place: number) => (/^\w+=/.test(text.slice(place + spaces.length)) ? '\t' : spaces)),
  ],
  ['colour codes', (text) => text.replace(/^\w+/gm, '\u001b[1;4m$&\u001b[0m')],
  ['prompts', (text) => `[root@head ~]# cat it\n${text}\n[root@head ~]# `],
  ['other prompts', (text) => `me@pc:~> ssh head\nhead:/etc/slurm # cat it\n${text}\nbash-5.1$ `],
  ['code fences', (text) => `\`\`\`text\n${text}\n\`\`\`\n`],
  ['an indent', (text) => text.replace(/^/gm, '    ')],
])('saved with %s', (_, save) => {
  it.each(SAMPLES)('%s reads the same', (__, text) => {
    const [saved, clean] = [save(text), text].map((pasted) => kindsOf({ pasted }).map(({ draft }) => draft));
    expect(bring({ pasted: save(text) }).files).toMatchObject([{ used: true }]);
    expect(saved).toEqual(clean);
  });
});

describe('limits', () => {
  it('refuses a vast host list, and an Include loop', () => {
    expect(codesOf({ 'slurm.conf': 'NodeName=n[0-999999999]\n' })).toContain('list-too-long');
    expect(
      codesOf({ 'slurm.conf': `Include a.conf\n${Sample.SLURM_CONF}`, 'a.conf': 'Include slurm.conf\n' }),
    ).toContain('include-loop');
  });

  it.each([
    ['entities', '<!DOCTYPE topology [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><topology>&b;</topology>'],
    ['empty', ' \n'],
    ['over the limit', '#'.repeat(LIMITS.fileBytes + 1)],
    ['limit', Sample.LSCPU.replace('Socket(s):           2', 'Socket(s): 999999999')],
    ['Gres of "g01"', Sample.SCONTROL.replace('gpu:a100:1', 'gpu:1000,'.repeat(30_000))],
    ['1024 GPUs', Sample.HWLOC_2.replace(/<object type="PCIDev".*?>/, (gpu) => gpu.repeat(2000))],
    ['1024 NUMA', Sample.HWLOC_2.replace(/<object type="NUMANode".*?>/, (domain) => domain.repeat(2000))],
  ])('says "%s" of a file, and keeps the cluster', (cause, text) => {
    const { cluster, files } = bring({ text });
    expect(files).toMatchObject([{ used: false, notes: [expect.stringContaining(cause)] }]);
    expect(cluster).toEqual(newPlan().cluster);
  });
});

it('survives damaged files, keeps every finding inside its file, and gives a plan that opens again', () => {
  const scraps = [
    'gpu',
    'Include slurm.conf\n',
    ' Cores=',
    ' Links=-1,1',
    ',shard:8',
    ' Boards=2',
    'NodeSet=s ',
    '(S:1)',
  ];
  const files = fc.oneof(
    ...SAMPLES.map(([, clean]) => {
      const name = Object.entries(SITE).find(([, sample]) => sample === clean)?.[0] ?? 'pasted';
      return damaged(clean, scraps).map((text) => ({ [name]: text }));
    }),
  );
  const property = fc.property(files, fc.boolean(), (file, withSite) => {
    const imported = bring({ ...(withSite && SITE), ...file });
    const cluster = modernise(imported.cluster);
    const { findings } = describeCluster(cluster);
    for (const { file: name, span } of findings) expect(span.end).toBeLessThanOrEqual(cluster.files[name]?.length ?? 0);
    expect(JSON.stringify([imported, findings])).not.toMatch(LOST_VALUE);
    expect(readPlan(writePlan({ ...newPlan(), cluster }))).toMatchObject({ ok: true });
  });
  fc.assert(property, fuzzSettings(11, 400));
});
