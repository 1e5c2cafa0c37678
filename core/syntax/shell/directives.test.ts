import { describe, expect, it } from 'vitest';
import { readOptions } from '../command/submission';
import { readDirectives } from './directives';

// Each expected value is what `scontrol show job` gave after sbatch 26.05 was handed these lines.
function read(lines, environment = {}) {
  const { components, foreign, diagnostics } = readDirectives(`#!/bin/bash\n${lines}\ntrue\n`);
  const problems = [...diagnostics];
  const sources = { tool: 'sbatch', flags: [], directives: components[0], foreign, group: null, span: null };
  const options = readOptions(sources, { environment, readFile: () => undefined }, problems, problems);
  return {
    options: Object.fromEntries(Object.entries(options).map(([name, { text }]) => [name, text])),
    said: problems.map(({ severity, message }) => `${severity}: ${message}`).join('\n'),
  };
}

describe('#SBATCH lines', () => {
  it.each([
    ['#SBATCH --mail-user=\n#SBATCH -n2', { ntasks: '2' }],
    ['#SBATCH -n2# two -N2', { ntasks: '2' }],
    ["#SBATCH -n2 # it's two", { ntasks: '2' }],
    ['#SBATCH -J a#b -n2', { 'job-name': 'a' }],
    ['#SBATCH -J "a#b c" -n2', { 'job-name': 'a#b c', ntasks: '2' }],
    ['#SBATCH -J a\\#b\\ c', { 'job-name': 'a#b c' }],
    ['#SBATCH -n2 \\\n#SBATCH -N2', { ntasks: '2', nodes: '2' }],
    ['#SBATCH--ntasks=2', { ntasks: '2' }],
    ['#SBATCH -n\n#SBATCH 2', { ntasks: '2' }],
    [
      '#SBATCH -C "[a*1&b*1]|c" --signal=B:USR1@60 --mem=4GB',
      { constraint: '[a*1&b*1]|c', signal: 'B:USR1@60', mem: '4GB' },
    ],
  ])('reads %j', (lines, options) => {
    expect(read(lines)).toEqual({ options, said: '' });
  });

  it.each([
    ['#SBATCH -A\n#SBATCH --ntasks=2', { account: '--ntasks=2' }, /^warning: --account has no value/],
    ['#SBATCH –ntasks=2 –N 1', { ntasks: '2', nodes: '1' }, /^warning: sbatch refuses.*Type -- .*\n.*Type - /],
    ['#SBATCH -n\u00A02', { ntasks: '2' }, /^warning: sbatch refuses.*no-break/],
    ['#SLURM -n2', { ntasks: '2' }, /^warning: .*change it to #SBATCH/],
    ['#SBATCH -n2 two tasks', { ntasks: '2' }, /^error: Invalid directive.*: two\. A comment[^\n]*$/],
    ['#SBATCH --mail-user= me@example.org', {}, /^error: .*no blank/],
    ["#SBATCH -o it's", {}, /^error: .*quote/],
  ])('objects to %j', (lines, options, said) => {
    expect(read(lines)).toEqual({ options, said: expect.stringMatching(said) });
  });
});

describe('#PBS and #BSUB lines', () => {
  it.each([
    ['#PBS -l nodes=2:ppn=4:gpus=2', { nodes: '2', ntasks: '8', gres: 'gpu:2' }],
    ['#PBS -l nodes=1:ppn=4+1:ppn=2', { nodes: '2', ntasks: '12' }],
    ['#PBS -l nodes=n2:ppn=4+n3:ppn=4', { ntasks: '8', nodelist: 'n2,n3' }],
    ['#PBS -l walltime=1:00:00,pmem=1gb,mem=4gb -q a -V -j oe', { time: '1:00:00', mem: '4g', partition: 'a' }],
    ['#PBS -l select=2:ncpus=8:mpiprocs=3', { nodes: '2', mincpus: '8', 'ntasks-per-node': '3', 'cpus-per-task': '2' }],
    ['#PBS -l select=2:ngpus=2:ncpus=4', { nodes: '2', mincpus: '4' }],
    ['#PBS -l nodes=2\n#SBATCH -N1', { nodes: '2' }],
    ['#PBS -l nodes=2\n#SBATCH --ignore-pbs', {}],
    [`${'echo\n'.repeat(100)}#PBS -l nodes=2`, { nodes: '2' }],
    [`${'echo\n'.repeat(101)}#PBS -l nodes=2`, {}],
    ['#PBS -l nodes=2\n#BSUB -n 2,6 -M 2000 -W 90', { ntasks: '6', 'mem-per-cpu': '2000K', time: '90' }],
  ])('reads case %#', (lines, options) => {
    expect(read(lines).options).toEqual(options);
  });

  it('says what they come to, and what is lost', () => {
    expect(read('#PBS -l select=2:ngpus=2').said).toMatch(
      /^warning: sbatch ignores ngpus=2 .*\ninfo: .* as --nodes=2,/,
    );
  });

  it('refuses what sbatch refuses, unless told to ignore them', () => {
    expect(read('#PBS -P project').said).toMatch(/^error: .*refuses "-P"[^\n]*$/);
    expect(read('#PBS -P project', { SBATCH_IGNORE_PBS: '1' }).said).toBe('');
  });
});
