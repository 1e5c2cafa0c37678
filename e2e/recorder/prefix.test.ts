import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { findSlurm } from './prefix';

let folder = '';
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'stepscope-prefix-'));
});
afterEach(() => {
  rmSync(folder, { recursive: true });
});

function addPrograms(): void {
  for (const name of ['bin', 'sbin']) mkdirSync(join(folder, name));
  for (const name of ['slurmctld', 'slurmd', 'slurmstepd']) writeFileSync(join(folder, 'sbin', name), '');
  for (const name of ['salloc', 'sbatch', 'srun', 'scancel', 'scontrol', 'squeue'])
    writeFileSync(join(folder, 'bin', name), '');
}

describe('a folder that holds no Slurm', () => {
  it('is told from one that does not exist', () => {
    expect(() => findSlurm(join(folder, 'absent'))).toThrow('absent: the folder does not exist');
    expect(() => findSlurm(folder)).toThrow(`There is no Slurm in ${folder}: it has no sbin/slurmctld.`);
  });

  it('may lack only its plugins', () => {
    addPrograms();
    expect(() => findSlurm(folder)).toThrow('it has no lib/slurm or lib64/slurm');
  });

  it('may have programs that do not run', () => {
    addPrograms();
    mkdirSync(join(folder, 'lib64/slurm'), { recursive: true });
    expect(() => findSlurm(folder)).toThrow('does not give its version');
  });
});
