import { describe, expect, it } from 'vitest';
import { CURRENT_RELEASE, type Release } from '../../releases/release';
import { rulesOf } from '../../releases/rules';
import { readDirectives } from '../shell/directives';
import { readTypedLine } from '../shell/typed-line';
import { splitWords } from '../shell/words';
import { togglesFor } from './assist';
import { changeFlags, findCommand } from './edit-flags';
import { INPUT_VARIABLES } from './input-variables';
import { OPTIONS_OF } from './option-table';
import { readOptions, splitComponents } from './submission';

function read(text, { environment = {}, script = '', files = {}, release = CURRENT_RELEASE as Release } = {}) {
  const rules = rulesOf(release);
  const [{ text: tool }, ...words] = splitWords(text);
  const problems = [];
  const [{ flags, program }] = splitComponents(tool, words, problems, rules);
  const sources = {
    tool,
    flags,
    directives: readDirectives(script, rules).components[0],
    slurm: { release, rules },
    group: null,
    span: { start: 0, end: 0 },
  };
  const options = readOptions(sources, { environment, readFile: (name) => files[name] }, problems);
  return {
    values: Object.fromEntries(Object.entries(options).map(([name, { value }]) => [name, value])),
    program: program.map((word) => word.text),
    problems: problems.map(({ severity, span, message }) => [severity, text.slice(span.start, span.end), message]),
  };
}

describe('options', () => {
  it.each(['-n4 -O', '-n 4 -O', '-On4', '--ntasks=4 --overcommit', '--ntasks 4 --overc', '-n1 -O -n4'])(
    'reads %s',
    (flags) => {
      expect(read(`srun ${flags}`)).toEqual({ values: { ntasks: 4, overcommit: true }, program: [], problems: [] });
    },
  );

  it('leaves what follows the program to the program', () => {
    expect(read('srun -n2 ./a -n9')).toMatchObject({ values: { ntasks: 2 }, program: ['./a', '-n9'] });
  });

  it('prefers a flag to a variable, and a variable to a directive', () => {
    const sources = { environment: { SBATCH_PARTITION: 'b', SBATCH_JOB_NAME: 'b' }, script: '#SBATCH -p c -J c -C c' };
    expect(read('sbatch -p a', sources).values).toEqual({ partition: ['a'], 'job-name': 'b', constraint: 'c' });
  });

  it('reads a host file as Windows saves it', () => {
    const files = { hosts: '\uFEFFn2*2\r\n# spare\r\nn1\r\n' };
    expect(read('srun -F hosts', { files }).values.nodelist).toEqual(['n2', 'n2', 'n1']);
  });

  it.each([
    ['--ntask-per-node=2', 'error', 'Did you mean --ntasks-per-node?'],
    ['--container-imgae=a', 'error', 'Did you mean --container-image?'],
    ['--gpsu=1', 'error', 'Did you mean --gpus?'],
    ['--walltime=5', 'error', 'Did you mean --time?'],
    ['--array=1-2', 'error', 'an option of sbatch'],
    ['--nproc_per_node=4', 'error', 'has no option'],
    ['--mpibind=on', 'not-modelled', 'mpibind'],
    ['--gpu=1', 'error', 'could be'],
    ['-n four', 'error', 'a whole number'],
    ['--mem=2X', 'error', 'a size'],
    ['--exact=yes', 'error', 'takes no value'],
    ['--cpus-per-task', 'error', 'needs a value'],
    ['–n', 'error', 'typographic dash'],
    ['--nodelist=n[1-99999999]', 'error', 'a host list'],
    ['--switches=1@soon', 'warning', 'max_switch_wait'],
    ['--accel-bind=g', 'warning', 'garbles'],
  ])('underlines %s', (flag, severity, words) => {
    expect(read(`srun --gpu-bind=closest ${flag}`).problems).toEqual([
      [severity, flag, expect.stringContaining(words)],
    ]);
  });

  it.each([
    ['--container-image=a.sqsh --container-mounts /a:/b --no-container-mount-home', 'pyxis'],
    ['--container-anything=1', 'pyxis'],
    ['--uenv tools/1.0 --view=default', 'uenv'],
    ['--environment torch', 'Container Engine'],
    ['--image=docker:a --module gpu', 'Shifter'],
    ['--gpufreq=1200 --disable-dcgm', 'JSC'],
  ])('takes %s with one note', (flags, plugin) => {
    const { values, program, problems } = read(`srun ${flags} -n4 ./a`);
    expect([values, program]).toEqual([{ ntasks: 4 }, ['./a']]);
    expect(problems).toEqual([['info', expect.any(String), expect.stringContaining(plugin)]]);
  });

  it.each(['--scratch=big -n4', '--scratch -n4', '--scratch big -n4', '-n4 --scratch', '-n4 --scratch 20'])(
    'refuses the unknown option in %s, and reads on',
    (flags) => {
      expect(read(`srun ${flags} ./a`)).toEqual({
        values: { ntasks: 4 },
        program: ['./a'],
        problems: [['error', expect.any(String), expect.stringContaining('no option "--scratch"')]],
      });
    },
  );

  it.each([
    ['sbatch --workdir /tmp', {}, 'Write --chdir'],
    ['sbatch --share', { oversubscribe: true }, 'Write --oversubscribe'],
    ['sbatch --mincores=4', { 'cores-per-socket': 4 }, 'Write --cores-per-socket'],
    ['sbatch --mail-type=me@example.org', {}, 'refuses this --mail-type'],
    ['srun --cpu_bind=rank', { 'cpu-bind': expect.anything() }, 'It is ignored'],
  ])('says what Slurm makes of %s, and reads what was meant', (text, values, words) => {
    expect(read(text)).toEqual({
      values,
      program: [],
      problems: [['warning', expect.any(String), expect.stringContaining(words)]],
    });
  });

  it('keeps the abbreviations of Slurm’s own options beside a plugin’s', () => {
    expect(read('srun --im --gpus-per-n=1').problems).toEqual([]);
  });

  it('takes an empty value as sbatch does', () => {
    expect(read('sbatch -p a --partition= --gres= --exclude= --mail-user= --array=[1-2] --time=1-')).toMatchObject({
      values: { array: { indexes: [1, 2] }, time: 1440 },
      problems: [],
    });
    expect(read('sbatch -p a --partition=').values).toEqual({});
  });

  it.each(['salloc', 'sbatch', 'srun'])('of %s have one meaning each, and cover its variables', (tool) => {
    const names = OPTIONS_OF[tool].map(({ name }) => name);
    const letters = OPTIONS_OF[tool].flatMap(({ short }) => short ?? []);
    expect([new Set(names).size, new Set(letters).size]).toEqual([names.length, letters.length]);
    expect(INPUT_VARIABLES[tool].filter(({ option }) => !names.includes(option))).toEqual([]);
  });
});

describe('options in a release', () => {
  it.each([
    [
      '23.11',
      'salloc --segment=2',
      'error',
      'salloc 23.11 does not take --segment: Slurm 24.05 is the first that does.',
    ],
    ['23.11', 'salloc --seg 2', 'error', '--segment: Slurm 24.05 is the first'],
    ['25.11', 'srun --exclusive=allocation', 'error', 'srun 25.11 does not take --exclusive=allocation: Slurm 26.05'],
    ['25.11', 'sbatch --spread', 'error', 'could be --spread-job, --spread-segments'],
    ['26.05', 'srun --par=a', 'error', 'could be --partition, --parsable'],
    ['24.05', 'sbatch --power=level', 'warning', 'sbatch 24.05 does not take --power: Slurm 23.11 is the last'],
    ['26.05', 'sbatch --get-user-env=L', 'warning', 'a value for --get-user-env: Slurm 24.11 is the last'],
    ['23.11', 'sbatch --tres-per-task=cpu=4', 'warning', 'write cpu:'],
    ['23.11', 'salloc --segmnet=2', 'error', /no option "--segmnet"\.$/],
  ] as const)('%s objects to %s', (release, text, severity, words) => {
    expect(read(text, { release }).problems).toEqual([[severity, expect.any(String), expect.stringMatching(words)]]);
  });

  it.each([
    ['25.05', 'sbatch --spread --cons=a', { 'spread-job': true, constraint: 'a' }],
    ['25.11', 'srun --par a', { partition: ['a'] }],
    ['23.11', 'srun --resv-ports --power=level', { 'resv-ports': 'auto' }],
    ['24.11', 'sbatch --get-user-env=L --parsable', {}],
  ] as const)('%s takes %s', (release, text, values) => {
    expect(read(text, { release })).toEqual({ values, program: [], problems: [] });
  });

  it('passes over the variables of options that it lacks', () => {
    const environment = { SBATCH_SEGMENT_SIZE: '2', SBATCH_SPREAD_SEGMENTS: '1', SBATCH_REQUEUE: '1' };
    expect(read('sbatch', { environment, release: '24.11' })).toEqual({
      values: { requeue: true },
      program: [],
      problems: [],
    });
    expect(read('sbatch', { environment, release: '25.05' }).values).toEqual({ requeue: true, segment: 2 });
  });

  it('refuses a value that it lacks in a variable too', () => {
    const { problems } = read('sbatch', { environment: { SBATCH_EXCLUSIVE: 'topo' }, release: '23.11' });
    expect(problems).toEqual([['error', '', expect.stringContaining('--exclusive=topo')]]);
  });
});

describe('a typed line', () => {
  it.each(['$ srun -n2', '[me@login1 ~]$ srun -n2', 'me@login:~/work$ srun -n2 # why', '/usr/bin/srun \\\r\n -n2'])(
    'reads %j',
    (text) => {
      const { actions } = readTypedLine(text, { environment: {}, locals: {} }, {});
      expect(actions[0].words.map((word) => word.text)).toEqual(['srun', '-n2']);
    },
  );

  it('has its flags changed in place', () => {
    const text = 'time srun -n $((2 * N)) -Ol --whole ./a --whole';
    const changed = changeFlags(text, findCommand(text), { whole: null, overcommit: null, exact: true });
    expect(changed).toBe('time srun -n $((2 * N)) --label --exact ./a --whole');
  });

  it('loses --whole when --exact is switched on', () => {
    expect(togglesFor('srun --whole -n2', true).find(({ name }) => name === 'exact').text).toBe('srun -n2 --exact');
  });
});
