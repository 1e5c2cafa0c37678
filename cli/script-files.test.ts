import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { createService } from '../core/app';
import { loadPlan } from './load-plan';

const service = createService();
const HEADING = '#!/bin/bash\n#SBATCH -N1 -n2 --gres=gpu:2\n';
const PICK = '#!/bin/bash\nexport CUDA_VISIBLE_DEVICES=$((1 - SLURM_LOCALID))\nexec "$@"\n';

let folder: string;
let said: string;

function write(files: Readonly<Record<string, string>>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

function filesRead(name: string): string[] {
  const [command] = loadPlan(service, join(folder, name)).commands;
  return Object.keys((command?.kind === 'run' && command.files) || {}).sort();
}

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'stepscope-'));
  said = '';
  vi.spyOn(process.stderr, 'write').mockImplementation((text) => {
    said += String(text);
    return true;
  });
});

afterEach(() => {
  vi.restoreAllMocks();
  rmSync(folder, { recursive: true });
});

it('reads what a script asks for, and what those files ask for, and nothing else', () => {
  write({
    'job.sh': `${HEADING}source env.sh\nsrun $WRAP ./app notes.txt\n`,
    'env.sh': 'WRAP=$HOME/work/bin/pick\n',
    'bin/pick': PICK.replaceAll('\n', '\r\n'),
    app: '\x7fELF\0\0',
    'notes.txt': 'mine',
    'other.sh': PICK,
  });
  expect([filesRead('job.sh'), said]).toEqual([['env.sh', 'work/bin/pick'], '']);
  const { work } = service.reportPlan({ plan: loadPlan(service, join(folder, 'job.sh')) });
  expect(work.flatMap(({ tasks }) => tasks ?? []).map(({ visibleDevices }) => visibleDevices)).toEqual(['1', '0']);
});

it('reads nothing outside the script’s folder, and says why a file was not read', () => {
  const steps = ['../pick.sh', `${folder}/pick.sh`, './link.sh', './large.sh'].map((name) => `srun ${name} ./app\n`);
  write({ 'pick.sh': PICK, 'run/job.sh': HEADING + steps.join(''), 'run/large.sh': PICK.padEnd(1_000_001) });
  symlinkSync(join(folder, 'pick.sh'), join(folder, 'run/link.sh'));
  expect(filesRead('run/job.sh')).toEqual([]);
  expect(said).toContain('link.sh was not read: it is a link that leads out of the script’s folder');
  expect(said).toContain('large.sh was not read: a file can be at most 1 MB');
});

it('reads no file for a plan', () => {
  write({ 'job.sh': `${HEADING}srun ./pick.sh ./app\n` });
  write({ 'a.stepscope': service.writePlan({ plan: loadPlan(service, join(folder, 'job.sh')) }), 'pick.sh': PICK });
  expect([filesRead('a.stepscope'), filesRead('job.sh')]).toEqual([[], ['pick.sh']]);
});
