import { describe, expect, it } from 'vitest';
import { reportPlan } from '../../service/report/report';

const files = {
  'slurm.conf': `SelectTypeParameters=CR_Core_Memory
TaskPlugin=task/cgroup,task/affinity
DefMemPerCPU=1000
GresTypes=gpu
NodeName=n[1-2] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=32000 Gres=gpu:a100:4
PartitionName=main Nodes=ALL Default=YES`,
  'gres.conf': 'Name=gpu Type=a100 File=/dev/nvidia[0-1] Cores=0-3\nName=gpu Type=a100 File=/dev/nvidia[2-3] Cores=4-7',
  'cgroup.conf': 'ConstrainCores=yes\nConstrainDevices=yes',
};

function play(options, body, more = {}) {
  const script = `#!/bin/bash\n#SBATCH ${options}\n${body}\n`;
  const commands = [{ kind: 'run', id: 'a', text: 'sbatch job.sh', script, ...more }];
  const report = reportPlan({
    plan: { title: '', slurm: '26.05', cluster: { files, hardware: [] }, commands },
    fixes: false,
  });
  const [job, ...steps] = report.work;
  return { job, steps, problems: report.problems, summary: report.summary };
}

const seen = ({ tasks }) => tasks.map(({ visibleDevices }) => visibleDevices);
const GPUS = '-N1 --ntasks-per-node=4 -c4 --gres=gpu:4';

describe('a wrapper', () => {
  it('decides what a rank sees, beside what Slurm gave', () => {
    const [step] = play(GPUS, `srun bash -c 'export CUDA_VISIBLE_DEVICES=$((3 - SLURM_LOCALID)); ./app'`).steps;
    expect(seen(step)).toEqual(['3', '2', '1', '0']);
    expect(step.tasks[0]).toMatchObject({ gpus: [3], changedBy: ['bash -c'], fromSlurm: { gpus: [0, 1, 2, 3] } });
  });

  it('counts also where it runs only a tool that prints', () => {
    const body = `srun bash -c 'CUDA_VISIBLE_DEVICES=$SLURM_LOCALID printenv CUDA_VISIBLE_DEVICES'`;
    expect(seen(play(GPUS, body).steps[0])).toEqual(['0', '1', '2', '3']);
  });

  it('counts within the GPUs that a device cgroup leaves it', () => {
    const body = `srun --gpus-per-task=1 bash -c 'CUDA_VISIBLE_DEVICES=$SLURM_LOCALID ./app'`;
    const { tasks } = play('-N1 -n4 -c4 --gpus=4', body).steps[0];
    expect(tasks.map(({ gpus }) => gpus.length)).toEqual([1, 0, 0, 0]);
  });

  it('leaves unknown what only running it could tell', () => {
    const [{ tasks }] = play(GPUS, `srun bash -c 'CUDA_VISIBLE_DEVICES=$(./choose) ./app'`).steps;
    expect(tasks[0].unknown).toEqual({ gpus: '$(./choose)' });
  });

  it('is followed on every node of a large step, each by its own rank', () => {
    const body = `srun bash -c 'CUDA_VISIBLE_DEVICES=$((SLURM_PROCID / 2)) ./app'`;
    const [step] = play('-N2 --ntasks-per-node=4 --gres=gpu:4', body).steps;
    expect(seen(step).join('')).toBe('00112233');
  });

  it('is not needed for Slurm to override the script’s own variable', () => {
    expect(seen(play(GPUS, 'export CUDA_VISIBLE_DEVICES=3\nsrun -n1 ./app').steps[0])).toEqual(['0,1,2,3']);
  });
});

describe('a step inside a step', () => {
  it('fails on the binding that it inherits', () => {
    const { steps } = play('-N2 --exclusive', `srun -N1 -n1 -c2 --cpu-bind=cores bash -c 'srun -N2 -n4 -c2 ./app'`);
    expect(steps[1]).toMatchObject({ id: '1.1', state: 'failed' });
    expect(steps[1].account.slurmSays).toMatch(/^CPU binding outside of job step allocation/);
  });

  it('waits for the step that runs it, until its timeout or the time limit', () => {
    const inner = (lead) => `srun -n1 bash -c '${lead} srun -n2 ./app'`;
    expect(play('-N1 -n4', inner('timeout 3'))).toMatchObject({ job: { ended: 3 }, steps: [{}, { started: null }] });
    expect(play('-N1 -n4 -t5', inner('')).job).toMatchObject({ ended: 300, ending: expect.stringMatching(/limit/) });
  });

  it('is not followed without end', () => {
    const self = { files: { again: '#!/bin/bash\nsrun --overlap -n1 ./again\n' } };
    const { steps, problems } = play('-N1 -n1 --mem=1000', 'srun ./again', self);
    expect(steps.length).toBeLessThan(10);
    expect(problems).toMatchObject([{ message: expect.stringMatching(/not shown/) }]);
  });
});

describe('--multi-prog', () => {
  const run = (options, flags, text) =>
    play(options, `srun ${flags} --multi-prog mp`, { files: { mp: text } }).steps[0];

  it('counts the tasks where nothing else does, and gives each its line', () => {
    const { tasks } = run('-N1 --exclusive', '', '# ranks\r\n0-1,3 ./a%o\r\n* ./b%t\r\n');
    expect(tasks.map(({ program }) => program)).toEqual(['./a0', './a1', './b2', './a2']);
  });

  it.each([
    ['-n3', '0-1 a', 'Configuration file mp invalid, no record for task id 2'],
    ['-n1', '0-1 a', 'Invalid task id, 1 >= ntasks'],
    ['-n2', '0-1 a\n1 b', 'Duplicate record for task 1'],
  ])('with %s refuses %j', (flags, text, error) => {
    expect(run('-N1 -n4', flags, text).account.slurmSays).toContain(error);
  });
});

describe('an assumed duration', () => {
  it.each([
    ['-n4 -t30', './app'],
    ['-n1 -t1', 'srun hostname'],
    ['-n1 -t1', 'srun ./app\nsleep 50'],
    ['-n1 -t2', 'for i in $(seq 500); do srun ./app; done'],
    ['-n1 -t2', 'for i in $(seq 30); do srun ./app & done\nwait'],
    ['-n1 -t1', 'echo done'],
    ['-n1 -t1', ''],
  ])('never reaches the limit of %s in %j', (options, body) => {
    const { job, steps } = play(options, body);
    expect([job, ...steps].filter(({ state, ending }) => state !== 'ended' || ending !== null)).toEqual([]);
  });

  it('does not hide a sleep that is longer than the limit', () => {
    expect(play('-n1 -t5', 'srun ./app\nsleep 400').job).toMatchObject({
      ended: 300,
      ending: expect.stringMatching(/limit/),
    });
  });

  it('asks for wait only where the script plainly ends first', () => {
    expect(play('-n2', 'srun -n1 ./a &').steps[0].ending).toMatch(/Add wait/);
    expect(play('-n2', 'srun -n1 sleep 600 &\npython driver.py').steps[0].ending).not.toMatch(/wait/);
  });

  it('gives way to the duration that was set for the job', () => {
    expect(play('-n1', './app', { duration: 500 })).toMatchObject({ job: { ended: 500 }, steps: [{ ending: null }] });
  });
});

it('shows the batch step of a script with no srun, and each program’s own GPU', () => {
  const { steps } = play('-N1 -n4 --gres=gpu:2', 'for i in 0 1; do CUDA_VISIBLE_DEVICES=$i ./app & done\nwait');
  expect(steps.map(({ id, started, tasks: [task] }) => [id, started, task.gpus.length, task.visibleDevices])).toEqual([
    ['1.batch', 0, 1, '0'],
    ['1.batch', 0, 1, '1'],
  ]);
});

it('keeps a step’s known flags where one has an unknown value', () => {
  const { steps, problems } = play(GPUS, 'srun -n2 -c $(./cores) ./app');
  expect(steps).toMatchObject([{ taskCount: 2 }]);
  expect(problems).toMatchObject([{ line: 3, message: expect.stringContaining('without --cpus-per-task') }]);
});

describe('the first sentence', () => {
  const summaryOf = (options, body, more) => play(options, body, more).summary;

  it.each([
    ['srun python download.py\nsrun ./train', /^train \(line 4\) runs as 2 tasks/],
    ['$PROFILE python train.py', /^python \(line 3\) runs once/],
    [
      'mpirun --rankfile ranks ./a',
      /^mpirun \(line 3\) is started on n1, and the processes that it starts are unknown/,
    ],
    ['module load R\nwhich R', /^The script starts no program of note\. Its batch step runs on n1, with 2 CPUs\.$/],
  ])('names the work of %j', (body, summary) => expect(summaryOf('-N1 -n2', body)).toMatch(summary));

  it('names each program of --multi-prog', () => {
    const files = { mp: '0 ./ocean\n1 ./ice\n' };
    expect(summaryOf('-N1 -n2', 'srun --multi-prog mp', { files })).toMatch(/^ocean and ice \(line 3\) run as 2 tasks/);
  });
});

it.each([
  ['if [ "$1" != "" ]; then sbatch next.sh; else echo usage; fi', '$1 is known only'],
  ['export ASE_VASP_COMMAND="srun vasp"\npython relax.py', 'starts through ASE_VASP_COMMAND is not shown'],
  ['N=<gpus>\nsrun torchrun --nproc_per_node $N train.py', '$N is known only'],
])('says what is not shown of %j', (body, message) => {
  expect(play(GPUS, body).problems).toMatchObject([{ message: expect.stringContaining(message) }]);
});

// Slurm 26.05 refuses both of these steps.
it.each([
  ['-N1 -n1', 'srun ./a &\nsleep 1\nsrun --overlap ./b\nwait', /needs 1000 MiB of memory, and none .* Step 1.0/],
  ['-N2', 'srun -N1 -n1 -w "$(scontrol show hostnames)" ./a', /--nodelist names 2 nodes \(n\[1-2\]\)/],
])('gives the cause of a refusal under %s in %j', (options, body, cause) => {
  expect(play(`${options} -c2`, body).steps.at(-1).account.summary).toMatch(cause);
});

describe('a wrapper in a here-document', () => {
  const lines = [
    'cat > pick <<EOF',
    '#!/bin/bash',
    'CUDA_VISIBLE_DEVICES=\\$SLURM_LOCALID \\$*',
    'EOF',
    'srun \\',
    './pick ./app',
    '',
  ];

  it.each([
    ['\r\n', /DOS line breaks/],
    ['  \n', /A blank follows EOF, so bash does not end the here-document/],
  ])('reads the same with %j at the end of each line, and bash’s objection is told', (end, warning) => {
    const { steps, problems } = play(GPUS, lines.join(end));
    expect([seen(steps[0]), steps[0].line]).toEqual([['0', '1', '2', '3'], 7]);
    expect(problems).toMatchObject([{ message: expect.stringMatching(warning) }]);
  });
});

it('plays the later tasks of an array with very many steps without them, for as long', () => {
  const { job, steps, problems } = play('-n1 --array=1-4%1', 'for i in $(seq 2500); do ./app; done');
  const jobs = [job, ...steps].filter(({ kind }) => kind === 'job');
  expect(jobs.map(({ started, ended }) => ended - started)).toEqual(Array(4).fill(2500 * 60));
  expect(steps.filter(({ kind }) => kind === 'step')).toHaveLength(5000);
  expect(problems).toMatchObject([{ message: expect.stringContaining('more than 5000 steps') }]);
});
