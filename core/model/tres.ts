/**
 * Amounts of trackable resources, by the names that sacctmgr prints: `cpu`, `mem` in MiB, `node`, `billing`,
 * `gres/gpu`, `gres/gpu:a100`, `license/matlab`. A limit has no entry for what it leaves open.
 */
export type Tres = ReadonlyMap<string, number>;

export const NO_TRES: ReadonlyMap<string, number> = new Map();
