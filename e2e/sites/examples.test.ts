import { expect, it } from 'vitest';
import { presets } from '../../core/plan/catalogue';
import { tasksOf } from '../../core/explain/task-rows';
import { playPlan } from '../../core/simulate/playback';
import { loadCluster } from '../../core/site/load/load-cluster';
import { SITE_EXAMPLES } from './testing/examples';

const PLANS = new Map(presets().map(({ id, plan }) => [id, plan]));

it.each(SITE_EXAMPLES)(
  '$preset places $steps.0 as its guide shows',
  ({ preset, job, steps, differs, ...published }) => {
    const commands = [
      ...(job ? [{ kind: 'run', id: 'job', text: job }] : []),
      ...steps.map((flags, place) => ({ kind: 'run', id: `s${place}`, text: `srun ${flags} ./a`, in: job && 'job' })),
    ];
    const plan = { ...PLANS.get(preset), commands };
    const { world } = playPlan(plan, loadCluster(plan.cluster));
    const tasks = [...world.history.values()]
      .map((phases) => phases.find(({ record }) => record.state === 'running')?.record)
      .flatMap((record) => (record?.kind === 'step' ? tasksOf(record) : []));
    const names = [...new Set(tasks.map(({ node }) => node))];
    expect({
      nodes: tasks.map(({ node }) => names.indexOf(node)),
      cpus: tasks.map(({ effectiveCpus }) => effectiveCpus),
      gpus: tasks.map(({ gpus }) => gpus.join(',')),
    }).toMatchObject(published);
    const notices = commands.flatMap(({ id }) => world.report(id).diagnostics).map(({ message }) => message);
    expect(notices.filter((message) => /On LUMI|NERSC/.test(message))).toEqual(
      differs ? [expect.stringContaining(differs)] : [],
    );
  },
);
