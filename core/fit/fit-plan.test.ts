import { describe, expect, it } from 'vitest';
import { lessons } from '../plan/lessons';
import { assumptionsOf } from './assumptions';
import { homeForScript } from './fresh-plan';
import { assumed, faultsOf, fitted, reportOf, scriptOf, service } from './testing/fitted';

const withScript = (plan, script) =>
  service.fitPlan({ plan: { ...plan, commands: [{ ...plan.commands[0], script }] } });
const assume = (plan, values) => service.assume({ plan, values });
const onNodes = (count) => scriptOf([`-N${count} --ntasks-per-node=4 --gpus-per-node=4`], 'srun ./app');

describe('on a preset', () => {
  it('stands the nodes’ GPUs in for another type, and names both', () => {
    const plan = fitted(scriptOf(['-n1 -c4 --gpus-per-task=l40s:1'], 'srun ./app'), 'dgx-a100');
    expect(faultsOf(plan)).toEqual([]);
    expect(plan.cluster.assumptions.map(({ text }) => text)).toEqual([expect.stringMatching(/l40s.*a100/)]);
    expect(reportOf(plan).work[1].tasks[0].gpus).toHaveLength(1);
  });

  it.each(['frontier', 'dgx-a100'])('gives whole nodes to a CPU map from another site on %s', (preset) => {
    const directives = ['-p standard-g -N1 --ntasks-per-node=8 --gpus-per-node=8'];
    const plan = fitted(scriptOf(directives, 'srun --cpu-bind=map_cpu:49,57,17,25,1,9,33,41 ./app'), preset);
    expect(faultsOf(plan)).toEqual([]);
    expect(
      reportOf(plan)
        .work[1].tasks.map(({ cpus }) => cpus)
        .join(),
    ).toBe('49,57,17,25,1,9,33,41');
  });

  it('stands in for another site’s names, and grows', () => {
    const directives = [
      '-p gpu -A lab -q long --reservation=class -M east -C skylake --gres=disk:9',
      '-N12 -w r1n[1-2] -x r1n9',
    ];
    const plan = fitted(scriptOf(directives, 'srun ./app'), 'two-socket-cpu');
    expect(faultsOf(plan)).toEqual([]);
    expect(assumed(plan)).toMatchObject({
      nodes: '12',
      partition: 'main',
      access: 'account lab, QOS long, cluster east',
    });
  });

  it('leaves its nodes as they are', () => {
    expect(faultsOf(fitted(scriptOf(['--gres=gpu:16'], './app'), 'dgx-a100'))).toEqual(['job refused']);
  });

  it('shrinks again, to the preset itself', () => {
    const { cluster } = service.openPreset({ id: 'dgx-h100' }).value;
    expect(withScript(fitted(onNodes(9), 'dgx-h100'), onNodes(2)).cluster).toEqual(cluster);
  });
});

describe('a script that names its machine', () => {
  it.each([
    ['lumi-g', ['-p standard-g --gpus-per-node=8']],
    ['perlmutter-gpu', ['-C gpu', '-q regular', '--gpus-per-node=4']],
    ['archer2', ['--partition=standard', '--qos=short']],
    ['alps-gh200', ['--uenv=prgenv-gnu']],
    ['inferred', ['-C gpu']],
    ['inferred', ['-p booster --gres=gpu:8']],
  ])('runs on %s with %j', (machine, directives) => {
    const plan = fitted(scriptOf(['-N1 -t 10', ...directives], 'srun ./app'));
    expect([assumed(plan).machine, faultsOf(plan)]).toEqual([machine, []]);
  });
});

it('shows the mistake of a script that can only be for LUMI', () => {
  const plan = fitted(scriptOf(['-p standard-g -N1 -n1 --gpus=1'], 'srun --cpu-bind=map_cpu:0 ./app'));
  expect([assumed(plan).machine, faultsOf(plan)]).toEqual(['lumi-g', ['step refused']]);
});

describe('the cluster follows the script', () => {
  it('keeps what the user chose, also through saving', () => {
    const chosen = assume(fitted(onNodes(2)), { cores: '48', 'gpu-affinity': 'sockets' }).value;
    const { plan, unknownFields } = service.readPlan({ text: service.writePlan({ plan: chosen }) }).value;
    const larger = withScript(plan, onNodes(16));
    expect([unknownFields, faultsOf(larger)]).toEqual([[], []]);
    expect(assumed(larger)).toMatchObject({ nodes: '16', cores: '48' });
    expect(assumptionsOf(larger.cluster).find(({ key }) => key === 'cores')).toMatchObject({
      chosen: true,
      flag: '--assume cores=48',
    });
    expect(assumed(assume(larger, { cores: null }).value).cores).toBe('64');
  });

  it('takes the flag of every assumption as it is listed', () => {
    const plan = fitted(scriptOf(['-N <n> --gres=gpu:2 -t hh:mm'], 'srun ./app'));
    const values = Object.fromEntries(
      plan.cluster.assumptions.flatMap(({ key, value }) => (key ? [[key, value]] : [])),
    );
    expect(assume(plan, values).value.cluster.files).toEqual(plan.cluster.files);
  });

  it.each([
    [{ cores: 'many' }, 'cores takes a whole number from 1 to'],
    [{ cores: '63', sockets: '2' }, 'evenly'],
    [{ memory: '12 apples' }, 'memory takes a size'],
    [{ machine: 'cray-1' }, 'machine takes one of inferred, '],
    [{ colour: 'red' }, 'What is assumed: machine, nodes, cores'],
  ])('refuses %j', (values, problem) => {
    expect(assume(fitted(onNodes(2)), values).problem).toContain(problem);
  });

  it('makes room for a second script and a typed line', () => {
    const plan = fitted(onNodes(2));
    const more = [
      { kind: 'run', id: 'c2', text: 'sbatch two.sh', script: onNodes(3) },
      { kind: 'run', id: 'c3', text: 'salloc -p serial -n1' },
    ];
    expect(faultsOf(service.fitPlan({ plan: { ...plan, commands: [...plan.commands, ...more] } }))).toEqual([]);
  });

  it('is the user’s own once it is edited, and still reads the placeholders', () => {
    const script = (nodes) => scriptOf([`-N${nodes} -t <time>`], 'srun ./app');
    const plan = fitted(script(2));
    const edit = { kind: 'setting', file: 'slurm.conf', key: 'DefMemPerCPU', value: '100' };
    const own = service.fitPlan({
      plan: { ...plan, cluster: service.editCluster({ cluster: plan.cluster, edit }).value.cluster },
    });
    expect([faultsOf(own), assumed(own)]).toEqual([[], { placeholder: '' }]);
    expect(withScript(own, script(3)).cluster).toEqual(own.cluster);
    expect(assume(own, { cores: '8' }).ok).toBe(false);
  });

  it('changes no example, lesson or preset', () => {
    const shipped = [...lessons(), ...service.listPresets()].map(({ plan }) => plan);
    for (const plan of [service.newPlan({ from: 'example' }), ...shipped]) expect(service.fitPlan({ plan })).toBe(plan);
  });

  it('takes the place only of a plan that holds nothing of the user’s', () => {
    const [example, blank] = ['example', 'blank'].map((from) => service.newPlan({ from }));
    expect(homeForScript(example, 'a.sh')).toMatchObject({ title: 'a.sh', commands: [] });
    expect(homeForScript({ ...blank, title: 'Mine' }, 'a.sh')).toMatchObject({ title: 'Mine', cluster: { fit: {} } });
    for (const used of [
      { ...example, commands: example.commands.slice(0, 1) },
      { ...example, variants: [{ name: 'Fork' }] },
      { ...blank, cluster: example.cluster },
    ])
      expect(homeForScript(used, 'a.sh')).toBe(used);
  });
});
