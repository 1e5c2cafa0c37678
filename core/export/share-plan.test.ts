import { describe, expect, it } from 'vitest';
import { commandsOf, planOf, readCases, scripted, site, typed } from '../explain/testing/play';
import { firstExample, presets } from '../plan/catalogue';
import { lessons } from '../plan/lessons';
import type { Plan, PlanCommand, RunCommand } from '../plan/plan';
import { applyVariant, variantOf } from '../plan/variant';
import { createService } from '../service/service';
import { loadCluster } from '../site/load/load-cluster';
import { sharePlan } from './share-plan';

const service = createService();

/** What a user sees of a plan: each job and step through its phases, and each task of each step. */
function played(plan: Plan) {
  const { work, events } = service.simulate({ plan });
  return work.map(({ key, line, duration, phases }) => ({
    key,
    line,
    duration,
    phases: phases.map((phase) => ({
      ...phase,
      time: events[phase.event]?.time,
      tasks: service
        .inspect({ plan, key, position: phase.event + 1 })
        ?.tasks?.map((task) => ({ ...task, program: '', changedBy: [] })),
    })),
  }));
}

function shared(plan: Plan): Plan {
  const { plan: made, playsAlike } = sharePlan(plan);
  expect(played(made)).toEqual(played(plan));
  expect(playsAlike).toBe(true);
  return made;
}

const roomy = site({ nodes: 4, conf: 'DefMemPerCPU=1000' });

const sharedCommands = (commands: PlanCommand[]) => shared(planOf(roomy, commands)).commands as RunCommand[];

function sharedScript(body: string, more: Partial<RunCommand> = {}) {
  const [command] = sharedCommands([
    { ...(scripted(`#!/bin/bash\n#SBATCH -N2 -n8\n${body}`)[0] as RunCommand), ...more },
  ]);
  return command?.script?.split('\n').slice(2).join('\n').trimEnd();
}

describe('a shared plan', () => {
  it.each([{ id: 'example', plan: firstExample() }, ...lessons(), ...presets()])('plays as $id does', ({ plan }) => {
    const words = ({ commands }: Plan) => commands.map(({ caption, question }) => [caption, question]);
    expect(words(shared(plan))).toEqual(words(plan));
  });

  it.each(['lifecycle', 'steps-variables', 'steps-heterogeneous', 'shared-gpus'])(
    'plays as the recorded cases of %s do',
    (name) => {
      for (const recorded of readCases(name).filter((_, place) => place % 10 === 0))
        expect([recorded.id, sharePlan(planOf(recorded, commandsOf(recorded.commands))).playsAlike]).toEqual([
          recorded.id,
          true,
        ]);
    },
  );

  it('says of the same settings that they are not modelled, and is not refused', () => {
    const conf = `AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageEnforce=limits\nJobSubmitPlugins=lua
      PreemptType=preempt/qos\nPreemptMode=REQUEUE\nLicenses=solver@host:4\nMCSPlugin=mcs/group\nMCSParameters=enforced:a|b
      SuspendProgram=/opt/off\nTopologyPlugin=topology/tree\nSchedulerParameters=bf_busy_nodes,bf_window=9
      PartitionName=own Nodes=ALL AllowGroups=lab QOS=lab Alternate=main`;
    const plan = planOf(site({ conf }), typed('salloc -n1 --licenses=solver@host --qos=high --bb=x'));
    const said = (own: Plan) => {
      const { findings, reports, refused } = service.simulate({ plan: own });
      const all = [...findings, ...(reports.get('0')?.diagnostics ?? [])];
      return [refused, ...all.filter(({ severity }) => severity === 'not-modelled').map(({ message }) => message)];
    };
    expect(said(plan)).toHaveLength(9);
    expect(said(shared(plan))).toEqual(said(plan));
  });

  it('has the nodes of included files, and says where one is missing', () => {
    const files = {
      'slurm.conf': 'Include /etc/slurm/conf.d/nodes.conf\nInclude other.conf\nPartitionName=p Nodes=ALL Default=YES\n',
      'conf.d/nodes.conf':
        '# Room 4\nNodeName=DEFAULT CPUs=4\nNodeName=n[1-2] NodeAddr=10.0.0.[1-2] \\\n  Reason="a b"\n',
    };
    const { cluster } = shared(planOf({ files }, typed('srun -N2 ./a')));
    expect(cluster.files).toEqual({
      'slurm.conf':
        'NodeName=DEFAULT CPUs=4\nNodeName=n[1-2]\nPartitionName=p Nodes=ALL Default=YES\nInclude withheld.conf\n',
    });
    expect(loadCluster(cluster).findings.map(({ code }) => code)).toContain('include-missing');
  });

  it('takes along the host files and scripts that its commands name, without their folders', () => {
    const files = {
      ...roomy.files,
      hosts: 'n2 # mine\nn3\n',
      'job.sh': '#!/bin/bash\necho hello\nsrun ./a b\n',
      notes: 'x',
    };
    const { cluster, commands } = shared(planOf({ files }, typed('sbatch -w /home/me/hosts /home/me/job.sh')));
    expect(commands).toMatchObject([{ text: 'sbatch -w ./hosts ./job.sh' }]);
    expect(cluster.files).toMatchObject({ hosts: 'n2\nn3\n', 'job.sh': '#!/bin/bash\n\nsrun ./a\n' });
    expect(cluster.files.notes).toBeUndefined();
  });

  it('has its variants and its workload only when they are chosen', () => {
    const base = planOf(roomy, typed('salloc -n4', 'srun -n2 ./a --key=1'));
    const variants = [
      variantOf(base, { name: 'Wide' }, { ...base, commands: typed('salloc -n4', 'srun -n4 ./a --key=2') }),
    ];
    const kind = { flags: '-n2 -A lab -q grant', weight: 1, minutes: 5, user: 'leader', preemptible: true } as const;
    const workload = { seed: 1, jobs: 2, arrivalSeconds: 0, kinds: [kind] };
    const plan = { ...base, variants, workload };
    expect(Object.keys(sharePlan(plan).plan)).toEqual(['title', 'slurm', 'cluster', 'commands']);
    const { plan: whole } = sharePlan(plan, { variants: true, workload: true });
    expect(whole.workload?.kinds).toEqual([{ ...kind, flags: '-n2 -A account-1 -q qos-1', user: 'user-1' }]);
    expect(whole.variants?.map((variant) => applyVariant(whole, variant).plan.commands[1])).toMatchObject([
      { text: 'srun -n4 ./a' },
    ]);
  });
});

describe('a typed line', () => {
  it.each([
    ['[me@login ~]$ srun -n 2 -l -o out.txt /home/me/app in.dat', 'srun -n 2 -l ./app'],
    [
      'KEY=abcdef OMP_NUM_THREADS=2 srun -c2 --export=ALL,KEY,A=bcdef ./a',
      'OMP_NUM_THREADS=2 srun -c2 --export=ALL ./a',
    ],
    ['srun -n1 bash -c "./a --key abc; sleep 30"', "srun -n1 bash -c './a; sleep 30'"],
    ['sbatch --comment=mine --wrap "cd /x; srun -n1 ./a abc"', "sbatch --wrap 'srun -n1 ./a'"],
    ['srun --api-key abcdef ./a', 'srun --api-key ./program'],
    ['srun -c ./a abcdef', 'srun -c invalid'],
    [
      'scontrol update nodename=n1 state=drain Reason="ask Kim"',
      'scontrol update nodename=n1 state=drain Reason=withheld',
    ],
    ['squeue -u kim', 'squeue -u user-1'],
    ['export KEY=abcdef', '# left out'],
    ['hunter2', '# left out'],
  ])('%s goes as %s', (line, expected) => {
    expect(sharedCommands(typed(line))).toMatchObject([{ text: expected }]);
  });

  it('stays in the shell that it followed, and names the job that it named', () => {
    const lines = [
      'salloc -N4 --exclusive',
      'export OMP_NUM_THREADS=3',
      'cd /x && sbatch -n1 --wrap "srun ./a"',
      'srun -n2 ./b',
      'scancel 7',
    ];
    const commands = lines.map((text, place): RunCommand => ({ kind: 'run', id: `c${place}`, text, follows: true }));
    const named = commands.map((own) => (own.text === 'scancel 7' ? { ...own, jobs: { 7: 'c0' } } : own));
    expect(sharedCommands(named).slice(2)).toMatchObject([
      { text: 'sbatch -n1 --wrap "srun ./a"', in: 'c0' },
      { follows: true },
      { text: 'scancel 7', jobs: { 7: 'c0' } },
    ]);
  });

  it('keeps the variables that a later line or script expands in an option', () => {
    const commands = [
      ...typed('export RANKS=3 KEY=123'),
      { kind: 'run', id: 'job', text: 'sbatch -n8 --export=ALL,WIDE=2,PIN=9 job.sh 1 77' } as const,
    ];
    const script = '#!/bin/bash\nsrun -n $RANKS -c $WIDE -N $1 ./a $KEY $PIN $2';
    expect(sharedCommands(commands.map((own) => (own.id === 'job' ? { ...own, script } : own)))).toMatchObject([
      { text: 'export RANKS=3' },
      { text: 'sbatch -n8 --export=ALL,WIDE=2 job.sh 1', script: '#!/bin/bash\nsrun -n $RANKS -c $WIDE -N $1 ./a' },
    ]);
  });
});

describe('a script', () => {
  it.each([
    [
      'module load x # why\nN=2\nKEY=abc\nfor i in 1 2; do\n  echo $KEY\n  srun -n $((N * i)) ./a $KEY &\ndone\nwait',
      '\nN=2\n\nfor i in 1 2; do\n\n  srun -n $((N * i)) ./a &\ndone\nwait',
    ],
    ['for f in one.dat two.dat; do srun -n1 ./a $f > $f.log; done', 'for _ in {1..2}; do srun -n1 ./a; done'],
    ['MODE=abc\nif [ $MODE = abc ]; then\n  N=2\nelse\n  N=3\nfi\nsrun -n$N ./a', '\n\n  N=2\n\n\n\nsrun -n$N ./a'],
    ['RUN="srun -n2 ./a --key abc"\ncd /x || exit 1\n$RUN | tee log', '\n\nsrun -n2 ./a'],
    ['go() {\n  srun -n $1 ./a $2\n}\ngo 1 abc\ngo 2 def', 'go() {\n  srun -n $1 ./a\n}\ngo 1\ngo 2'],
    ['./watch abc &\nsrun -n1 sleep 5 &\npid=$!\nwait $pid', './watch &\nsrun -n1 sleep 5 &\npid=$!\nwait $pid'],
    [
      'i=0\nwhile [ $i -lt 3 ]; do\n  ((i++))\n  [ $i -eq 2 ] && continue\n  case $i in 1) N=1;; *) N=4;; esac\n  srun -n$N ./a\ndone',
      'i=0\nwhile [ $i -lt 3 ]; do\n  ((i++))\n  [ $i -eq 2 ] && continue\n  case $i in (1) N=1 ;; (*) N=4 ;; esac\n  srun -n$N ./a\ndone',
    ],
    ['python /x/prepare.py abc\nif [ -f /x/y ]; then srun ./c; fi', 'python\nsrun ./c'],
    [
      'KEY=abc\nfor i in 1 2; do srun -n1 -J a$i ./a; done\nsrun -J b$KEY ./a',
      "\nfor i in 1 2; do srun -n1 -J a$i ./a; done\nsrun -J 'b$KEY' ./a",
    ],
  ])('keeps its shape: %j', (body, expected) => expect(sharedScript(body)).toBe(expected));

  it('keeps only the given values that an option needs', () => {
    const given = { $RANKS: '2', $KEY: '1234', '$(wc -l < /x/list)': '3' };
    const script = '#!/bin/bash\nsrun -n $RANKS ./a $KEY\nsrun -n $(wc -l < /x/list) ./b';
    const [command] = sharedCommands([{ kind: 'run', id: '0', text: 'sbatch -n4 job.sh', script, given }]);
    expect([command?.script, command?.given]).toEqual([
      '#!/bin/bash\nsrun -n $RANKS ./a\nsrun -n 3 ./b',
      { $RANKS: '2' },
    ]);
  });

  it('is written out step by step where its options come from words that do not go', () => {
    const body = 'for run in abcd:1 efgh:2; do\n  srun -n ${run#*:} ./a &\n  sleep 5\n  srun -n1 ./b\ndone';
    expect(sharedScript(body, { durations: { '4#1': 7 } })?.split('\n')).toEqual([
      '',
      '  line4() { "$@"; }',
      '',
      '  line6() { "$@"; }',
      'line4 srun -n 1 ./a &',
      'sleep 5',
      'line6 srun -n1 ./b',
      'line4 srun -n 2 ./a &',
      'sleep 5',
      'line6 srun -n1 ./b',
    ]);
  });

  it('is written out for each task of an array that does something else', () => {
    const body = 'RUNS=(abcd:1 efgh:2)\nrun=${RUNS[$SLURM_ARRAY_TASK_ID]}\nsrun -n ${run#*:} ./a\nsrun ./b &';
    expect(sharedScript(body, { text: 'sbatch --array=0-1 job.sh' })).not.toMatch(/abcd|efgh/);
  });

  it('keeps its steps where its job never starts, and its fault where the shell cannot read it', () => {
    expect(sharedScript('srun -n $SLURM_NTASKS ./a abc', { text: 'sbatch --hold job.sh' })).toBe(
      'srun -n $SLURM_NTASKS ./a',
    );
    expect(sharedScript('srun ./a "abc')).toBe('done');
  });
});
