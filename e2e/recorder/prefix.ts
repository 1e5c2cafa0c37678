import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';

/** A Slurm that the user has installed, to run in the place of Debian's. */
export interface Prefix {
  readonly folder: string;
  readonly plugins: string;
  readonly version: string;
}

const PROGRAMS = [
  ...['slurmctld', 'slurmd', 'slurmstepd'].map((name) => `sbin/${name}`),
  ...['salloc', 'sbatch', 'srun', 'scancel', 'scontrol', 'squeue'].map((name) => `bin/${name}`),
];
const PLUGIN_FOLDERS = ['lib/slurm', 'lib64/slurm'];

/** Each case has its own of these, or needs those of its root. */
const TAKEN = /^\/(usr\/?$|$|(dev|run|tmp|proc)(\/|$))/;

export class NoSlurm extends Error {}

export const versionIn = (banner: string): string => /\d+\.\d+\.\d+/.exec(banner)?.[0] ?? '';

/** Throws `NoSlurm`, with what is wrong, unless the folder holds a Slurm that runs. */
export function findSlurm(given: string): Prefix {
  if (!existsSync(given)) throw new NoSlurm(`There is no Slurm in ${given}: the folder does not exist.`);
  const folder = realpathSync(given);
  const missing = PROGRAMS.filter((program) => !existsSync(join(folder, program)));
  const plugins = PLUGIN_FOLDERS.map((name) => join(folder, name)).find(existsSync);
  if (missing.length > 0 || plugins === undefined) {
    const lacks = missing[0] ?? PLUGIN_FOLDERS.join(' or ');
    throw new NoSlurm(`There is no Slurm in ${given}: it has no ${lacks}. Name the folder that holds bin and sbin.`);
  }
  const { stdout, stderr, error } = spawnSync(join(folder, 'sbin/slurmd'), ['-V'], { encoding: 'utf8' });
  const version = error ? '' : versionIn(stdout);
  if (version === '')
    throw new NoSlurm(`The slurmd in ${given} does not give its version. ${error?.message ?? stderr}`.trim());
  if (TAKEN.test(folder) || /[\s:]/.test(folder))
    throw new NoSlurm(
      `A case cannot see a Slurm in ${folder}. It needs a folder of its own, outside /tmp and /run, with no space or colon in its path.`,
    );
  return { folder, plugins, version };
}
