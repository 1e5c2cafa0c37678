import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import type { UpgradeReport } from '../core/app';
import { addUpgradeCommand } from './upgrade';

const SITE = {
  'site/slurm.conf': `SelectType=select/cons_tres
AccountingStoragePass=site-secret
TaskPlugin=task/affinity
GresTypes=gpu
NodeName=n[1-2] Sockets=2 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=32768 Gres=gpu:4
PartitionName=main Nodes=ALL Default=YES
`,
  'site/gres.conf': 'Name=gpu File=/dev/nvidia[0-3]\n',
};

const script = (line: string): string => `#!/bin/bash\n#SBATCH -n1 --gres=gpu:4\n${line}\n`;
const CHANGES = script('srun --gpu-bind=single:1 --export=ALL,TOKEN=user-secret ./train --key user-secret');

/** `@` stands for the folder that holds the files. */
function upgrade(files: Record<string, string>, ...words: string[]) {
  const folder = mkdtempSync(join(tmpdir(), 'stepscope-upgrade-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries({ ...SITE, ...files })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const [out] = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, 'write').mockReturnValue(true));
  vi.clearAllMocks();
  process.exitCode = undefined;
  const program = new Command().exitOverride();
  addUpgradeCommand(program);
  program.parse(['upgrade', ...words.map((word) => word.replace('@', folder))], { from: 'user' });
  const stdout = out?.mock.calls.map(([text]) => text).join('') ?? '';
  return { stdout, status: process.exitCode ?? 0, read: (name: string) => readFileSync(join(folder, name), 'utf8') };
}

const ON_SITE = ['--from', '24.11', '--cluster', '@/site'];

afterEach(() => {
  vi.restoreAllMocks();
  process.exitCode = undefined;
});

it('tells the cause, both sides and the fix, and exits 1', () => {
  const { stdout, status } = upgrade({ 'a.sh': CHANGES }, ...ON_SITE, '@/a.sh');
  expect(stdout).toContain('1 of 1 script changes.');
  expect(stdout).toContain('GPU binding of a task that is alone on its node');
  expect(stdout).toContain('GPUs of rank 0: 0-3 → 0');
  expect(stdout).toContain('+ srun --gpu-bind=none');
  expect(status).toBe(1);
});

it('exits 0 where nothing changes, and takes --slurm for --from', () => {
  expect(upgrade({ 'a.sh': CHANGES }, '--slurm', '25.11', '--cluster', '@/site', '@/a.sh').status).toBe(0);
});

it('finds the batch scripts in a folder, and counts those that it cannot judge', () => {
  const files = {
    'jobs/plain': script('srun ./train'),
    'jobs/deep/changes.sh': CHANGES,
    'jobs/large.sh': script('srun -c64 ./train'),
    'jobs/unknown.sh': script('srun -n $(cat ranks) ./train'),
    'jobs/dos.sh': script('srun ./train').replaceAll('\n', '\r\n'),
    'jobs/wide.slurm': 'a\0b\0',
    'jobs/README.md': CHANGES,
    'jobs/wrapper.sh': '#!/bin/bash\nexec "$@"\n',
  };
  const { counts } = JSON.parse(upgrade(files, ...ON_SITE, '--json', '@/jobs', '@/jobs/plain').stdout) as UpgradeReport;
  expect(counts).toEqual({ changed: 1, unchanged: 1, refused: 1, assumed: 2, unread: 1 });
});

it('calls no script unchanged on a cluster that is only inferred', () => {
  const { stdout } = upgrade({ 'a.sh': script('srun ./train') }, '--from', '25.11', '--json', '@/a.sh');
  expect(JSON.parse(stdout)).toMatchObject({ configuration: null, scripts: [{ status: 'assumed' }] });
});

it('gives the configuration’s diff with no scripts', () => {
  const old = { 'site/slurm.conf': SITE['site/slurm.conf'].replace('cons_tres', 'cons_res') };
  const { status, read } = upgrade(old, ...ON_SITE, '--diff', '@/out.diff');
  expect(read('out.diff')).toContain('-SelectType=select/cons_res\n+SelectType=select/cons_tres\n');
  expect(status).toBe(1);
});

it('writes a page with both maps, no secret, and names as text', () => {
  const files = {
    'site/slurm.conf': SITE['site/slurm.conf'].replace('cons_tres', 'cons_res'),
    'jobs/a&amp;b.sh': CHANGES,
    'jobs/c.sh': script('srun -n $(cat user-secret) ./train'),
  };
  const { stdout, read } = upgrade(files, ...ON_SITE, '--html', '@/page.html', '@/jobs');
  const page = read('page.html');
  expect(stdout).toMatch(/site-secret[^]*user-secret/);
  expect(page).not.toContain('secret');
  expect(page.match(/<svg/g)).toHaveLength(2);
  expect(page).toContain('<code>--gpu-bind=none</code>');
  expect(page).toContain('a&#38;amp;b.sh');
});

it.each([
  [['--cluster', '@/site'], 'both releases are 26.05'],
  [['--from', '22.05', '--cluster', '@/site'], '22.05 is not modelled'],
  [['--from', '24.11'], 'give scripts'],
  [[...ON_SITE, '@/site'], 'there is no batch script or plan here'],
  [[...ON_SITE, '--html', '@/a.sh', '@/a.sh'], 'one of the command’s inputs'],
])('refuses %j', (words, message) => {
  expect(() => upgrade({ 'a.sh': CHANGES }, ...words)).toThrow(message);
});
