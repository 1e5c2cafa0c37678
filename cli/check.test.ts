import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { addCheckCommand } from './check';

function check(files: Record<string, string | Buffer>, ...options: string[]) {
  const folder = mkdtempSync(join(tmpdir(), 'stepscope-check-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const [out, err] = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, 'write').mockReturnValue(true));
  const program = new Command();
  addCheckCommand(program);
  program.parse(['check', folder, ...options], { from: 'user' });
  const [stdout = '', stderr] = [out, err].map((spy) =>
    spy?.mock.calls
      .map(([text]) => text)
      .join('')
      .replaceAll(folder, '.')
      .replaceAll('\\', '/'),
  );
  return { stdout, stderr, status: process.exitCode ?? 0 };
}

afterEach(() => {
  vi.restoreAllMocks();
  process.exitCode = undefined;
});

const SLURM_CONF =
  'GresTypes=gpu\nDefMemPerCPU=1\nInclude /etc/slurm/conf.d/nodes.conf\nPartitionName=p Nodes=ALL Default=YES\n';
const NODES = 'NodeName=g[1-2] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=64 Gres=gpu:1\n';

it('names the file, line, cause and fix of an error', () => {
  const gres = Buffer.from(
    '\uFEFFroot@head:~# cat gres.conf\r\nName=gpu File=/dev/nvidia0 Cores=0-3,8-11\r\n',
    'utf16le',
  );
  const { stdout, status } = check({ 'slurm.conf': SLURM_CONF, 'conf.d/nodes.conf': NODES, 'gres.conf': gres });
  expect(stdout).toMatch(/^\.\/gres\.conf:2: error: Cores=0-3,8-11 goes past .* Fix: Set Cores=0-3\.$/m);
  expect(status).toBe(1);
});

it('passes a sound folder, and writes JSON', () => {
  const { stdout, status } = check(
    { 'slurm.conf': SLURM_CONF, 'nodes.conf': NODES, 'gres.conf': 'Name=gpu File=/dev/nvidia0 Cores=0-3\n' },
    '--json',
  );
  expect(JSON.parse(stdout)).toEqual({
    accepted: true,
    totals: { nodes: 2, cores: 16, gpus: 2, partitions: 1 },
    findings: [],
  });
  expect(status).toBe(0);
});

it('says so where there is no slurm.conf', () => {
  expect(check({ 'gres.conf': '' })).toEqual({
    stdout: '',
    stderr: 'stepscope: There is no slurm.conf in ..\n',
    status: 1,
  });
});
