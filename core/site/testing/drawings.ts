import fc from 'fast-check';
import { at } from '../../base/lists';
import { newPlan } from '../../plan/catalogue';
import type { ClusterSource } from '../../plan/plan';
import { describeCluster } from '../describe';
import type { NodeDraft } from '../edit/draft';
import { editCluster, type ClusterEdit } from '../edit/edit-cluster';

/** A gesture of the editor. `pick(n)` stands for the user's choice among n things. */
type Gesture = (type: string, draft: NodeDraft, pick: (count: number) => number) => ClusterEdit | null;

const gpusOf = ({ devices }: NodeDraft): number[] =>
  devices.flatMap(({ name }, place) => (name === 'gpu' ? [place] : []));

const addDevice =
  (name: string): Gesture =>
  (type, { sockets }, pick) => ({
    kind: 'devices',
    type,
    edit: { kind: 'add', name, locality: pick(5) === 0 ? null : { socket: pick(sockets), within: null } },
  });

const onGpu =
  (
    gesture: (
      device: number,
      draft: NodeDraft,
      pick: (count: number) => number,
    ) => Extract<ClusterEdit, { kind: 'devices' }>['edit'],
  ): Gesture =>
  (type, draft, pick) => {
    const device = gpusOf(draft)[pick(gpusOf(draft).length || 1)];
    return device === undefined ? null : { kind: 'devices', type, edit: gesture(device, draft, pick) };
  };

const GESTURES: readonly Gesture[] = [
  addDevice('gpu'),
  addDevice('gpu'),
  addDevice('gpu'),
  addDevice('gpu'),
  addDevice('nic'),
  (type, _, pick) => ({ kind: 'nodes', type, change: { sockets: 1 + pick(3) } }),
  (type, _, pick) => ({
    kind: 'nodes',
    type,
    change: { coresPerSocket: 4 * (1 + pick(3)), threadsPerCore: 1 + pick(2) },
  }),
  (type, _, pick) => ({ kind: 'nodes', type, change: { numaPerSocket: 1 + pick(2), l3PerSocket: 2 + 2 * pick(2) } }),
  (type, _, pick) => ({
    kind: 'nodes',
    type,
    change: { memory: 4096 * (1 + pick(8)), weight: 1 + pick(3), features: pick(2) ? 'fast,ib' : '' },
  }),
  (type, _, pick) => ({ kind: 'nodes', type, change: { reservedCores: pick(3) ? [pick(2), 3] : [] } }),
  (type, _, pick) => ({ kind: 'nodes', type, change: { socketsAs: (['sockets', 'numa', 'l3'] as const)[pick(3)] } }),
  (type, _, pick) => ({
    kind: 'nodes',
    type,
    change: { counted: pick(3) ? [{ name: 'scratch', type: null, count: 1 + pick(100) }] : [] },
  }),
  (type, _, pick) => ({ kind: 'partition', name: 'debug', edit: { kind: pick(2) ? 'join' : 'leave', type } }),
  (type, _, pick) => ({ kind: 'count', type, count: 1 + pick(2) }),
  (type, _, pick) => (pick(2) ? { kind: 'add-type', copyOf: type } : { kind: 'add-type' }),
  (type) => ({ kind: 'remove-type', type }),
  (_, __, pick) => ({ kind: 'sockets-as', socketsAs: (['sockets', 'numa', 'l3'] as const)[pick(3)] ?? 'sockets' }),
  onGpu((device, { sockets, numaPerSocket }, pick) => ({
    kind: 'move',
    device,
    locality: { socket: pick(sockets), within: { level: 'numa', index: pick(numaPerSocket) } },
  })),
  onGpu((device) => ({ kind: 'remove', device })),
  onGpu((device, draft, pick) => ({
    kind: 'link',
    device,
    other: gpusOf(draft)[pick(gpusOf(draft).length)] ?? device,
    count: pick(4),
  })),
  onGpu((device, _, pick) => ({ kind: 'split', device, instances: 2 + pick(2), profile: '2g.10gb' })),
  onGpu((device, _, pick) => ({ kind: 'retype', device, type: ['a100', 'h100', ''][pick(3)] ?? '' })),
  onGpu((_, __, pick) => ({
    kind: 'share',
    name: (['mps', 'shard', null] as const)[pick(3)] ?? null,
    each: 2 + pick(3),
  })),
];

/** Draws on a new plan as `choices` say. A gesture that the editor refuses changes nothing. */
function draw(choices: readonly (readonly number[])[]): ClusterSource {
  return choices.reduce((source, numbers) => {
    let used = 0;
    const pick = (count: number): number => (numbers[used++ % numbers.length] ?? 0) % count;
    const { kinds } = describeCluster(source);
    const { id: type, draft } = at(kinds, pick(kinds.length));
    const edit = GESTURES[pick(GESTURES.length)]?.(type, draft, pick);
    const edited = edit && editCluster(source, edit);
    return edited?.ok ? edited.value : source;
  }, newPlan().cluster);
}

const choice = fc.array(fc.noBias(fc.nat(99_999)), { minLength: 6, maxLength: 6 });

export const drawings: fc.Arbitrary<ClusterSource> = fc
  .array(choice, { minLength: 1, maxLength: 30, size: 'max' })
  .map(draw);
