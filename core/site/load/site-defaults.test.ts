import { expect, it } from 'vitest';
import { readOptions, splitComponents } from '../../syntax/command/submission';
import { splitWords } from '../../syntax/shell/words';
import { Findings } from './findings';
import { readSiteDefaults } from './site-defaults';

const FILE = `Options=--threads-per-core=1 Unless=hint
With=--qos=shared Options="-p shared --mem=1G"
With=--gpu-bind=map NotModelled="Other numbers."`;

function submit(text, environment = {}) {
  const [{ text: tool }, ...words] = splitWords(text);
  const [{ flags }] = splitComponents(tool, words, []);
  const siteDefaults = readSiteDefaults({ 'site-defaults.conf': FILE }, new Findings());
  const said = [];
  const sources = { tool, flags, siteDefaults, group: null, span: { start: 0, end: 0 } };
  const options = readOptions(sources, { environment, readFile: () => undefined }, said);
  return [Object.entries(options).map(([name, { text }]) => `${name}=${text}`), said.map(({ message }) => message)];
}

it('gives a job the site’s default, and says so', () => {
  expect(submit('sbatch')).toEqual([['threads-per-core=1'], [expect.stringContaining('gives --threads-per-core=1')]]);
});

it('gives way to the job’s own option, to a rival and to a variable', () => {
  expect(submit('salloc --threads-per-core=2')).toEqual([['threads-per-core=2'], []]);
  expect(submit('salloc --hint=multithread')).toEqual([['hint=multithread'], []]);
  expect(submit('sbatch', { SBATCH_THREADS_PER_CORE: '2' })).toEqual([['threads-per-core=2'], []]);
});

it('applies a line only with its option', () => {
  expect(submit('sbatch -q shared --mem=2G')[0]).toEqual([
    'qos=shared',
    'mem=2G',
    'threads-per-core=1',
    'partition=shared',
  ]);
});

it('gives a step only notices', () => {
  expect(submit('srun --gpu-bind=map_gpu:0', { SLURM_JOB_ID: '1' })).toEqual([
    ['jobid=1', 'tres-bind=map_gpu:0'],
    ['Other numbers.'],
  ]);
});

it.each([
  ['Options=--threads-per-cor3=1', 'Did you mean'],
  ['Options=--mem=lots', 'a size'],
  ['Options=-p shared', 'quotes'],
  ['Option=--exclusive', 'It takes Options'],
])('passes over %s, and says why', (line, words) => {
  const findings = new Findings();
  expect(readSiteDefaults({ 'site-defaults.conf': line }, findings)).toEqual([]);
  expect(findings.list()).toMatchObject([{ severity: 'warning', line: 1, message: expect.stringContaining(words) }]);
});
