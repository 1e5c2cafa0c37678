import { describe, expect, it } from 'vitest';
import { gpusOf } from '../../model/cluster';
import type { HardwareFacts } from '../../plan/plan';
import { applyEdits } from '../../syntax/config/text-edits';
import { loadCluster } from './load-cluster';

// e2e/cases/autodetect.jsonl has what Slurm does with hardware that is known. These are of what is not, and of the words.
const filesOf = (gres: string, gresConf: string) => ({
  'slurm.conf': `ClusterName=c\nSlurmctldHost=h\nGresTypes=gpu\nDefMemPerCPU=1
NodeName=n1 Sockets=2 CoresPerSocket=2 RealMemory=64 Gres=${gres}\nPartitionName=p Nodes=ALL Default=YES\n`,
  'gres.conf': gresConf,
});
const load = (gres: string, gresConf: string, facts: HardwareFacts = {}) =>
  loadCluster({ files: filesOf(gres, gresConf), hardware: [facts] });
const codesOf = ({ findings }) => findings.map(({ code }) => code);
const filesIn = ({ cluster }) => gpusOf(cluster.nodeTypes[0]).map(({ files }) => files[0]);

const CROSSED = 'Name=gpu File=/dev/nvidia1 Cores=0-1\nName=gpu File=/dev/nvidia0 Cores=2-3\n';
const WIRED = [{ cores: '0-1' }, { cores: '2-3' }];
const named = (...minors: number[]) => WIRED.map((gpu, place) => ({ ...gpu, file: `/dev/nvidia${minors[place]}` }));

describe('where the hardware does not give the files', () => {
  it('nvml is taken to find them in order, and that is said', () => {
    const loaded = load('gpu:2', `AutoDetect=nvml\n${CROSSED}`);
    expect([filesIn(loaded), codesOf(loaded)]).toEqual([['/dev/nvidia0', '/dev/nvidia1'], ['gpu-order-assumed']]);
  });

  it('Cores= tells which file is which GPU on the bus', () => {
    const loaded = load('gpu:2', `AutoDetect=nvml\n${CROSSED}`, { gpus: WIRED });
    expect([filesIn(loaded), loaded.refused]).toEqual([['/dev/nvidia1', '/dev/nvidia0'], false]);
  });

  it('Links= tells the order, and nothing is assumed', () => {
    const lines = CROSSED.replace('0-1', '0-1 Links=-1,2').replace('2-3', '2-3 Links=2,-1');
    const loaded = load('gpu:2', `AutoDetect=nvml\n${lines}`);
    expect([filesIn(loaded), codesOf(loaded)]).toEqual([['/dev/nvidia1', '/dev/nvidia0'], []]);
  });

  it.each([
    ['nvml', '', []],
    ['nvidia', '', ['gpu-order-assumed']],
    ['nvidia', CROSSED, []],
  ])('the order under %s with %j has the findings %j', (detector, lines, codes) => {
    expect(codesOf(load('gpu:2', `AutoDetect=${detector}\n${lines}`, { gpus: WIRED }))).toEqual(codes);
  });

  it('MIG instances come after whole GPUs, and only nvml finds them', () => {
    const gres = 'gpu:3g.40gb:2,gpu:a100:1';
    const { cluster } = load(gres, 'AutoDetect=nvml');
    expect(gpusOf(cluster.nodeTypes[0]).map(({ type }) => type)).toEqual(['a100', '3g.40gb', '3g.40gb']);
    expect(load(gres, 'AutoDetect=nvidia').findings[0].message).toContain('Only AutoDetect=nvml finds MIG');
  });
});

describe('where it does', () => {
  it('Cores= of another socket is an error, with a fix', () => {
    const hardware = [{ gpus: named(0, 1) }];
    const files = filesOf('gpu:2', `AutoDetect=nvml\n${CROSSED}`);
    const { findings } = loadCluster({ files, hardware });
    expect(codesOf({ findings })).toEqual(['detected-other-cores', 'detected-other-cores']);
    const edits = findings.flatMap(({ fix }) => fix.edits);
    expect(loadCluster({ files: applyEdits(files, edits), hardware }).findings).toEqual([]);
  });

  it('nvidia takes the socket that it finds, whatever Cores= says', () => {
    const { cluster, refused } = load('gpu:2', `AutoDetect=nvidia\n${CROSSED}`, { gpus: named(0, 1) });
    expect([gpusOf(cluster.nodeTypes[0]).map(({ cores }) => cores), refused]).toEqual([[0b0011n, 0b1100n], false]);
  });

  it('AutoDetect=off leaves a node with the order of its lines', () => {
    const conf = 'AutoDetect=nvml\nNodeName=n1 AutoDetect=off Name=gpu File=/dev/nvidia[0-1]';
    expect(filesIn(load('gpu:2', conf, { gpus: named(1, 0) }))).toEqual(['/dev/nvidia0', '/dev/nvidia1']);
    expect(filesIn(load('gpu:2', conf.replace('=off', '=nvml'), { gpus: named(1, 0) }))[0]).toBe('/dev/nvidia1');
  });
});

it('warns of env_uuid where no UUID is found', () => {
  expect(codesOf(load('gpu:2', CROSSED.replace('0-1', '0-1 Flags=env_uuid')))).toEqual(['uuid-undetected']);
});
