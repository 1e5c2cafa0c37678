import { spawnSync } from 'node:child_process';
import {
  existsSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { version } from '../package.json';
import { createProgram } from './program';

const folder = mkdtempSync(join(tmpdir(), 'stepscope-cli-'));
const SAMPLES = resolve('core/verify/samples');

const FILES = {
  'site/slurm.conf': `ClusterName=test\nSelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nTaskPlugin=task/affinity
NodeName=n1 Sockets=2 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=32768\nPartitionName=main Nodes=ALL Default=YES\n`,
  'broken/slurm.conf': 'NodeName=n1 Socktes=2\n',
  'job.sh': '#!/bin/bash\n#SBATCH -n8 --mem=16G\nfor i in 1 2 3 4; do\n  srun -n2 --exact ./sim $i &\ndone\nwait\n',
  'typo.sh': '#!/bin/bash\n#SBATCH -n2\nsrun --exakt ./sim\n',
  'array.sh': '#!/bin/bash\n#SBATCH --array=0-3999999\nsrun a\n',
  'gpus.sh':
    '#!/bin/bash\n#SBATCH -n8 -c2 --gpus=8\nexport KEY=abcdef\nsrun -n2 --gpus-per-task=1 ./a $KEY\nsrun --gpus-per-task=1 ./b\n',
  'large/slurm.conf': 'NodeName=n[1-200001] CPUs=4\nPartitionName=p Nodes=ALL Default=YES\n',
  'wide/slurm.conf':
    'TaskPlugin=task/affinity\nNodeName=n[1-2000] CPUs=64 RealMemory=9\nPartitionName=p Nodes=ALL Default=YES\n',
  'gpu/slurm.conf': `ClusterName=test\nSlurmctldHost=h\nSelectType=select/cons_tres\nSelectTypeParameters=CR_Core\nGresTypes=gpu
NodeName=n1 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 Gres=gpu:2\nPartitionName=main Nodes=ALL Default=YES\n`,
  'gpu/gres.conf': 'Name=gpu File=/dev/nvidia[0-1]\n',
  'lone.sh': '#!/bin/bash\n#SBATCH --exclusive --gres=gpu:2\nsrun --ntasks-per-node=1 -c4 --gpu-bind=single:1 ./a\n',
  'stepscope.html': '<body></body>',
  'gap.sh': '#!/bin/bash\n#SBATCH -n4\nsrun -n $(./ranks) ./sim\n',
};

function stepscope(line: string | string[], input?: string | Buffer) {
  const words = typeof line === 'string' ? line.split(' ').filter(Boolean) : line;
  return spawnSync(process.execPath, ['stepscope.cjs', ...words], { cwd: folder, input, encoding: 'utf8' });
}

beforeAll(() => {
  for (const name of ['site', 'broken', 'large', 'wide', 'gpu']) mkdirSync(join(folder, name));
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
    ['run -c nowhere job.sh', 'The presets are dgx-h100'],
    ['run -c broken job.sh', 'slurm.conf:1: error:'],
    ['run -c site typo.sh', 'typo.sh:3: error: srun has no option'],
    ['run -c site job.sh --svg no/such.svg', 'no/such.svg: no such file or folder'],
    ['run -c site array.sh', 'array.sh:2: error: --array asks for 4000000 tasks, and Stepscope’s limit is 200000.'],
    ['run -c site job.sh --svg out.svg --step 7.0', 'no step 7.0 starts. These do: 1.0, 1.1, 1.2, 1.3.'],
  ])('exits 1 for "%s"', (line, message) => {
    expect(stepscope(line)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  });
});

describe('a command’s files', () => {
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');

  beforeAll(() => {
    stepscope('import site gpus.sh -o my.stepscope');
    symlinkSync('my.stepscope', join(folder, 'soft'));
    linkSync(join(folder, 'my.stepscope'), join(folder, 'hard'));
    symlinkSync('loop', join(folder, 'loop'));
  });

  it.each([
    ['run my.stepscope --svg ./my.stepscope', 'my.stepscope'],
    ['run my.stepscope --svg soft', 'my.stepscope'],
    ['run -c site job.sh --svg site/slurm.conf', 'site/slurm.conf'],
    ['import site job.sh -o job.sh', 'job.sh'],
    ['export my.stepscope --diff first.diff --page hard', 'my.stepscope'],
  ])('are not overwritten by "%s"', (line, input) => {
    const before = read(input);
    expect(stepscope(line)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('inputs, so nothing was written'),
    });
    expect([read(input), existsSync(join(folder, 'first.diff'))]).toEqual([before, false]);
  });

  it.each([
    'run -c job.sh/x job.sh',
    'import job.sh/x -o a',
    'advise loop',
    'check loop',
    'export my.stepscope --config job.sh/x',
  ])('are refused in one line by "%s"', (line) =>
    expect(stepscope(line)).toMatchObject({ status: 1, stderr: expect.stringMatching(/^stepscope: (job|loop).*\n$/) }),
  );

  it('give a page that holds no variable’s value, though the plan does', () => {
    expect(stepscope('export my.stepscope --page my.html').status).toBe(0);
    expect(read('my.stepscope')).toContain('abcdef');
    expect(read('my.html')).toContain('srun -n2 --gpus-per-task=1 ./a');
    expect(read('my.html')).not.toContain('abcdef');
  });

  it('draw no verdict for Slurm where they are over Stepscope’s limit', () => {
    expect(stepscope('check large').stdout).toMatch(
      /Stepscope could not check this configuration; Slurm may accept it\.\n$/,
    );
  });
});

describe('run', () => {
  it('draws the ranks of the first step, or of the one that is named', () => {
    function ranksDrawn(options: string, input?: string): string[] {
      expect(stepscope(`run --no-fixes --svg ranks.svg ${options}`, input).status).toBe(0);
      const svg = readFileSync(join(folder, 'ranks.svg'), 'utf8');
      expect(svg).not.toContain('abcdef');
      return [...new Set(svg.match(/(?<=>)r\d+(?=<)/g))].sort();
    }
    expect(ranksDrawn('-c dgx-h100 gpus.sh')).toEqual(['r0', 'r1']);
    expect(ranksDrawn('-c dgx-h100 gpus.sh --step 1.1')).toEqual(['r0', 'r1', 'r2', 'r3', 'r4', 'r5', 'r6', 'r7']);
    expect(ranksDrawn('-c wide -', '#SBATCH -N2 -w n[900,1500]\nsrun ./a\n')).toEqual(['r0', 'r1']);
  });

  it('places a script’s steps, explains their waits and offers a fix', () => {
    const { stdout, status } = stepscope('run --cluster site job.sh --svg out.svg');
    expect(status).toBe(0);
    expect(stdout).toMatch(/RANK +NODE +CPUS\n +0 +n1 +0\n +1 +n1 +4\n/);
    expect(stdout.split('\n')[2]).toMatch(/^warning: Steps take turns: one runs at a time.*\(line 4\)$/);
    expect(stdout).toContain('+ srun -n2 --exact --mem=4G ./sim $i &');
    expect(stdout).toMatch(/2 more steps.*\n +1\.3 +3:00 +n1 +0,4\n/s);
    expect(stepscope('run -c site job.sh --all-tasks --no-fixes').stdout).toContain('Step 1.3 (sim)  waited 3:00');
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

  it('refuses a script in UTF-16 without a byte order mark', () => {
    const { stderr, status } = stepscope('run -c site -', Buffer.from(FILES['job.sh'], 'utf16le'));
    expect([stderr, status]).toEqual([expect.stringContaining('Save it as UTF-8'), 1]);
  });

  it('marks what it cannot evaluate, and takes a value for it', () => {
    expect(stepscope('run -c site gap.sh').stderr).toContain('gap.sh:3: warning: $(./ranks)');
    expect(stepscope('run -c site gap.sh').stderr).toContain("Supply it with --set '$(./ranks)=VALUE'\n");
    expect(stepscope('run -c site gap.sh --set $(./ranks)=4').stdout).toContain('4 tasks on n1');
  });

  it('lets no name steer the terminal', () => {
    const { stdout } = stepscope('run -c site -', '#SBATCH -J a\x1b[2Jb\nsrun -J "c\x1b[2Jd" ./sim\n');
    expect(stdout).toContain('a\uFFFD[2Jb');
    expect(stdout).not.toContain('\x1b');
    const script = '#SBATCH -p a\x1b[2J\x9b2J\n';
    expect(stepscope('run -c site - --json', script).stdout).not.toMatch(/[^\P{Cc}\n]/u);
    expect(stepscope('run --\x1b[2J').stderr).not.toContain('\x1b');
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

describe('the release', () => {
  /** Recorded: a task that is alone on its node sees both GPUs in 25.05, and one in 26.05. */
  const seen = (line: string): unknown =>
    JSON.parse(stepscope(`run --json ${line}`).stdout).work[1].tasks[0].visibleDevices;

  it('is taken by every command', () => {
    const commands = createProgram().commands.filter((command) => command.description() !== '');
    const without = commands.filter(({ options }) => options.every(({ long }) => long !== '--slurm'));
    expect(without.map((command) => command.name())).toEqual([]);
  });

  it('comes from --slurm before the plan, and from the plan before the default', () => {
    expect(stepscope('import gpu lone.sh --slurm 25.05.8 -o lone.stepscope').stdout).toContain('for Slurm 25.05.');
    expect([seen('-c gpu lone.sh'), seen('-c gpu lone.sh --slurm 25.05')]).toEqual(['0', '0,1']);
    expect([seen('lone.stepscope'), seen('lone.stepscope --slurm 26.05')]).toEqual(['0,1', '0']);
    expect(seen('-c lone.stepscope lone.sh')).toBe('0,1');
  });

  it('is named where it is not modelled, with the nearest', () => {
    const nearest = 'Slurm 22.05 is not modelled. The nearest release that is modelled is 23.11.';
    expect(stepscope('check site --slurm 22.05')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(nearest),
    });
    stepscope('import site job.sh -o old.stepscope');
    const saved = readFileSync(join(folder, 'old.stepscope'), 'utf8');
    const { status, stdout, stderr } = stepscope('run - --json', saved.replace('"26.05"', '"22.05"'));
    expect([status, stderr]).toEqual([0, expect.stringContaining(nearest)]);
    expect(JSON.parse(stdout)).toMatchObject({ slurm: '23.11', releaseNote: nearest, played: true });
  });
});
