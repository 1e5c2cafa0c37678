import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomInt, randomLcg } from 'd3-random';
import { at, upTo } from '../../core/base/lists';
import { CURRENT_RELEASE, type UpgradeReport } from '../../core/app';
import { DIST } from '../../scripts/paths';
import type { Row } from './core-rows';
import { gpuCluster } from './plans';

type Pick = <Item>(...items: Item[]) => Item;

/** The directives and the body of each kind of script that a site has. */
const KINDS: readonly ((pick: Pick) => readonly [directives: string[], body: string])[] = [
  (pick) => [[`-c ${pick(1, 4, 16)}`, `--mem=${pick(4, 32, 100)}G`], `${pick('', 'srun ')}python analyse.py`],
  (pick) => [
    [`-N ${pick(1, 2, 4, 8)}`, `--ntasks-per-node=${pick(16, 64, 128)}`, pick('--exclusive', '--mem=0')],
    `${pick('srun', 'srun --cpu-bind=cores', 'srun -m block:block', 'srun --cpu-bind=rank', 'mpirun')} ./solver`,
  ],
  (pick) => [
    [`-N ${pick(1, 2, 4)}`, `--ntasks-per-node=${pick(2, 4, 8)}`, `-c ${pick(4, 8, 16)}`],
    `export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK\nsrun ${pick('', '--hint=nomultithread', '--mem-bind=local')} ./hybrid`,
  ],
  (pick) => [
    [`-N ${pick(1, 2, 4, 16)}`, '--ntasks-per-node=1', '-c 64', pick('--gres=gpu:8', '--gpus-per-node=8')],
    `head=$(scontrol show hostnames $SLURM_JOB_NODELIST | head -n1)
srun ${pick('', '', '--gres=gpu:8')} torchrun --nnodes $SLURM_NNODES --nproc_per_node 8 --rdzv_endpoint $head train.py`,
  ],
  (pick) => [
    [`-N ${pick(1, 2, 4)}`, `--ntasks-per-node=${pick(1, 4, 8)}`, `-c ${pick(8, 16)}`, '--gpus-per-node=8'],
    `srun ${pick('', '--gpu-bind=closest', '--gpu-bind=single:1', '--gpus-per-task=1')} ./simulate`,
  ],
  (pick) => [
    [`--array=1-${pick(4, 20, 50)}`, `-c ${pick(2, 8)}`, pick('--gres=gpu:1', '--mem=8G')],
    `${pick('', 'srun ')}./sweep $SLURM_ARRAY_TASK_ID`,
  ],
  (pick) => [
    [`-N ${pick(1, 2, 4)}`, '--exclusive', '--gpus-per-node=8'],
    `for i in $(seq ${pick(4, 8, 16)}); do
  srun -N1 -n1 -c8 --mem=16G ${pick('--exact --gpus-per-node=1', '--gpus=1', '--overlap')} ./member $i &
done\nwait`,
  ],
  (pick) => [
    [`-N ${pick(2, 3, 4)}`, '--ntasks-per-node=32'],
    `srun -N1 -n1 ./prepare\nsrun ${pick('', '-N2 -n64')} ./solve\nsrun -N1 -n${pick(1, 8)} ./gather`,
  ],
];

function writeScripts(folder: string, count: number): void {
  const random = randomInt.source(randomLcg(0.5));
  const pick: Pick = (...items) => at(items, random(items.length)());
  mkdirSync(folder);
  for (const number of upTo(count)) {
    const [directives, body] = pick(...KINDS)(pick);
    const head = [`--job-name=job${number}`, `--time=${pick(30, 120, 720)}`, ...directives].map(
      (flag) => `#SBATCH ${flag}`,
    );
    writeFileSync(join(folder, `job${number}.sh`), ['#!/bin/bash', ...head, 'module load site', body, ''].join('\n'));
  }
}

/** The whole process by the clock, with the search for fixes and the page. */
export function upgradeRows(scratch: string): Row[] {
  const [site, scripts] = [join(scratch, 'site'), join(scratch, 'scripts')];
  mkdirSync(site);
  for (const [name, text] of Object.entries(gpuCluster(256, 'backfill').files)) writeFileSync(join(site, name), text);
  writeScripts(scripts, 1000);
  const words = [
    'upgrade',
    '--from=24.11',
    '--cluster',
    site,
    scripts,
    '--json',
    '--html',
    join(scratch, 'upgrade.html'),
  ];
  const start = performance.now();
  const { stdout } = spawnSync(process.execPath, [join(DIST, 'stepscope.cjs'), ...words], {
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  const measured = (performance.now() - start) / 1000;
  const { counts } = JSON.parse(stdout) as UpgradeReport;
  if (counts.unread > 0) throw new Error(`${counts.unread} scripts were not played`);
  const work = `Upgrade from 24.11 to ${CURRENT_RELEASE}: 1,000 scripts, of which ${counts.changed} change`;
  return [{ work, measured, unit: 's', target: { most: 60 } }];
}
