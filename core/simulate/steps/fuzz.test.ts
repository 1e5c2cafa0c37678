import fc from 'fast-check';
import { expect, it } from 'vitest';
import { loadCluster } from '../../site/load/load-cluster';
import { complete, togglesFor } from '../../syntax/command/assist';
import { OPTIONS } from '../../syntax/command/option-table';
import { fuzzSettings, LOST_VALUE } from '../../syntax/testing/fuzz';
import { playPlan } from '../playback';

const cluster = {
  hardware: [],
  files: {
    'slurm.conf': `SelectTypeParameters=CR_Core_Memory\nTaskPlugin=task/affinity,task/cgroup\nGresTypes=gpu\nDefMemPerCPU=10
NodeName=n[1-2] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000 Gres=gpu:2 Features=a
PartitionName=all Nodes=ALL Default=YES`,
    'gres.conf': 'Name=gpu File=/dev/g[0-1]',
  },
};
const loaded = loadCluster(cluster);
const settings = fuzzSettings(2605, 250);

const VALUES = [
  '0',
  '1',
  '1',
  '2',
  '2',
  '3',
  '-1',
  '1-2',
  '99999999999',
  '1e9',
  '1G',
  '',
  'n1',
  'n[1-2]',
  'n[',
  'a',
  'all',
  'gpu:1',
  'gpu:0',
  'cpu=2',
  'plane=2',
  'arbitrary',
  'map_cpu:0*2',
  'mask_cpu:0x',
  'map_gpu:9',
  'mask_mem:0',
  '__proto__',
  '*',
];
const flags = fc.constantFrom(...OPTIONS.filter(({ target }) => target)).chain(({ name, argument, target }) =>
  argument === 'none'
    ? fc.constant(`--${name}`)
    : fc
        .constantFrom(...VALUES, ...(target.reader.choices ?? []))
        .chain((value) => fc.constantFrom(value, ...(target.reader.choices ?? ['1', '2'])))
        .map((value) => `--${name}=${value}`),
);
const some = (words, maxLength) => fc.array(words, { maxLength }).map((list) => list.join(' '));
const commandLines = fc
  .tuple(
    fc.constantFrom('srun', 'srun', 'salloc', 'sbatch'),
    some(fc.oneof({ weight: 12, arbitrary: flags }, fc.constant(':')), 4),
  )
  .map((parts) => parts.join(' '));

const SHELL =
  `srun|srun -n$x|wait|wait $!|sleep 1|sleep $x|&|;|;|\n|\n|(|)|{|}|"|'|\\|$(|\`|$((|))|\${x|\${x[@]:1}|\${x//a/$x}|x=|x=(a b)|$x|"$@"|((x++))|for x in {1..3}; do|while [ $x ]; do|done|if|[[|]]|then|fi|case $x in|esac|f()|f|eval|let|shift|local x|export|break 2|exit|<<E|#SBATCH|-N2|mapfile|constructor|$(seq 3)|scontrol update|scancel 1|squeue -o %`.split(
    '|',
  );
const scripts = some(
  fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...SHELL) }, fc.string({ unit: 'binary', maxLength: 4 })),
  14,
);

function play(commands) {
  const { text, script = text } = commands.at(-1);
  const { world } = playPlan({ title: '', slurm: '26.05', cluster, commands }, loaded);
  const { diagnostics, scriptDiagnostics, gaps } = world.report('x');
  for (const fault of [...diagnostics, ...scriptDiagnostics, ...gaps]) {
    const { span, message } = fault;
    const source = diagnostics.includes(fault) ? text : script;
    expect(message).not.toMatch(LOST_VALUE);
    expect(span.start >= 0 && span.start <= span.end && span.end <= source.length).toBe(true);
  }
}

it('answers any command line, at the prompt or in a job, and places each fault in its text', () => {
  const job = { kind: 'run', id: 'job', text: 'salloc -N2 -n4 --gres=gpu:2' };
  const property = fc.property(fc.oneof(commandLines, commandLines, commandLines, scripts), (text) => {
    play([{ kind: 'run', id: 'x', text }]);
    play([job, { kind: 'run', id: 'x', text, in: 'job' }]);
    expect(complete(text, loaded.cluster).from).toBeLessThanOrEqual(text.length);
    togglesFor(text, true);
  });
  fc.assert(property, settings);
});

it('answers any batch script, and places each fault in its text', () => {
  const property = fc.property(scripts, (script) => play([{ kind: 'run', id: 'x', text: 'sbatch -n2', script }]));
  fc.assert(property, settings);
});

it.each([
  ['doubles a value', 'x=a; for i in {1..99}; do x=$x$x; done'],
  ['doubles a value by appending', 'x=a; for i in {1..99}; do x+=$x; done'],
  ['doubles an array', 'x=(a); for i in {1..99}; do x=("${x[@]}" "${x[@]}"); done'],
  ['calls itself', 'f() { f & f; }; f'],
  ['expands braces without end', `srun ${'{1..999}'.repeat(4)}`],
  ['lists a long sequence on every turn', 'while :; do x=$(seq 99999 | wc -l); done'],
  ['counts a long array on every turn', 'x=({1..99999}); while :; do n=${#x[@]}; done'],
  ['runs a long line on every turn', 'x=$(seq 99999); for i in {1..9999}; do srun "$x"; done'],
  ['matches a long value against many stars', `x=$(seq 99999); [[ $x == ${'*?'.repeat(40_000)} ]]`],
  ['nests substitutions along one vast line', `x=${'$('.repeat(1_000_000)}`],
  ['has components without end', '#SBATCH hetjob\n'.repeat(1000)],
  ['has options without end', '#SBATCH --array=0-199999\n'.repeat(50_000)],
  ['loops for ever', 'while :; do :; done'],
])('refuses a script that %s', (_, script) => {
  const { world } = playPlan(
    { title: '', slurm: '26.05', cluster, commands: [{ kind: 'run', id: 'x', text: 'sbatch', script }] },
    loaded,
  );
  expect(world.report('x').scriptDiagnostics.filter(({ code }) => code !== 'script-no-interpreter')).toMatchObject([
    { severity: 'error', message: expect.stringContaining('limit') },
  ]);
});
