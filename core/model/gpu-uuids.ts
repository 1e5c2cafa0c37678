import type { ClusterNode } from './cluster';

const STAND_IN = /^(GPU|MIG)-unknown-\d+$/;

/** A GPU's or a MIG instance's UUID, in the form that NVIDIA's driver prints. */
export const isUuid = (text: string): boolean => /^(GPU|MIG)-[\w/-]{1,100}$/.test(text);

/** What is shown in place of a UUID that the hardware does not give. */
export const standInUuid = (kind: 'GPU' | 'MIG', gpu: number): string => `${kind}-unknown-${gpu}`;

export const isStandInUuid = (text: string): boolean => STAND_IN.test(text);

/** The UUID of a node's GPU, by its node-wide index. */
export function uuidOf({ name, type }: Pick<ClusterNode, 'name' | 'type'>, gpu: number): string {
  const uuid = type.hardware.gpuUuids[gpu];
  return uuid?.byNode.get(name) ?? standInUuid(uuid?.kind ?? 'GPU', gpu);
}

/** Such a node differs from the others of its type in what its tasks are told. */
export const hasOwnUuids = ({ name, type }: Pick<ClusterNode, 'name' | 'type'>): boolean =>
  type.hardware.gpuUuids.some(({ byNode }) => byNode.has(name));
