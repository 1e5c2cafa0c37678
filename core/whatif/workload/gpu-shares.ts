import { gpusOf, type Cluster } from '../../model/cluster';
import { isMigInstance } from '../../model/gres';
import { changeFlags, findCommand, type FlagChanges } from '../../syntax/command/edit-flags';

/** Where a cluster has no shards of its own, one shard stands for this part of a GPU. */
export const SHARDS_PER_GPU = 4;
export const MPS_PER_GPU = 100;
/** A MIG profile's name starts with how many of these it has. */
export const MIG_SLICES = 7;

const SHARE = /\b(mps|shard):(?:[\w.-]+:)?(\d+)/;

function sharesPerGpu({ nodeTypes }: Cluster, name: string): number | undefined {
  return nodeTypes
    .flatMap(({ gres }) => gres.find((own) => own.name === name)?.devices ?? [])
    .find(({ count }) => count > 0)?.count;
}

/** The part of a GPU that flags ask for as MPS or shards, counted as on `home`; null for any other job. */
export function gpuShareOf(flags: string, home: Cluster): number | null {
  const [, name, count] = SHARE.exec(flags) ?? [];
  if (name === undefined) return null;
  return Math.min(1, Number(count) / (sharesPerGpu(home, name) ?? (name === 'mps' ? MPS_PER_GPU : SHARDS_PER_GPU)));
}

function askForShare(share: number, cluster: Cluster): string {
  for (const name of ['shard', 'mps']) {
    const each = sharesPerGpu(cluster, name);
    if (each !== undefined) return `${name}:${Math.ceil(share * each - 1e-9)}`;
  }
  const instance = cluster.nodeTypes
    .flatMap(gpusOf)
    .find((gpu) => isMigInstance(gpu) && Number(/(\d)g\b/.exec(gpu.type ?? '')?.[1]) >= share * MIG_SLICES);
  return instance ? `gpu:${instance.type}:1` : 'gpu:1';
}

const GPU_COUNTS = new Set(['gpus', 'gpus-per-node', 'gpus-per-task', 'gpus-per-socket']);

/** Slurm would hand a MIG instance to a job that asks for any GPU, so beside instances a whole GPU is asked for by type. */
function askForWholeGpus(flags: string, cluster: Cluster): string {
  const mixed = cluster.nodeTypes.map(gpusOf).find((gpus) => gpus.some(isMigInstance));
  const whole = mixed?.find((gpu) => !isMigInstance(gpu))?.type;
  const line = `sbatch ${flags}`;
  const command = whole ? findCommand(line) : null;
  if (!command) return flags;
  const changes: FlagChanges = Object.fromEntries(
    command.flags.flatMap(({ spec: { name }, value }) => {
      const typed =
        name === 'gres'
          ? value.replace(/\bgpu(?::(\d+))?(?=,|$)/, (_, count = '1') => `gpu:${whole}:${String(count)}`)
          : GPU_COUNTS.has(name) && /^\d+$/.test(value)
            ? `${whole}:${value}`
            : value;
      return typed === value ? [] : [[name, typed]];
    }),
  );
  return changeFlags(line, command, changes).slice('sbatch '.length);
}

/** A job written for `home` that needs part of a GPU asks for it in whatever way `cluster` offers. */
export function fitGpuRequest(flags: string, home: Cluster, cluster: Cluster): string {
  const share = gpuShareOf(flags, home);
  const fitted =
    share === null || (home === cluster && sharesPerGpu(home, SHARE.exec(flags)?.[1] ?? ''))
      ? flags
      : flags.replace(SHARE, askForShare(share, cluster));
  return askForWholeGpus(fitted, cluster);
}
