import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { version } from '../package.json';

const folder = mkdtempSync(join(tmpdir(), 'stepscope-cli-'));
const SAMPLES = resolve('core/service/teaching/samples');

const FILES = {
  'site/slurm.conf': `ClusterName=test\nSelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nTaskPlugin=task/affinity
NodeName=n1 Sockets=2 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=32768\nPartitionName=main Nodes=ALL Default=YES\n`,
  'broken/slurm.conf': 'NodeName=n1 Socktes=2\n',
  'job.sh': '#!/bin/bash\n#SBATCH -n8 --mem=16G\nfor i in 1 2 3 4; do\n  srun -n2 --exact ./sim $i &\ndone\nwait\n',
  'typo.sh': '#!/bin/bash\n#SBATCH -n2\nsrun --exakt ./sim\n',
  'gap.sh': '#!/bin/bash\n#SBATCH -n4\nsrun -n $(nproc) ./sim\n',
};

function stepscope(line: string | string[], input?: string | Buffer) {
  const words = typeof line === 'string' ? line.split(' ').filter(Boolean) : line;
  return spawnSync(process.execPath, ['stepscope.cjs', ...words], { cwd: folder, input, encoding: 'utf8' });
}

beforeAll(() => {
  for (const name of ['site', 'broken']) mkdirSync(join(folder, name));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(folder, name), text);
  const outfile = join(folder, 'stepscope.cjs');
  buildSync({
    entryPoints: ['cli/main.ts'],
    outfile,
    bundle: true,
    platform: 'node',
    define: { 'import.meta.dirname': '__dirname' },
  });
});

afterAll(() => rmSync(folder, { recursive: true }));

describe('stepscope', () => {
  it('tells its version and its commands', () => {
    expect(stepscope('--version')).toMatchObject({ status: 0, stdout: `${version}\n` });
    const { stdout } = stepscope('--help');
    for (const name of ['run', 'check', 'compare', 'advise', 'find', 'script', 'verify', 'replay', 'serve'])
      expect(stdout).toContain(`\n  ${name} `);
  });

  it.each(['', 'rnu', 'run', 'run --nope job.sh', 'run -c site --set oops job.sh', 'replay'])(
    'exits 2 for "%s"',
    (line) => {
      expect(stepscope(line)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(/help|Usage/) });
    },
  );

  it.each([
    ['run nothing.json', 'nothing.json: no such file or folder'],
    ['run job.sh', 'name a cluster with --cluster'],
    ['run -c nowhere job.sh', 'The presets are dgx-h100'],
    ['run -c broken job.sh', 'slurm.conf:1: error:'],
    ['run -c site typo.sh', 'typo.sh:3: error: srun has no option'],
    ['run -c site job.sh --svg no/such.svg', 'no/such.svg: no such file or folder'],
  ])('exits 1 for "%s"', (line, message) => {
    expect(stepscope(line)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  });
});

describe('run', () => {
  it('places a script’s steps, explains their waits and offers a fix', () => {
    const { stdout, status } = stepscope('run --cluster site job.sh --svg out.svg');
    expect(status).toBe(0);
    expect(stdout).toMatch(/RANK +NODE +CPUS\n +0 +n1 +0\n +1 +n1 +4\n/);
    expect(stdout).toContain('Step 1.3 (sim)  waited 3:00');
    expect(stdout).toContain('SLURM_MEM_PER_NODE=16384');
    expect(stdout).toMatch(/fix +Use --mem=4G on all 4 steps/);
    expect(stdout).toContain('1 job, 4 steps, 3 had to wait.');
    expect(readFileSync(join(folder, 'out.svg'), 'utf8')).toMatch(/^<svg.*>1\.0\b/s);
  });

  it('gives the same JSON for a script saved on Windows and piped in', () => {
    const work = (input: string | Buffer) =>
      JSON.parse(stepscope('run -c site - --json --no-fixes', input).stdout).work;
    const clean = work(FILES['job.sh']);
    expect(clean.map(({ started }: { started: number }) => started)).toEqual([0, 0, 60, 120, 180]);
    expect(work(Buffer.from(`\uFEFF${FILES['job.sh'].replaceAll('\n', '\r\n')}`, 'utf16le'))).toEqual(clean);
  });

  it('marks what it cannot evaluate, and takes a value for it', () => {
    expect(stepscope('run -c site gap.sh').stderr).toContain('gap.sh:3: warning: $(nproc)');
    expect(stepscope('run -c site gap.sh --set $(nproc)=4').stdout).toContain('4 tasks on n1');
  });

  it('lets no name steer the terminal', () => {
    const { stdout } = stepscope('run -c site -', '#SBATCH -J a\x1b[2Jb\nsrun -J "c\x1b[2Jd" ./sim\n');
    expect(stdout).toContain('a\uFFFD[2Jb');
    expect(stdout).not.toContain('\x1b');
  });
});

describe('replay', () => {
  it('answers each case on a line, and goes on past a bad one', () => {
    const line = JSON.stringify({
      id: 'one',
      files: { 'slurm.conf': FILES['site/slurm.conf'] },
      commands: [{ run: 'salloc -n8' }],
    });
    const { stdout, stderr, status } = stepscope('replay -', `${line}\r\n\n{oops\n${line}\n`);
    const answer = { id: 'one', config: 'accepted', results: [{ job: { state: 'running', cpus: 8 } }] };
    expect(
      stdout
        .trim()
        .split('\n')
        .map((text) => JSON.parse(text)),
    ).toMatchObject([answer, answer]);
    expect([status, stderr]).toEqual([1, '-:3: error: this line is not JSON\n']);
    expect(stepscope('replay -', line).status).toBe(0);
  });
});

describe('verify and script', () => {
  const [plan, output] = [join(SAMPLES, 'two-nodes.json'), readFileSync(join(SAMPLES, 'two-nodes.out'), 'utf8')];

  it('print scripts', () => {
    expect(stepscope(['script', plan]).stdout).toMatch(/^#!\/bin\/bash\n.*\.\/train &\n/s);
    expect(stepscope(['verify', plan]).stdout).toContain('\nstart 5 srun ');
  });

  it('exit 1 only where reality differs', () => {
    expect(stepscope(['verify', plan, '-'], output)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('did as predicted'),
    });
    expect(stepscope(['verify', plan, '-'], output.replace('cpus=0,1,2,', 'cpus=9,')).status).toBe(1);
  });
});
