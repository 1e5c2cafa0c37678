import { describe, expect, it } from 'vitest';
import { loadCluster } from '../../site/load/load-cluster';
import { playPlan } from '../playback';

const cluster = {
  hardware: [],
  files: {
    'slurm.conf': `SelectTypeParameters=CR_Core_Memory
TaskPlugin=task/affinity
NodeName=n[1-2] Sockets=2 CoresPerSocket=2 RealMemory=8000
PartitionName=all Nodes=ALL Default=YES`,
  },
};

function play(script, more = {}) {
  const commands = [{ kind: 'run', id: 'a', text: 'sbatch job.sh', script, ...more }];
  const { world } = playPlan({ title: '', slurm: '26.05', cluster, commands }, loadCluster(cluster));
  const records = [...world.records.values()];
  const endOf = ({ key }) => world.events[world.history.get(key).at(-1).event].time;
  const spans = (kind) =>
    records.filter((record) => record.kind === kind).map((record) => [record.clock.started, endOf(record)]);
  const steps = records.filter(({ kind }) => kind === 'step');
  const { gaps, scriptDiagnostics } = world.report('a');
  return { steps, times: spans('step').join(' '), jobs: spans('job').join(' '), gaps, scriptDiagnostics };
}

const HEAD = '#!/bin/bash\n#SBATCH -N1 -n4\n#SBATCH --mem=4000 # in all\n';
const loop = (flags) => `${HEAD}for i in {1..4}; do\n  srun -n1 --exact ${flags} \\\n    sleep 10 &\ndone\nwait\n`;

describe('a batch script over time', () => {
  it('runs steps one after another when each inherits all the memory', () => {
    expect(play(loop(''))).toMatchObject({ times: '0,10 10,20 20,30 30,40', jobs: '0,40' });
  });

  it('runs them together when each names its share', () => {
    expect(play(loop('--mem=1000'))).toMatchObject({ times: '0,10 0,10 0,10 0,10', jobs: '0,10' });
  });

  it('takes its arguments from the command line, and asks for them where there are none', () => {
    const script = `${HEAD}for seconds in "$@"; do srun sleep $seconds; done\nsrun -n$# sleep $2\n`;
    const given = play(script, { text: 'sbatch job.sh 5 20' });
    expect(given).toMatchObject({ times: '0,5 5,25 25,45', gaps: [] });
    expect(given.steps.at(-1).origin.text).toBe('srun -n2 sleep 20');
    expect(play(`${HEAD}srun -n$1 true\n`).gaps).toMatchObject([{ expression: '$1' }]);
  });

  it.each([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['CR', (text) => text.replaceAll('\n', '\r')],
    ['a byte order mark', (text) => `\uFEFF${text}`],
    ['tabs', (text) => text.replaceAll(' ', '\t')],
    ['no-break spaces', (text) => text.replaceAll(' ', '\u00A0')],
    ['no last newline', (text) => text.trimEnd()],
  ])('reads the same with %s', (_, save) => {
    const { times, scriptDiagnostics } = play(save(loop('')));
    expect(times).toBe('0,10 10,20 20,30 30,40');
    expect(scriptDiagnostics.filter(({ code }) => !code.startsWith('script-'))).toEqual([]);
  });

  it.each([
    ['#!/bin/bash\r\nsrun sleep 10\r\n', ['script-dos-line-breaks']],
    ['\uFEFF#!/bin/bash\nsrun sleep 10\n', ['script-byte-order-mark']],
    ['#SBATCH -n1\nsrun sleep 10\n', ['script-no-interpreter']],
    ['\n#!/bin/bash\nsrun sleep 10\n', ['script-no-interpreter']],
    ['me@login:~$ cat job.sh\n#!/bin/bash\nsrun sleep 10\n', []],
  ])('plays %j, and says what sbatch refuses in it', (script, codes) => {
    expect(play(script)).toMatchObject({ times: '0,10', scriptDiagnostics: codes.map((code) => ({ code })) });
  });

  it('kills the steps that it does not wait for', () => {
    const { times, steps } = play(`${HEAD}srun -n1 sleep 100 &\nsleep 5`);
    expect([times, steps[0].ending]).toEqual(['0,5', 'script-ended']);
  });

  it('waits for the child that is named, or for any', () => {
    const start = `${HEAD}srun --overlap sleep 100 &\nsrun --overlap sleep 30 & work=$!\nsrun --overlap sleep 10 &\n`;
    expect(play(`${start}wait $work`).jobs).toBe('0,30');
    expect(play(`${start}wait -n`).jobs).toBe('0,10');
    expect(play(`${start}sleep 40; wait $work $!`).jobs).toBe('0,40');
  });

  it('is killed at its time limit', () => {
    expect(play(`${HEAD}#SBATCH -t 1\nsrun sleep 1h`).jobs).toBe('0,60');
  });

  it('goes on after a step that is refused', () => {
    const { steps, jobs } = play(`${HEAD}srun -n99 a\nsrun sleep 5`);
    expect([steps[0].state, jobs]).toEqual(['rejected', '0,5']);
  });

  it('takes durations by line and by turn', () => {
    const script = `${HEAD}for i in 1 2 3; do srun ./work; done`;
    expect(play(script, { durations: { 4: 5, '4#1': 20 } }).times).toBe('0,5 5,25 25,30');
  });

  it('gives each task of an array its own index', () => {
    const { times } = play(`${HEAD}#SBATCH --array=1-3\nsrun sleep $((SLURM_ARRAY_TASK_ID * 10))`);
    expect(times).toBe('0,10 0,20 10,40');
  });

  it('knows its nodes', () => {
    const { steps } = play('#SBATCH -N2\nhosts=($(scontrol show hostnames))\nsrun -N1 -w ${hosts[1]} a');
    expect(steps[0].placement.nodes[0].node.name).toBe('n2');
  });
});

describe('a pool of workers', () => {
  const step = 'srun -n1 --exact --mem=1000 sleep';

  it.each([
    `printf '%s\\n' 30 10 10 5 | xargs -P2 -I{} ${step} {}`,
    `for t in 30 10 10 5; do sem -j2 ${step} $t; done; sem --wait`,
    `launch="${step}"; parallel -j 2 "$launch {1}" ::: 30 10 10 5`,
    `for t in 30 10 10 5; do while [ $(jobs -r | wc -l) -ge 2 ]; do sleep 1; done; ${step} $t & done; wait`,
  ])('starts the next as soon as one ends: %s', (line) => {
    expect(play(HEAD + line)).toMatchObject({ times: '0,30 0,10 10,20 20,25', jobs: '0,30', gaps: [] });
  });

  it('has its steps wait for each other when each inherits all the memory', () => {
    expect(play(`${HEAD}seq 4 | xargs -P4 -I{} srun -n1 --exact sleep 10`).times).toBe('0,10 10,20 20,30 30,40');
  });
});

describe('background steps', () => {
  const start = `${HEAD}srun --overlap sleep 3 &\nsrun --overlap sleep 40 &\n`;

  it('are waited for through jobs -p', () => {
    expect(play(`${start}for p in $(jobs -p); do wait $p; done`)).toMatchObject({ jobs: '0,40', gaps: [] });
  });

  it('are not waited for where a subshell started them, nor by a subshell', () => {
    const piped = play(`${HEAD}sleep 1; seq 2 | while read n; do srun --overlap sleep 9 & done; wait`);
    expect(piped).toMatchObject({ jobs: '0,1', gaps: [{ message: expect.stringContaining('subshell') }] });
    expect(play(`${start}(srun --overlap sleep 5 & wait)`).jobs).toBe('0,5');
  });

  it('end when they are killed', () => {
    expect(play(`${start}sleep 10; kill $!; wait`)).toMatchObject({ times: '0,3 0,10', jobs: '0,10' });
  });
});

describe('what only running a script could tell', () => {
  it.each([
    ['for f in *.dat; do srun a $f; done', 3, '*.dat', 'x y', 2],
    ['for f in $(ls in); do srun a $f; done', 3, '$(ls in)', '4', 4],
    ['srun a; if [ -f more ]; then srun b; fi', 2, '[ -f more ]', 'false', 1],
    ['while read line; do srun a $line & done < list; wait', 3, 'read line', '2', 2],
    ['while read -r x; do srun a $x & done < list; wait', 3, 'read -r x', 'a b c d', 4],
    ['while true; do srun a; done', 3, 'true', '5', 5],
  ])('is assumed in %s, and can be given', (line, assumed, expression, value, steps) => {
    const unknown = play(HEAD + line);
    expect([unknown.steps.length, unknown.gaps]).toMatchObject([assumed, [{ line: 4, expression }]]);
    const given = play(HEAD + line, { given: { [expression]: value } });
    expect([given.steps.length, given.gaps]).toEqual([steps, []]);
  });

  it.each([
    ['srun -n $RANKS a', '$RANKS', '2'],
    ['srun $FLAGS ./a', '$FLAGS', '-n2'],
    ['n=1; if grep -q x y; then n=2; fi; srun -n $n a', 'grep -q x y', 'true'],
  ])('is marked in %s, and can be given', (line, expression, value) => {
    expect(play(HEAD + line).gaps).toMatchObject([{ line: 4, expression }]);
    const { steps, gaps } = play(HEAD + line, { given: { [expression]: value } });
    expect([steps.map(({ request }) => request.tasks), gaps]).toEqual([[2], []]);
  });

  it('does not include the node that it runs on', () => {
    const { steps, gaps } = play('#SBATCH -N2\nme=$(hostname)\nsrun -N1 -n1 -w $me a\nsrun -N1 -n1 -x $me a');
    expect([steps.map(({ placement }) => placement.nodes[0].node.name), gaps]).toEqual([['n1', 'n2'], []]);
  });

  it('does not include a machine file written by srun hostname', () => {
    const { steps } = play('#SBATCH -N2 --ntasks-per-node=2\nsrun hostname | sort > hosts\nsrun echo $(cat hosts)');
    expect(steps[1].origin.text).toBe('srun echo n1 n1 n2 n2');
  });

  it('does not include what has no bearing on placement', () => {
    const script = `${HEAD}module load gcc\ncd $HOME || exit\n[ -d out ] || mkdir out\nsrun -o $HOME/log ./a $RANDOM`;
    expect(play(script)).toMatchObject({ times: '0,60', gaps: [] });
  });
});

describe('a faulty script', () => {
  it('is not submitted if it is empty', () => {
    expect(play(' \n').jobs).toBe('');
  });

  it.each([
    ['srun --ntask-per-node=2 a', 'Did you mean --ntasks-per-node'],
    ['for i in 1 2; do srun a', 'could not read'],
    ['for i in {1..999999}; do srun a; done', 'limit'],
    ['cd work\n#SBATCH -N2', 'ignores this line'],
  ])('has its fault named: %s', (line, words) => {
    expect(
      play(HEAD + line)
        .scriptDiagnostics.map(({ message }) => message)
        .join(),
    ).toContain(words);
  });
});
