import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createService, pictureSvg, queueDrawingOf, svgOf, upTo, type Plan, type PlanCommand } from '../../core/app';
import { tasksCsv } from '../features/inspector/task-text';

const service = createService();

/** In the texts below, each § becomes a marked secret, and each ¶ a mark of what goes by design. */
const [SECRET, SHOWN] = ['SECRET', 'SHOWN'];

/** The fields whose text goes by design. The export dialog shows each. */
const BY_DESIGN = [
  'title',
  'description',
  'caption',
  'question.text',
  'question.choices',
  'nodeType',
  'listed.gpus.type',
  'variants.name',
];
/** The fields that hold no words of the user's: ids, node names and choices from a fixed list. */
const NOT_FREE_TEXT = ['slurm', 'kind', 'id', 'in', 'target', 'part', 'nodes', 'drained', 'edits.name', 'line.text'];

const SETTINGS = [
  '# §', 'AccountingStoragePass=§', 'JobCompPass="§ §"', '#JobCompPass=§', 'SlurmctldHost=§(§)', 'SlurmUser=§',
  'AuthAltParameters=jwt_key=/§', 'Prolog=/§/§', 'StateSaveLocation=/§', 'SuspendProgram=/§', 'Licenses=§@§:4',
  'JobSubmitPlugins=§', 'SchedulerParameters=pack_serial_at_end,§=§', 'SlurmctldParameters=§', 'MpiParams=§,ports=1-9',
  'LaunchParameters=§', 'InteractiveStepOptions="--pty /§"', 'MaxStepCount=99 # §', 'DownNodes=n3 Reason="§ §"',
  'PartitionName=other Nodes=ALL AllowAccounts=§ AllowGroups=§ AllocNodes=§', 'Include /§/§.conf',
  'NodeName=m1 NodeAddr=§ NodeHostname=§ BcastAddr=§ Reason=§ \\\n  CPUs=2 # §',
]; // prettier-ignore

const OPTIONS = [
  '--comment=§', '--mail-user §', '-o /§/§.out', '-e§', '--chdir=/§', '--export=ALL,KEY=§,§', '--export §=§', '--wckey=§',
  '--extra=§', '--bb="§ §"', '--container=§', '--signal=§', '-J name¶', '-J "a-$KEY"', '-c1', '--comment="$KEY"',
]; // prettier-ignore

const PROGRAMS = [
  './a § --key=§', '/§/bin/program¶ $KEY', 'bash -c "./a §; sleep 9"', 'env KEY=§ ./a', '"./a §"', 'sleep 5 > § 2>§',
  './a "${LIST[@]}" $(cat /§)', '--§=§ ./a', '--key § ./a', '--mem § ./a', '-w /§/hosts ./a',
  '/§/pick.sh ./a §', 'bash -c "KEY=§ CUDA_VISIBLE_DEVICES=\\$SLURM_LOCALID exec /§/a §"', 'env CUDA_VISIBLE_DEVICES=GPU-§ ./a',
  'singularity exec --env KEY=§ -B /§ /§/§.sif taskset -c 1 ./a §', '--container-image=§ --container-mounts=/§ ./a §',
  'torchrun --nproc_per_node=2 --rdzv_id=§ --rdzv_endpoint §:1 /§/§.py --key §', '--multi-prog /§/ranks.conf §',
  'bash -c "KEY=§ srun --overlap -n1 --comment=§ ./a §"', 'numactl -C 0 /§/a §', 'bash /§/missing.sh §', 'timeout 9 python §.py',
]; // prettier-ignore

/** Each SRUN becomes a step. */
const LINES = [
  '# §', 'module load §', 'export KEY=§', 'export SLURM_JWT=§ SRUN_§_X=§', 'LIST=(§ §)', 'cd /§ || exit 1', '#SBATCH -J §',
  'SRUN # §', 'KEY=§ SRUN &', 'wait', 'SRUN | tee §', 'cat <<END\n§\nEND', 'out=$(SRUN)', './watch § & wait $!',
  'for i in § §; do SRUN; done', 'for i in 1 2; do srun -n$i ./a §; done', 'i=§', 'if [ "$KEY" != § ]; then SRUN; fi',
  'if [ -f /§ ]; then SRUN; fi', 'case § in §) echo §;; *) SRUN;; esac', 'run() { srun -n$1 ./a $2; }; run 1 §; run 2 §',
  'RUN="srun -n1 ./a §"; $RUN', 'eval "srun -n1 ./a §"', 'for p in §:1 §:2; do srun -n${p#*:} ./a; done',
  'srun -n $(wc -l < /§) ./a', 'srun -n ${RANKS:-$(cat §)} ./a $GIVEN', 'mpirun -x § ./a', 'export OMP_NUM_THREADS=§',
  'export SLURM_EXPORT_ENV=ALL,KEY=§', 'sbatch -n1 --wrap "KEY=§ srun ./a $KEY"', 'sleep §', 'while read §; do SRUN; done < §',
  'source /§/env.sh §', 'while read key n; do srun -n$n --overlap ./a $key; done < list', 'python /§/§.py --key § &',
  'echo § § | xargs -n1 -P2 srun -n1 --overlap ./a', 'parallel -j2 srun -n1 --overlap ./a ::: § § §', 'timeout 20 SRUN',
  'cat > own.sh <<END\n#!/bin/bash\nexport KEY=§ OMP_NUM_THREADS=2\nexec "\\$@"\nEND\nsrun -n1 ./own.sh ./a §',
  'export CUDA_VISIBLE_DEVICES=0 # §', 'mpirun -np 2 -x KEY=§ --mca § § /§/pick.sh ./a §', '#PBS -o § -M § -l walltime=9:00',
  'accelerate launch --config_file /§/launch.yaml --main_process_ip § §.py §',
]; // prettier-ignore

const TYPED = [
  '§', '[§@§ ~]$ srun -n1 ./a', 'squeue -u § -o "§ %i"', 'scancel -u § 9', 'scontrol update JobId=1 Comment=§',
  'scontrol update NodeName=n2 State=DRAIN Reason="§ §"', 'scontrol show node n1 §', 'sbatch -n1 /§/other.sh §', 'srun "§',
]; // prettier-ignore

const BESIDE = {
  'env.sh': 'export KEY=§ OMP_NUM_THREADS=3 # §\nsrun -n1 --overlap ./a §',
  'pick.sh': '#!/bin/bash\nKEY=§\nexport CUDA_VISIBLE_DEVICES=$SLURM_LOCALID\nexec taskset -c 0 "$@" §',
  'ranks.conf': '# §\n0 /§/a §',
  'launch.yaml': 'num_processes: 2\ndistributed_type: MULTI_GPU\nkey: §',
  list: '§ 1\n§ 2\n',
  '§.txt': '§',
};

const some = (texts: readonly string[], most: number) => fc.array(fc.constantFrom(...texts), { maxLength: most });

const step = fc
  .tuple(some(OPTIONS, 2), fc.constantFrom(...PROGRAMS))
  .map(([options, program]) => ['srun -n1 --overlap', ...options, program].join(' '));

const withSteps = (texts: readonly string[], most: number) =>
  fc.array(
    fc.tuple(fc.constantFrom(...texts), step).map(([line, srun]) => line.replace(/\bSRUN\b/, () => srun)),
    { minLength: 1, maxLength: most },
  );

const parts = fc.record({
  waits: fc.constantFrom(false, false, false, true),
  settings: some(SETTINGS, 8),
  included: some(SETTINGS.slice(0, -2), 3),
  options: some(OPTIONS, 3),
  // The first command ends the directives.
  script: withSteps(LINES, 8).map((lines) => ['set -e', ...lines]),
  typed: withSteps([...TYPED, ...LINES.filter((line) => !line.includes('\n'))], 5),
});

type Parts = typeof parts extends fc.Arbitrary<infer Value> ? Value : never;

/** It has every field that a plan can have. */
function planOf({ waits, settings, included, options, script, typed }: Parts): Plan {
  const files = {
    'slurm.conf': ['# §', ...settings, 'DefMemPerCPU=10\nGresTypes=gpu\nInclude /§/site/nodes.conf\n'].join('\n'),
    'site/nodes.conf': [
      ...included,
      'NodeName=n[1-3] CPUs=8 RealMemory=999 Gres=gpu:1 # §',
      'PartitionName=p Nodes=ALL Default=YES',
    ].join('\n'),
    'gres.conf': 'NodeName=n[1-3] Name=gpu File=/§/gpu0 # §',
    'cgroup.conf': 'CgroupMountpoint=/§\nConstrainCores=yes',
    hosts: 'n1 # §',
    'other.sh': '#!/§/bash\nsrun ./a §',
    '§.txt': '§',
  };
  const listed = { gpus: [{ cpus: '§', numa: 0, type: '¶', links: null }], gpuCores: ['§'] };
  const cluster = {
    files,
    hardware: [{ nodes: 'n3', nodeType: '¶', gpuCores: ['§'], listed }],
    paths: { 'slurm.conf': '§' },
    nodeStates: { drained: 'n3' },
  };
  const commands: PlanCommand[] = [
    {
      kind: 'run',
      id: 'c1',
      text: `salloc -n2 ${waits ? '--hold ' : ''}--comment=§`,
      caption: '¶',
      question: { text: '¶', choices: ['¶'], answer: 0 },
    },
    { kind: 'run', id: 'c2', in: 'c1', text: 'SLURM_JWT=§ srun -n1 ./a §', duration: 5, jobs: { '§': '§' } },
    ...typed.map((text, place) => ({ kind: 'run', id: `t${place}`, follows: true, text: `${text} # §` }) as const),
    { kind: 'end', id: 'c3', target: 'c2', part: 's:c2', nodes: 'n1', caption: '¶' },
    {
      kind: 'run',
      id: 'c4',
      text: `sbatch -n2 --gres=gpu:1 ${options.join(' ')} /§/job.sh §`,
      script: ['#!/§/bash', ...options.map((option) => `#SBATCH ${option} # §`), ...script].join('\n'),
      files: BESIDE,
      given: { $GIVEN: '§', '$(cat /§)': '§' },
      durations: { 3: 4, '§': 1 },
      lineIds: '§',
      removedLines: { 99: 'srun ./a §' },
    },
  ];
  const edits = [
    { kind: 'command', id: 'c2', text: 'srun -n2 ./a §' },
    {
      kind: 'file',
      name: 'cgroup.conf',
      lines: [{ line: { text: 'ConstrainCores=yes' }, to: 'ConstrainCores=no # §' }, { add: ['# §'] }],
    },
  ] as const;
  return {
    title: '¶',
    description: '¶',
    slurm: '26.05',
    cluster,
    commands,
    siteFiles: files,
    variants: [
      { name: '¶', edits },
      { name: '¶', cluster },
    ],
    workload: {
      seed: 1,
      jobs: 1,
      arrivalSeconds: 0,
      kinds: [{ flags: `-n1 ${options.join(' ')} -A §`, weight: 1, minutes: 1 }],
    },
  };
}

const MAPS = /^(files|siteFiles|paths|given|durations|removedLines|jobs)$/;

/** Fills in the marks, gives every object a field from a later release, and fails on a text that has no mark. */
function planted(plan: Plan): Plan {
  let count = 0;
  const filled = (text: string): string =>
    text.replace(/[§¶]/g, (mark) => `${mark === '§' ? SECRET : SHOWN}${count++}x`);
  function visit(value: unknown, path: string): unknown {
    if (Array.isArray(value)) return value.map((item) => visit(item, path));
    if (typeof value === 'string') {
      const isIn = (fields: readonly string[]): boolean => fields.some((field) => path.endsWith(`.${field}`));
      if (!isIn(NOT_FREE_TEXT))
        expect([path, value]).toEqual([path, expect.stringContaining(isIn(BY_DESIGN) ? '¶' : '§')]);
      return filled(value);
    }
    if (typeof value !== 'object' || value === null) return value;
    const fields = Object.entries(value).map(([name, field]) => [filled(name), visit(field, `${path}.${name}`)]);
    return Object.fromEntries(MAPS.test(path.replace(/.*\./, '')) ? fields : [...fields, [filled('§'), filled('§')]]);
  }
  return visit(plan, '') as Plan;
}

function picturesOf(plan: Plan): string[] {
  const simulation = service.simulateShared({ plan });
  const steps = simulation.work.map(({ key, text, phases }) => ({
    label: key,
    text,
    tasks: service.inspect({ plan, key, position: (phases[0]?.event ?? 0) + 1 })?.tasks ?? [],
  }));
  const positions = upTo(3).map((third) => Math.ceil((simulation.events.length * (third + 1)) / 4));
  return [
    JSON.stringify(simulation.work),
    tasksCsv(steps, simulation.cluster),
    ...positions.map((position) => pictureSvg(simulation, { position, title: plan.title })),
    ...positions.map((position) =>
      svgOf(queueDrawingOf(simulation, service.queue({ plan, position }), { position }), ''),
    ),
  ];
}

function checksOf(plan: Plan): string[] {
  return service
    .listCheckableJobs({ plan })
    .slice(0, 2)
    .flatMap(({ key }) => {
      const check = service.exportCheck({ plan, job: key });
      return check.ok ? [check.value] : [];
    });
}

const secretIn = (exported: string) => exported.match(new RegExp(`.{0,60}${SECRET}.{0,20}`, 'i'))?.[0];

describe('what is exported for other people', () => {
  it('holds no secret from any field of the plan, shows all that goes by design, and plays alike', () => {
    let checked = 0;
    fc.assert(
      fc.property(parts, (chosen) => {
        const plan = planted(planOf(chosen));
        const shared = service.sharePlan({ plan, variants: true, workload: true });
        const page = service.writePlan(shared);
        const checks = checksOf(plan);
        checked += checks.length;
        for (const exported of [page, service.exportScript({ plan, forOthers: true }), ...checks, ...picturesOf(plan)])
          expect(secretIn(exported)).toBeUndefined();
        const inDialog = JSON.stringify(shared.contents);
        expect(page.match(new RegExp(`${SHOWN}\\d+x`, 'g'))?.filter((mark) => !inDialog.includes(mark))).toEqual([]);
        expect(shared.playsAlike).toBe(true);
      }),
      { seed: 13, numRuns: Number(process.env.FUZZ_RUNS ?? 30), endOnFailure: true },
    );
    expect(checked).toBeGreaterThan(20);
  });

  it('holds no secret from any construct of a script, on a cluster that is fitted to it', () => {
    const heading = '#!/§/bash\n#SBATCH -n2 --gres=gpu:2 --mail-user=<§> --mem=<§>';
    const bodies = [
      PROGRAMS.filter((program) => !/^--(key|§|mem)|hosts/.test(program)).map(
        (program) => `srun -n1 --overlap ${program}`,
      ),
      LINES.map((line) => line.replace(/\bSRUN\b/, 'srun -n1 --overlap ./a §')),
    ];
    for (const body of bodies) {
      const script = [heading, ...body].join('\n');
      const command = { kind: 'run', id: 'c1', text: 'sbatch /§/job.sh', script, files: BESIDE } as const;
      const { commands } = planted({ commands: [command] } as Plan);
      const plan = service.fitPlan({ plan: { ...service.newPlan({ from: 'inferred' }), commands } });
      const shared = service.sharePlan({ plan });
      const forOthers = service.exportScript({ plan, forOthers: true });
      for (const exported of [service.writePlan(shared), forOthers, ...checksOf(plan), ...picturesOf(plan)])
        expect(secretIn(exported)).toBeUndefined();
      expect(service.simulate({ plan }).work.length).toBeGreaterThan(12);
      expect(shared.playsAlike).toBe(true);
    }
  });
});
