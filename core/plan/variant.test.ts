import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { editCommands, withOtherCommands } from './command-edits';
import { applyLineEdits, carryLineEdits, lineEditsBetween } from './line-edits';
import { mergeWords } from './reworded';
import { adoptVariant, applyVariant, carryVariants, variantOf } from './variant';

const NODES = 'NodeName=n[1-2] CoresPerSocket=4 RealMemory=64000';
const plan = {
  title: 'Plan',
  slurm: '26.05',
  cluster: {
    files: {
      'slurm.conf': `ClusterName=lab\n${NODES}\nPartitionName=p Nodes=ALL\n`,
      'gres.conf': 'Name=gpu Cores=0-3\n',
    },
    hardware: [{ nodes: 'n[1-2]', numaPerSocket: 2, l3PerSocket: 2 }],
  },
  commands: [
    { kind: 'run', id: 'c1', text: 'salloc -N1' },
    { kind: 'run', id: 'c2', text: 'srun -n2 ./app', in: 'c1' },
  ],
};

const inFile = (name, from, to) => (some) => ({
  ...some,
  cluster: { ...some.cluster, files: { ...some.cluster.files, [name]: some.cluster.files[name].replace(from, to) } },
});
const inConf = (from, to) => inFile('slurm.conf', from, to);
const edit = (change) => (some) => editCommands(some, change).value.plan;
const facts = (fields) => (some) => ({
  ...some,
  cluster: { ...some.cluster, hardware: [{ ...some.cluster.hardware[0], ...fields }] },
});
const fork = (change, some = plan) => ({
  ...some,
  variants: [...(some.variants ?? []), variantOf(some, { name: 'Fork' }, change(some))],
});
const then = (some, ...changes) => changes.reduce((before, change) => carryVariants(before, change(before)), some);
const forked = (some, place = 0) => applyVariant(some, some.variants[place]);

describe('a variant', () => {
  const memory = inConf('64000', '32000');
  const caption = edit({ kind: 'edit', id: 'c2', caption: 'Two tasks.' });
  const cyclic = edit({ kind: 'edit', id: 'c2', text: 'srun -n2 -m cyclic ./app' });

  it.each([
    ['another file', inFile('gres.conf', '0-3', '4-7'), memory],
    ['another key of the same line', inConf('=4', '=8'), memory],
    ['a line added below one that changes', inConf('64000\n', '64000\nTaskPlugin=task/affinity\n'), memory],
    ['a line removed, as lines are added above', inConf(/Part.*\n/, ''), inConf('lab\n', 'lab\n\n# Nodes\n')],
    ['other flags, as a caption is written', cyclic, caption],
    ['another fact of the hardware', facts({ numaPerSocket: 1 }), facts({ l3PerSocket: 4 })],
  ])('with %s has the plan’s later change too, and keeps it when made the plan', (_, own, later) => {
    const changed = then(fork(own), later);
    expect(forked(changed)).toEqual({ plan: later(own(plan)), lost: [] });
    const adopted = adoptVariant(changed, 0, 'Before');
    expect({ ...adopted, variants: undefined }).toEqual(later(own(plan)));
    expect(forked(adopted).plan).toEqual(later(plan));
  });

  it('has its own way where both set one thing', () => {
    const text = (some) => forked(some).plan.cluster.files['slurm.conf'];
    expect(text(then(fork(inConf('64000', '1000')), memory))).toContain('RealMemory=1000\n');
    const both = then(fork(inConf('lab\n', 'lab\nDefMemPerCPU=1\n')), inConf('ALL\n', 'ALL\nDefMemPerCPU=2\n'));
    expect(text(both).match(/DefMem.*/g)).toEqual(['DefMemPerCPU=1']);
  });

  it('never takes over a command that is typed in the place of its own', () => {
    const changed = then(fork(cyclic), edit({ kind: 'delete', id: 'c2' }), edit({ kind: 'add', text: 'sinfo' }));
    expect(forked(changed).plan.commands).toEqual(changed.commands);
  });

  it('never takes over a preset’s command', () => {
    const changed = then(fork(cyclic), (some) => withOtherCommands(some, plan.commands));
    expect(forked(changed).plan.commands).toMatchObject([{ id: 'c3' }, { text: 'srun -n2 ./app', in: 'c3' }]);
  });

  it('says that its line has gone, leaves a like one alone, and has it again when it is pasted back', () => {
    const two = inConf(NODES, `${NODES}\n${NODES.replace('n[1-2]', 'm[1-2]')}`)(plan);
    const cut = then(fork(inConf('=4', '=8'), two), inConf(`${NODES}\n`, ''));
    expect(forked(cut).plan.cluster).toEqual(cut.cluster);
    expect(forked(cut).lost).toEqual([expect.stringContaining(NODES)]);
    expect(forked(then(cut, inConf(/$/, NODES))).plan.cluster.files['slurm.conf']).toMatch(/n\[1-2\] CoresPerSocket=8/);
  });

  it('plays as it did when another is made the plan', () => {
    const both = fork(cyclic, fork(memory));
    expect(forked(adoptVariant(both, 0, 'Before'), 1).plan).toEqual(cyclic(plan));
  });
});

it.each([
  ['srun -n2 ./a', 'srun -n4 ./a', 'srun -n2 --exact ./a', 'srun -n4 --exact ./a'],
  ['srun -n2 ./a', 'srun -n4 ./a', 'srun -n8 ./a', 'srun -n8 ./a'],
  ['srun -n2 ./a', 'srun -n2 -c2 ./a', 'srun -n2 -c4 ./a', 'srun -n2 -c4 ./a'],
  ['srun -n2 -l ./a', 'X=1 srun -n2 ./b', 'srun -n3 -l ./a\r', 'X=1 srun -n3 ./b\r'],
  ['srun -n 2 -c 2', 'srun -n 4 -c 2', 'srun -n 2 -c 8', 'srun -n 4 -c 8'],
])('merges the change from %j to %j into %j', (before, after, own, merged) => {
  expect(mergeWords(before, after, own)).toBe(merged);
});

describe('line edits', () => {
  const line = fc.constantFrom('', 'A=1', 'A=2', 'B=1 C=2', 'B=1 C=3\r', 'srun ./a', 'srun ./b', '# x');
  const text = fc.array(line, { maxLength: 12 }).map((lines) => lines.join('\n'));

  it('make exactly the text that they were taken from', () => {
    fc.assert(
      fc.property(text, text, (before, after) => {
        const edits = lineEditsBetween(before, after);
        expect(applyLineEdits(before, edits)).toEqual({ text: after, missing: [] });
        expect(applyLineEdits(before, carryLineEdits(before, before, edits)).text).toBe(after);
      }),
      { seed: 1301, numRuns: 1000 },
    );
  });
});
