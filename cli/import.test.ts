import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { createService, type Plan } from '../core/app';
import { createProgram } from './program';

const service = createService();

const SITE = {
  'main.conf': 'ClusterName=a\r\nInclude /etc/slurm/conf.d/nodes.conf\r\nPartitionName=all Nodes=ALL Default=YES',
  'conf.d/nodes.conf': '\uFEFFNodeName=n[1-3] Sockets=2 CoresPerSocket=4 RealMemory=8000\nNodeName=m1 CPUs=2\n',
};

let folder: string;
let said: string;
const at = (name: string): string => join(folder, name);
const read = (name: string): string => readFileSync(at(name), 'utf8');

function write(files: Readonly<Record<string, string>>, within = ''): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(at(within + name)), { recursive: true });
    writeFileSync(at(within + name), text);
  }
}

/** A word that starts with @ is a path in the folder. */
const stepscope = (line: string): Promise<unknown> =>
  createProgram().parseAsync(
    line.split(' ').map((word) => word.replace(/^@(.*)/, (_, name: string) => at(name))),
    { from: 'user' },
  );

function planAt(name: string): Plan {
  const opened = service.readPlan({ text: read(name) });
  if (!opened.ok) throw new Error(opened.problem.message);
  return opened.value.plan;
}

function planWith(files: Readonly<Record<string, string>>): void {
  const plan = { ...service.newPlan({ from: 'blank' }), cluster: { files, hardware: [] } };
  write({ plan: service.writePlan({ plan }) });
}

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'stepscope-import-'));
  said = '';
  for (const stream of [process.stdout, process.stderr])
    vi.spyOn(stream, 'write').mockImplementation((text) => {
      said += String(text);
      return true;
    });
  write(SITE, 'site/');
});

afterEach(() => {
  vi.restoreAllMocks();
  rmSync(folder, { recursive: true });
});

it('imports in order, makes a job of a script, and passes over the rest', async () => {
  write({
    'lscpu.txt': 'Thread(s) per core: 1\nCore(s) per socket: 4\nSocket(s): 2\nNUMA node(s): 4\n',
    'job.sh': '#!/bin/sh\nsrun a\n',
    'slurmdbd.conf': 'StoragePass=secret\n',
  });
  await stepscope('import @site @lscpu.txt @slurmdbd.conf @job.sh -o @plan');
  expect(planAt('plan')).toMatchObject({
    cluster: { hardware: [{ nodes: 'n[1-3]', numaPerSocket: 2 }] },
    commands: [{ text: 'sbatch job.sh' }],
  });
  expect(said).toContain('slurmdbd.conf: warning: Not read');
  await stepscope('import @site/main.conf @lscpu.txt --node m1 -o @plan');
  expect(planAt('plan').cluster.hardware).toMatchObject([{ nodes: 'm1' }]);
});

it('writes no plan where nothing was read, or a file is missing', async () => {
  write({ 'notes.txt': 'Name=Alice\n' });
  await expect(stepscope('import @notes.txt -o @plan')).rejects.toThrow('nothing was read');
  await expect(stepscope('import @site @lost -o @plan')).rejects.toThrow('lost: no such file');
  expect(existsSync(at('plan'))).toBe(false);
});

it('gives the site’s files back as they were, and an empty diff', async () => {
  await stepscope('import @site -o @plan');
  await stepscope('export @plan --config @out --diff @changes');
  expect(Object.keys(SITE).map((name) => read(`out/${name}`))).toEqual(Object.values(SITE));
  expect(read('changes')).toBe('');
});

it('replaces only the files that were imported, unless it is forced', async () => {
  await stepscope('import @site -o @plan');
  const plan = read('plan');
  write({ plan: plan.replace('RealMemory=8000', 'RealMemory=7000') });
  await stepscope('export @plan --config @site');
  expect(read('site/conf.d/nodes.conf')).toContain('7000');
  write({ plan });
  await expect(stepscope('export @plan --config @site')).rejects.toThrow('--force');
  await stepscope('export @plan --config @site --force');
  expect(read('site/conf.d/nodes.conf')).toBe(SITE['conf.d/nodes.conf']);
});

it('writes nothing outside the folder, whatever the plan calls its files', async () => {
  planWith({ '../up': 'a', [at('absolute')]: 'b', 'a/../../round': 'c', '..\\back': 'd' });
  await stepscope('export @plan --config @out');
  expect(readdirSync(folder).sort()).toEqual(['out', 'plan', 'site']);
  expect(readdirSync(at('out')).sort()).toEqual(['absolute', 'back', 'round', 'up']);
});

it.skipIf(process.platform === 'win32')('follows no link out of the folder', async () => {
  planWith({ 'first.conf': 'a', 'link/main.conf': 'b' });
  mkdirSync(at('out'));
  symlinkSync(at('site'), at('out/link'));
  await expect(stepscope('export @plan --config @out --force')).rejects.toThrow('symbolic link');
  expect(read('site/main.conf')).toBe(SITE['main.conf']);
  expect(readdirSync(at('out'))).toEqual(['link']);
});
