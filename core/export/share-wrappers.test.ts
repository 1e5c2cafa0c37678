import { describe, expect, it } from 'vitest';
import { planOf, scripted, site } from '../explain/testing/play';
import type { Files, Plan, RunCommand } from '../plan/plan';
import { createService } from '../service/service';
import { tasksOf } from '../explain/task-rows';
import { exportScript } from './export-script';
import { playsAlike } from './plays-alike';
import { play, sharePlan } from './share-plan';

const HEADING = '#!/bin/bash\n#SBATCH -N2 --exclusive --gres=gpu:4 --mem=0\n';
const cluster = site({ nodes: 2 });

const planWith = (script: string, files?: Files): Plan =>
  planOf(cluster, [{ ...(scripted(script)[0] as RunCommand), files }]);

/** Each step's processes, with their nodes, CPUs and GPUs. */
const finals = (plan: Plan) =>
  [...play(plan).world.records.values()]
    .filter((record) => record.kind === 'step')
    .map((step) =>
      tasksOf(step)
        .flatMap((task) => (task.processes.length > 0 ? task.processes : [task]))
        .map(({ node, effectiveCpus, gpus }) => `${node} ${effectiveCpus} ${gpus.join()}`),
    );

const FILES = {
  'bin/pick': '#!/bin/bash\nexport CUDA_VISIBLE_DEVICES=$((3 - SLURM_LOCALID))\nexec "$@"\n',
  'env.sh': 'RANKS=3\nstart() { srun -n$RANKS "$@"; }\n',
  'ranks.conf': '0 ./lead\n1-2 taskset -c %t ./work\n',
  'sizes.txt': 'small 1\nlarge 4\n',
  'two.yaml': 'distributed_type: MULTI_GPU\nnum_processes: 2\ngpu_ids: 1,3\n',
};

describe('what a script does through', () => {
  it.each([
    [
      "srun -n4 bash -c 'CUDA_VISIBLE_DEVICES=$SLURM_LOCALID /opt/app --in x'",
      "srun -n4 bash -c 'env CUDA_VISIBLE_DEVICES=$SLURM_LOCALID ./app'",
    ],
    [
      'srun -n4 bin/pick ./app',
      "srun -n4 bash -c 'case $SLURM_LOCALID in 0) env CUDA_VISIBLE_DEVICES=3 ./app;; 1) env CUDA_VISIBLE_DEVICES=2 ./app;; esac'",
    ],
    ['srun -n2 apptainer exec --nv my.sif numactl -N 1 ./app', 'srun -n2 taskset -c 4-7 ./app'],
    ['srun -n2 --container-image=/my.sqsh ./app', 'srun -n2 ./app'],
    ['srun -n2 ./absent.sh ./app', 'srun -n2 ./absent.sh'],
    [
      'for i in 0 1; do CUDA_VISIBLE_DEVICES=$i ./app $i & done; wait',
      'for i in 0 1; do CUDA_VISIBLE_DEVICES=$i ./app & done; wait',
    ],
    [
      'srun -n2 torchrun --nnodes 2 --nproc_per_node=gpu --rdzv_backend=c10d --rdzv_id=run train.py',
      'srun -n2 torchrun --nnodes 2 --nproc_per_node=gpu --rdzv_backend=c10d program.py',
    ],
    ['srun -n1 bash -c "srun --overlap -n2 ./app x"', "srun -n1 bash -c 'srun --overlap -n2 ./app'"],
    ['accelerate launch --config_file two.yaml train.py', null],
    ['mpirun -np 6 --mca pml ucx --map-by socket:PE=2 /opt/app --in x', 'mpirun -np 6 --map-by socket:PE=2 ./app'],
    ['module load openmpi/4.1.6\nmpirun -np 12 ./app', null],
    ['module load openmpi/4.1.6\nmpirun -np 12 --map-by socket --rank-by core ./app', null],
    ['export OMPI_MCA_hwloc_base_binding_policy=none\nmpirun -N 2 ./app', null],
    ["mpirun -N 4 bash -c 'CUDA_VISIBLE_DEVICES=$OMPI_COMM_WORLD_LOCAL_RANK ./app'", null],
    ['mpirun -np 1 ./lead : -np 9 -x CUDA_VISIBLE_DEVICES=1 ./work', null],
    ['module load mpich\nmpiexec -np 8 -ppn 2 ./app', null],
    ['module load impi\nmpirun ./app', null],
    ['apptainer exec a.sif echo hello\napptainer exec b.sif cat notes', './echo\n./cat'],
    ['source env.sh\nstart bin/pick ./app', null],
    ['srun -N1 -n3 --multi-prog ranks.conf', null],
    ['while read name n; do srun -n$n ./app $name </dev/null; done < sizes.txt', null],
    ['seq 5 | xargs -P2 -I{} srun -N1 -n1 --exact --mem=1G --gpus=1 ./app {}', null],
    ['srun --overlap ./watch &\ntimeout 20 srun --overlap -n2 ./app\nkill $!', null],
  ])('%j is the same in a page and in both kinds of script', (body, written) => {
    const plan = planWith(`${HEADING}${body}\n`, FILES);
    const expected = finals(plan);
    expect(expected.flat().length).toBeGreaterThan(1);
    const shared = sharePlan(plan);
    expect([shared.playsAlike, finals(shared.plan)]).toEqual([true, expected]);
    for (const forOthers of [false, true]) expect(finals(planWith(exportScript(plan, forOthers)))).toEqual(expected);
    expect(shared.plan.commands[0]).not.toHaveProperty('files');
    if (written) expect(shared.plan.commands).toMatchObject([{ script: `${HEADING}${written}\n` }]);
  });
});

it('tells two plans apart by what a wrapper does to a later rank', () => {
  const [one, other] = ['0', '$SLURM_LOCALID'].map(
    (gpu) => play(planWith(`${HEADING}srun -N1 -n2 bash -c 'CUDA_VISIBLE_DEVICES=${gpu} ./app'`)).world,
  );
  expect(one && other && playsAlike(one, other)).toBe(false);
});

it('writes #PBS lines as the options that they stand for, under those that are typed', () => {
  const script = '#!/bin/bash\n#PBS -l nodes=2:ppn=2\n#PBS -M kim@example.org\nsrun ./app\n';
  const { plan, playsAlike: alike } = sharePlan(planWith(script));
  expect([alike, JSON.stringify(plan).includes('kim')]).toEqual([true, false]);
  const typed = planOf(cluster, scripted(script, 'sbatch -N1 job.sh'));
  expect(finals(planWith(exportScript(typed, false)))).toEqual(finals(typed));
});

it('says which lines rested on an assumed branch, and what a fitted cluster assumes', () => {
  const service = createService();
  const script = '#!/bin/bash\n#SBATCH -p big -t <time>\nif [ "$WIDE" = yes ]; then srun -n1 ./a; else srun ./b; fi\n';
  const preset = service.openPreset({ id: 'dgx-h100' });
  if (!preset.ok) throw new Error(preset.problem);
  const shared = sharePlan(service.fitPlan({ plan: { ...preset.value, commands: scripted(script) } }));
  expect(shared.playsAlike).toBe(true);
  expect(shared.plan.cluster.assumptions?.map(({ text }) => text)).toEqual(
    expect.arrayContaining(
      ['no partition big', '--time was a placeholder', 'line 3 of the script'].map((text) =>
        expect.stringContaining(text),
      ),
    ),
  );
});
