import { describe, expect, it } from 'vitest';
import { gpusOf } from '../../model/cluster';
import type { ClusterSource } from '../../plan/plan';
import { hardwareSchema } from '../../plan/hardware-schema';
import { loadCluster } from '../load/load-cluster';
import { editCluster, type ClusterEdit } from './edit-cluster';

const GPUS = [2, 3, 0, 1].map((minor, place) => ({
  file: `/dev/nvidia${minor}`,
  cores: place < 2 ? '0-3' : '4-7',
  links: [0, 1, 2, 3].map((other) => (other === place ? -1 : 2 * Number(other === (place ^ 1)))),
  uuids: { n1: `GPU-a${place}` },
}));

const site = (gresConf: string, facts = { gpus: GPUS }): ClusterSource => ({
  files: {
    'slurm.conf':
      'GresTypes=gpu\nNodeName=n[1-2] Sockets=2 CoresPerSocket=4 Gres=gpu:a100:4\nPartitionName=p Nodes=ALL\n',
    'gres.conf': gresConf,
  },
  hardware: [facts],
});
const DETECTED = site('AutoDetect=nvml\n');

function edited(source: ClusterSource, ...edits: ClusterEdit[]): ClusterSource {
  return edits.reduce((cluster, edit) => {
    const result = editCluster(cluster, edit);
    if (!result.ok) throw new Error(result.problem);
    result.value.hardware.forEach((facts) => hardwareSchema.parse(facts));
    return result.value;
  }, source);
}
const onDevices = (edit) => ({ kind: 'devices', type: 'n1', edit }) as const;
const onGpus = (edit) => ({ kind: 'gpus', type: 'n1', edit }) as const;

/** Each of Slurm's GPUs: its type, its minor number, its socket and its UUID. */
function seen(source: ClusterSource, name = 'n1'): string[] {
  const { type } = loadCluster(source).cluster.nodesByName.get(name);
  return gpusOf(type).map(({ index, files, type: own }) => {
    const socket = type.hardware.gpuCores[index] & 1n ? 0 : 1;
    return [own, files[0].at(-1), socket, type.hardware.gpuUuids[index].byNode.get(name) ?? '?'].join(' ');
  });
}
const WHOLE = ['a100 2 0 GPU-a0', 'a100 3 0 GPU-a1', 'a100 0 1 GPU-a2', 'a100 1 1 GPU-a3'];

describe.each([
  ['found', 'AutoDetect=nvml\n'],
  ['found and listed', 'AutoDetect=nvml\nName=gpu Type=a100 File=/dev/nvidia[0-3]\n'],
  ['listed', 'Name=gpu Type=a100 File=/dev/nvidia[2-3,0-1]\n'],
])('GPUs that are %s keep their files and UUIDs', (_, gresConf) => {
  const before = site(gresConf);

  it('when one is deleted, and another added', () => {
    const fewer = edited(before, onDevices({ kind: 'remove', device: 1 }));
    expect(seen(fewer)).toEqual(WHOLE.toSpliced(1, 1));
    const more = edited(fewer, onDevices({ kind: 'add', name: 'gpu', locality: { socket: 1, within: null } }));
    expect(seen(more).sort()).toEqual(WHOLE.with(1, 'a100 3 1 ?').sort());
  });

  it('when one is moved, retyped or split', () => {
    const moved = edited(before, onDevices({ kind: 'move', device: 0, locality: { socket: 1, within: null } }));
    expect(seen(moved)).toEqual(WHOLE.with(0, 'a100 2 1 GPU-a0'));
    const retyped = edited(before, onDevices({ kind: 'retype', device: 1, type: 't4' }));
    expect(seen(retyped).sort()).toEqual(WHOLE.with(1, 't4 3 0 GPU-a1').sort());
    const split = edited(before, onDevices({ kind: 'split', device: 2, instances: 2, profile: '3g.40gb' }));
    expect(seen(split)).toEqual([...WHOLE.toSpliced(2, 1), '3g.40gb 0 1 ?', '3g.40gb 0 1 ?']);
  });

  it('when the sockets grow', () => {
    expect(seen(edited(before, { kind: 'nodes', type: 'n1', change: { coresPerSocket: 8 } }))).toEqual(WHOLE);
  });
});

it('a UUID follows its node’s new name, and no new node gets it', () => {
  const renamed = edited(DETECTED, { kind: 'nodes', type: 'n1', change: { hostlist: 'gpu[1-2]' } });
  expect(seen(renamed, 'gpu1')).toEqual(WHOLE);
  const copied = edited(DETECTED, { kind: 'add-type', copyOf: 'n1' }, { kind: 'count', type: 'n1', count: 3 });
  for (const name of ['nodea1', 'n3'])
    expect(seen(copied, name)).toEqual(WHOLE.map((gpu) => gpu.replace(/GPU.*/, '?')));
});

it('a GPU that takes another’s file gives it its own, and no file of Slurm’s changes', () => {
  const after = edited(DETECTED, onGpus({ kind: 'file', gpu: 0, text: '/dev/nvidia0' }));
  expect(seen(after)).toEqual(WHOLE.with(0, 'a100 0 0 GPU-a0').with(2, 'a100 2 1 GPU-a2'));
  expect(after.files).toEqual(DETECTED.files);
});

it('MIG instances’ capability files follow their GPU’s file', () => {
  const caps = (...numbers: number[]) => numbers.map((number) => `/dev/nvidia-caps/nvidia-cap${number}`);
  const before = site('', { gpus: [{ file: '/dev/nvidia0', mig: [{ profile: '3g.40gb', files: caps(21, 22) }] }] });
  const after = edited(before, onGpus({ kind: 'file', gpu: 0, text: '/dev/nvidia1' }));
  expect(after.hardware[0].gpus[0].mig[0].files).toEqual(caps(156, 157));
});

it('the first file that is given keeps the sockets that were known by index', () => {
  const before = site('AutoDetect=nvidia\n', { gpuCores: ['0-3', '0-3', '4-7', '4-7'] });
  const after = edited(before, onGpus({ kind: 'file', gpu: 3, text: '/dev/nvidia0' }));
  expect(seen(after)).toEqual(['a100 0 1 ?', 'a100 1 0 ?', 'a100 2 0 ?', 'a100 3 1 ?']);
});

it.each([
  [{ kind: 'file', gpu: 0, text: '/dev/nvidia[0-1]' }, 'one device file'],
  [{ kind: 'uuid', gpu: 0, node: 'n1', text: '1234' }, 'not a UUID'],
  [{ kind: 'uuid', gpu: 0, node: 'n1', text: 'GPU-a1' }, 'Another GPU'],
  [{ kind: 'uuid', gpu: 0, node: 'n9', text: 'GPU-b' }, 'not a node'],
  [{ kind: 'model', gpu: 9, text: 'x' }, 'no longer'],
])('refuses %j', (edit, reason) => {
  expect(editCluster(DETECTED, onGpus(edit))).toEqual({ ok: false, problem: expect.stringContaining(reason) });
});
