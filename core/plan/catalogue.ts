import fiveSteps from '../../assets/examples/five-steps.json';
import alpsEiger from '../../assets/presets/alps-eiger.json';
import alpsGh200 from '../../assets/presets/alps-gh200.json';
import archer2 from '../../assets/presets/archer2.json';
import dgxA100 from '../../assets/presets/dgx-a100.json';
import dgxH100 from '../../assets/presets/dgx-h100.json';
import frontier from '../../assets/presets/frontier.json';
import gb200Nvl72 from '../../assets/presets/gb200-nvl72.json';
import h100Tree from '../../assets/presets/h100-tree.json';
import juwelsBooster from '../../assets/presets/juwels-booster.json';
import lumiC from '../../assets/presets/lumi-c.json';
import lumiG from '../../assets/presets/lumi-g.json';
import perlmutterCpu from '../../assets/presets/perlmutter-cpu.json';
import perlmutterGpu from '../../assets/presets/perlmutter-gpu.json';
import twoSocketCpu from '../../assets/presets/two-socket-cpu.json';
import { CURRENT_RELEASE } from '../releases/release';
import type { Plan } from './plan';
import { planFromJson } from './plan-file';

/** Models of real machines, by the name that `--cluster` takes. Each is an ordinary plan file. */
const PRESETS = new Map<string, unknown>([
  ['dgx-h100', dgxH100],
  ['dgx-a100', dgxA100],
  ['gb200-nvl72', gb200Nvl72],
  ['h100-tree', h100Tree],
  ['frontier', frontier],
  ['lumi-g', lumiG],
  ['alps-gh200', alpsGh200],
  ['perlmutter-gpu', perlmutterGpu],
  ['juwels-booster', juwelsBooster],
  ['archer2', archer2],
  ['lumi-c', lumiC],
  ['alps-eiger', alpsEiger],
  ['perlmutter-cpu', perlmutterCpu],
  ['two-socket-cpu', twoSocketCpu],
]);

export interface Preset {
  readonly id: string;
  readonly plan: Plan;
}

function shipped(json: unknown): Plan {
  const opened = planFromJson(json);
  if (!opened.ok) throw new Error(opened.problem.message);
  return opened.value.plan;
}

export const presets = (): Preset[] => [...PRESETS].map(([id, json]) => ({ id, plan: shipped(json) }));

export const PRESET_IDS: readonly string[] = [...PRESETS.keys()];

export const presetNamed = (id: string | undefined): Preset | undefined =>
  id !== undefined && PRESETS.has(id) ? { id, plan: shipped(PRESETS.get(id)) } : undefined;

export const firstExample = (): Plan => shipped(fiveSteps);

const BLANK_SLURM_CONF = `ClusterName=cluster
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
TaskPlugin=task/cgroup,task/affinity
DefMemPerCPU=1024

NodeName=node[1-2] Sockets=1 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=65536

PartitionName=main Nodes=ALL Default=YES
`;

/** The least that Slurm starts with, to draw on. */
export const newPlan = (): Plan => ({
  title: 'Untitled',
  slurm: CURRENT_RELEASE,
  cluster: {
    files: {
      'slurm.conf': BLANK_SLURM_CONF,
      'gres.conf': '',
      'cgroup.conf': 'ConstrainCores=yes\nConstrainDevices=yes\n',
    },
    hardware: [],
  },
  commands: [],
});
