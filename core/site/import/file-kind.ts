import { CGROUP_KEYS, SLURM_KEYS } from '../../syntax/config/keys';
import { isHwloc } from '../../syntax/hardware/hwloc';
import { isLscpu } from '../../syntax/hardware/lscpu';
import { isNodeReport } from '../../syntax/hardware/node-report';
import { isNvidiaTopo } from '../../syntax/hardware/nvidia-topo';

export type FileKind =
  | 'slurm.conf'
  | 'gres.conf'
  | 'cgroup.conf'
  | 'included'
  | 'node report'
  | 'hwloc'
  | 'lscpu'
  | 'nvidia-smi topo'
  | 'script'
  | 'plan'
  | 'host file'
  | 'unknown';

export const baseName = (path: string): string => path.replace(/^.*[/\\]/, '');

/** By its name where that is one of Slurm's, and otherwise by what it holds. */
export function kindOf(name: string, text: string): FileKind {
  const base = baseName(name).toLowerCase();
  if (base === 'slurm.conf' || base === 'gres.conf' || base === 'cgroup.conf') return base;
  if (/"format"\s*:\s*"stepscope-plan"/.test(text.slice(0, 500))) return 'plan';
  if (/^#!|^#SBATCH|^[ \t]*srun /m.test(text)) return 'script';
  if (isHwloc(text)) return 'hwloc';
  if (isNodeReport(text)) return 'node report';
  if (isNvidiaTopo(text)) return 'nvidia-smi topo';
  if (isLscpu(text)) return 'lscpu';
  const keys = [...text.matchAll(/^[ \t]*(\w+)[ \t]*=/gm)].map(([, key = '']) => key.toLowerCase());
  if (/^[^#\n]*\b(Name|AutoDetect)[ \t]*=/im.test(text) && !keys.includes('partitionname')) return 'gres.conf';
  if (keys.some((key) => SLURM_KEYS.has(key))) return 'included';
  if (keys.some((key) => CGROUP_KEYS.has(key))) return 'cgroup.conf';
  return /host|node|machine/.test(base) && keys.length === 0 ? 'host file' : 'unknown';
}
