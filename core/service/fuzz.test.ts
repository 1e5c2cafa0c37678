import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { firstExample } from '../plan/catalogue';
import type { PlanCommand } from '../plan/plan';
import { writePlan } from '../plan/plan-file';
import samplePlan from '../plan/samples/version-1.json';
import { CGROUP_CONF, GRES_CONF, SLURM_CONF } from '../site/testing/samples';
import { complete, togglesFor } from '../syntax/command/assist';
import { loadCluster } from '../site/load/load-cluster';
import { damaged, damagedJson, fuzzSettings, LOST_VALUE } from '../syntax/testing/fuzz';
import { caseSchema } from './replay/case-format';
import { replayCase } from './replay/replay-case';
import { createService } from './service';

// Sound input with a few faults gets further into the program than noise does.
const service = createService();
const files = {
  'slurm.conf': `${SLURM_CONF}TaskPlugin=task/affinity\nNodeName=c1 Features=a,b CpuSpecList=0-1\nPartitionName=c Nodes=c1\n`,
  'gres.conf': GRES_CONF,
  'cgroup.conf': CGROUP_CONF,
  hosts: 'g01*2\ng[02-03] # spare\n',
};
const cluster = { files, hardware: [] };
const loaded = loadCluster(cluster);

function expectAnswers(commands: readonly PlanCommand[]): void {
  const plan = { title: '', slurm: '26.05', cluster, commands } as const;
  expect(JSON.stringify(service.reportPlan({ plan, fixes: false }))).not.toMatch(LOST_VALUE);
  expect(service.exportScript({ plan })).toMatch(/^#!/);
}

const LINES = [
  'srun -N1,2 -n2 -w g[01-02] --gres=gpu:a100:1 --cpu-bind=v,map_cpu:0,1*2 --gpu-bind=mask_gpu:0x1 -m block:cyclic,Pack ./a',
  'srun -n2 -c2 --mem-bind=map_mem:0,1 --tres-per-task=cpu=2,gres/gpu=1 --tres-bind=gres/gpu:per_task:1 -B 1:1-2:* : -n1 a',
  'srun -n3 -m arbitrary -w ./hosts --mem=1G -t 1-0:30 --hint=nomultithread --export=NONE,A=1 sleep 10',
  'salloc -p c,all -C "[a*1&b*1]|(a&b)" --exclusive=user -S1 --switches=1@10 --begin=now+1hour',
  'sbatch --array=0-3:2%1 -d afterok:1+5,afterany:1?singleton -x g01 --signal=B:10@5 --wrap="srun -n1 a & wait"',
  'scontrol update NodeName=g[01-02] State=DRAIN Reason="a b" Gres=gpu:a100:1',
  'scontrol update JobId=1 NumNodes=1 TimeLimit=+10; scontrol -d show job 1; scontrol show step 1.0; scontrol suspend 1',
  'squeue -o "%.10i %j %N" -w g01 -j 1 -t R,PD; squeue -s -O stepid:.10,nodelist',
  'sinfo -N -n g[01-03] -O nodelist:10,cpus,gres; sinfo -o "%5D %G" -t idle; scontrol show node g01',
  'scancel -s 9 1.0 1_2 1+0; scancel -w g01',
];

const SCRIPT = `#!/bin/bash
#SBATCH -N2 -n4 --gres=gpu:2 # both
#SBATCH --time=10
nodes=($(scontrol show hostnames "$SLURM_JOB_NODELIST")); words="p q"
export OMP_NUM_THREADS=$((1 + 1)) SLURM_CPU_BIND=\${BIND:-cores}
step() { local n=$1; shift; srun -N1 -n$n -w \${nodes[$n - 1]} --exact \${words//p/r} "\${words%%q*}" "$@"; }
for i in {1..2}; do case $words in p*) step $i a & ;; *) break ;; esac; done
for ((i = 0; i < 2; i++)); do [[ $words == [op]* && $i -lt 1 ]] || srun -n$(seq 2 | wc -l) b; done
if [ -e file ]; then srun c; fi
sleep 1; wait $!
`;

describe('damaged', () => {
  it('command lines are answered, at the prompt and in a job', () => {
    const job = { kind: 'run', id: 'job', text: 'salloc -N2 -n4 -c2 --gres=gpu:2' } as const;
    const lines = fc.oneof(...LINES.map((line) => damaged(line, ['&', '|', '{', '$(x)', '+', '_', '.', '/', '@'])));
    const property = fc.property(lines, fc.boolean(), (text, inJob) => {
      expectAnswers([job, { kind: 'run', id: 'x', text, ...(inJob && { in: 'job' }) }]);
      expect(complete(text, loaded.cluster).from).toBeLessThanOrEqual(text.length);
      togglesFor(text, inJob);
    });
    fc.assert(property, fuzzSettings(3, 200));
  });

  it('batch scripts are answered', () => {
    const scripts = damaged(SCRIPT, [
      '&',
      '`',
      "'",
      '$(nproc)',
      '$X',
      '[@]',
      '{',
      '}',
      '!',
      '<<',
      '\n#SBATCH hetjob\n',
    ]);
    // So many turns are within the limit, and take their time.
    const short = scripts.filter((script) => !script.includes('65536'));
    const property = fc.property(short, (script) => expectAnswers([{ kind: 'run', id: 'x', text: 'sbatch', script }]));
    fc.assert(property, fuzzSettings(4, 100));
  });

  it('plans are refused, or else open, play and are saved again', () => {
    const plans = [samplePlan, JSON.parse(writePlan({ ...firstExample(), siteFiles: files }))];
    const texts = fc.oneof(
      damaged(JSON.stringify(samplePlan, null, 1)),
      ...plans.map((plan) => damagedJson(plan).map((json) => JSON.stringify(json) ?? '')),
    );
    const property = fc.property(texts, (text) => {
      const opened = service.readPlan({ text });
      if (!opened.ok) {
        expect(opened.problem.message).toMatch(/^(This|A newer)/);
        return;
      }
      const { plan } = opened.value;
      expect(service.readPlan({ text: service.writePlan({ plan }) })).toEqual(opened);
      expect(JSON.stringify(service.reportPlan({ plan, fixes: false }))).not.toMatch(LOST_VALUE);
    });
    fc.assert(property, fuzzSettings(5, 200));
  });

  it('recorded cases are refused, or else answered command by command', () => {
    const sample = {
      id: 'a',
      files,
      hardware: { cpuNumbering: 'threads-adjacent', sockets: 1, numaPerSocket: 2, l3PerSocket: 4, gpuCores: ['0-1'] },
      commands: [
        { run: 'salloc -N2 -n4 --gres=gpu:2' },
        {
          run: 'srun -n2 --exact --gpus-per-task=1 --mem-bind=local',
          in: 0,
          observe: ['memory-domains', 'components'],
        },
        { run: 'srun --jobid=@0 -n2 --cpu-bind=ldoms' },
        { end: 1, nodes: 'g[01]' },
        { run: 'scancel @0' },
        { end: 0 },
      ],
    };
    const property = fc.property(damagedJson(sample, ['@']), (json) => {
      const { data } = caseSchema.safeParse(json);
      if (!data) return;
      const { config, results } = replayCase(data);
      expect(results).toHaveLength(config === 'refused' ? 0 : data.commands.length);
    });
    fc.assert(property, fuzzSettings(6, 200));
  });

  it('output of a check is refused, or else set beside every step', () => {
    const sample = (name: string) => readFileSync(new URL(`../verify/samples/${name}`, import.meta.url), 'utf8');
    const opened = service.readPlan({ text: sample('two-nodes.json') });
    if (!opened.ok) throw new Error(opened.problem.message);
    const outputs = damaged(sample('two-nodes.out'), ['stepscope check', '\nsrun: error: x\n', '(IDX:', '0-8191']);
    const property = fc.property(outputs, (output) => {
      const result = service.importCheck({ plan: opened.value.plan, output });
      expect(JSON.stringify(result)).not.toMatch(LOST_VALUE);
      if (result.ok) expect(result.value.steps).toHaveLength(5);
    });
    fc.assert(property, fuzzSettings(7, 150));
  });
});
