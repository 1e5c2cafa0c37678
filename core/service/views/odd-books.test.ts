import { describe, expect, test } from 'vitest';
import { commandsOf, planOf, site } from '../../explain/testing/play';
import type { PlanCommand } from '../../plan/plan';
import { queryNotes } from '../../simulate/queries/notes';
import { worldAt } from '../../simulate/playback';
import { loadCluster } from '../../site/load/load-cluster';
import { createService } from '../service';

// The expected states, tasks and bits are what Slurm 26.05 showed: in ps, squeue, scontrol and DebugFlags=SelectType.
const service = createService();

function played(lines: string[], ...more: PlanCommand[]) {
  const plan = planOf(site({ nodes: 3 }), [
    ...commandsOf(lines.map((line) => ({ run: line.replace('srun', 'srun --jobid=1') }))),
    ...more,
  ]);
  const { work, restPosition: position } = service.simulate({ plan });
  return {
    plan,
    position,
    phase: (key: string) => work.find((one) => one.key === key).phases.findLast(({ event }) => event < position),
    inspect: (key: string) => service.inspect({ plan, key, position }),
    used: () => service.bitmaps({ plan, key: 'j:0', position }).rows[1],
    notesOn: (query: object) => queryNotes(worldAt({ plan, loaded: loadCluster(plan.cluster) }, position), query),
  };
}

const SHOW_STEPS = { kind: 'show', entity: 'step', subject: null };
const SINFO = { kind: 'sinfo', nodes: [], partitions: [], states: [] };

describe('a step that loses a node', () => {
  const start = ['salloc -N3 -n6 --mem=4G --no-kill', 'srun -N3 -n6 --no-kill ./app'];
  test.each([
    ['scontrol update JobId=1 NumNodes=2', [0, 1], 5, 'n[1-2]'],
    ['scontrol update NodeName=n2 State=DOWN Reason=x', [0, 2], 4, 'n[1,3]'],
  ])('to %s has its tasks there killed, and runs on', (line, nodes, killed, hosts) => {
    const { phase, inspect, notesOn } = played([...start, line]);
    expect(phase('s:1').state).toBe('running');
    expect(phase('s:1').nodes.map(({ node }) => node)).toEqual(nodes);
    const { tasks, account, notes } = inspect('s:1');
    expect(tasks.filter(({ ended }) => ended).map(({ rank, ended }) => [rank, ended])).toEqual([[killed, 'killed']]);
    expect(account.headline).toBe(`5 tasks on ${hosts}`);
    expect(notes).toEqual([expect.stringContaining('still lists it as it started, with 6 tasks on n[1-3]')]);
    expect(notesOn(SHOW_STEPS)).toEqual(notes);
  });
});

test('a step keeps its cores on a node where its tasks have exited', () => {
  const { phase, inspect, used } = played(['salloc -N2 --ntasks-per-node=2 --mem=4G', 'srun -N2 -n2 --exact ./app'], {
    kind: 'end',
    id: 'e',
    target: '1',
    nodes: 'n2',
  });
  expect(phase('s:1').nodes.map(({ cores, tasks }) => [cores, tasks])).toEqual([
    [[0], 1],
    [[0], 0],
  ]);
  expect(used().set).toEqual([[0], [0]]);
  expect(inspect('s:1').tasks.map(({ ended }) => ended)).toEqual([null, 'exited']);
});

test('a suspended job stops its steps, and once resumed on taken cores is not counted', () => {
  const lines = ['salloc -w n1 -N1 -n8 --mem=4G', 'srun -n2 ./app', 'scontrol suspend 1', 'salloc -w n1 -n6 --mem=4G'];
  const suspended = played(lines);
  expect(suspended.phase('s:1').state).toBe('suspended');
  expect(suspended.notesOn(SHOW_STEPS)).toEqual([expect.stringContaining('still calls the step RUNNING')]);
  expect(suspended.inspect('j:0').notes).toEqual([expect.stringContaining('gone to job 2')]);
  const resumed = played([...lines, 'scontrol resume 1']);
  expect(resumed.phase('s:1').state).toBe('running');
  expect(resumed.notesOn(SINFO)).toEqual([expect.stringContaining('Job 1 was resumed on cores')]);
  expect(played([...lines, 'scancel 2', 'scontrol resume 1']).notesOn(SINFO)).toEqual([]);
});

test('a job that is left without CPUs on a node says that its memory there is not counted', () => {
  const grow = (job: number) => ['salloc -w n2 --dependency=expand:1', `scontrol update JobId=${job} NumNodes=0`];
  const conf = 'DefMemPerCPU=500\nSchedulerParameters=permit_job_expansion';
  const notesAfter = (lines: string[]) => {
    const plan = planOf(site({ nodes: 3, conf }), commandsOf(['salloc -N1 -n8', ...lines].map((run) => ({ run }))));
    return service.inspect({ plan, key: 'j:0', position: service.simulate({ plan }).restPosition }).notes;
  };
  expect(notesAfter(grow(2))).toEqual([]);
  expect(notesAfter([...grow(2), ...grow(3)])).toEqual([expect.stringContaining('has no CPUs on n2')]);
});

test('a step that waited through a suspension runs no longer for it', () => {
  const { plan } = played(['salloc -N1 -n2', 'srun sleep 10', 'srun sleep 20', 'scontrol suspend 1'], {
    kind: 'run',
    id: 'r',
    text: 'scontrol resume 1',
    at: 100,
  });
  const { work, events } = service.simulate({ plan });
  const [started, ended] = work
    .at(-1)
    .phases.slice(-2)
    .map(({ event }) => events[event].time);
  expect([started, ended]).toEqual([110, 130]);
});

test.each([
  [['srun -n4 ./a'], [], ['all of the job’s CPUs']],
  [['srun -n2 --exact ./a'], [0, 4], []],
  [['srun -n2 --exact ./a', 'srun -n3 --exact --overlap ./a'], [0, 4], ['Step 1.1 has --overlap']],
  [['srun -n2 --exact -O ./a', 'srun -n4 --exact -O ./a', 'scancel 1.0'], [1, 5], []],
  [['srun -n2 --exact -O ./a', 'srun -n4 ./a', 'scancel 1.1'], [], ['cleared their bits']],
])('core_bitmap_used after %j', (lines, bits, notes) => {
  const { set, notes: said } = played(['salloc -N1 -n4 --mem=4G', ...lines]).used();
  expect(set).toEqual([bits]);
  expect(said).toEqual(notes.map((note) => expect.stringContaining(note)));
});

test('steps that each report all of the job’s memory say why, once there are two', () => {
  const lines = ['salloc -N1 -n4 --mem=4G', 'srun -n2 --exact ./a'];
  expect(played(lines).inspect('s:1').notes).toEqual([]);
  const { inspect } = played([...lines, 'srun -n2 --exact ./a']);
  for (const key of ['s:1', 's:2']) {
    expect(inspect(key).account.summary).toContain('4 GiB of memory');
    expect(inspect(key).notes).toEqual([expect.stringContaining('names no amount of memory')]);
  }
});
