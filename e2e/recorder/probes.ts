import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { formatRanges } from '../../core/base/ranges';
import type { Sandbox } from './sandbox';
import type { Fields } from './slurm-text';

/** One task or job shell, as it found itself. */
export interface Probe {
  readonly pid: string;
  /** A script, by its path in the sandbox, that restores the environment. */
  readonly exports: string;
  readonly environment: Fields;
  readonly cpus: string | null;
  readonly memoryDomains: string | null;
}

export function probesIn(sandbox: Sandbox, folder: string): Probe[] {
  const kernelNote = (name: string): string | null =>
    existsSync(join(sandbox.folder, 'kernel', name))
      ? formatRanges(sandbox.read(`kernel/${name}`).match(/\d+/g)?.map(Number) ?? []) || null
      : null;
  return readdirSync(join(sandbox.folder, folder))
    .flatMap((name) => /^\d+(?=\.ready$)/.exec(name) ?? [])
    .map((pid) => {
      const exported = [...sandbox.read(`${folder}/${pid}.env`).matchAll(/^export (\w+)='(.*)'$/gm)];
      return {
        pid,
        exports: `/run/case/${folder}/${pid}.env`,
        environment: Object.fromEntries(exported.map(([, name = '', value]) => [name, value])),
        cpus: kernelNote(`${pid}.cpus`),
        memoryDomains: kernelNote(`${pid}.memory`),
      };
    });
}
