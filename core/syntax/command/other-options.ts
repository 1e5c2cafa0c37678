import { words } from '../../base/spelling';

/** Options that sites add through SPANK plugins, by the plugin, in the option table's notation. */
export const PLUGIN_OPTIONS: Readonly<Record<string, string>> = {
  'the pyxis plugin': `container-image= container-mounts= container-workdir= container-name= container-save= container-env=
    container-mount-home no-container-mount-home container-remap-root no-container-remap-root container-entrypoint
    no-container-entrypoint container-entrypoint-log container-writable container-readonly`,
  'the uenv plugin': 'uenv= view= repo= uenv-file= uenv-mount= uenv-passthrough= no-default-view',
  'CSCS’s Container Engine': 'environment=',
  'the Shifter plugin': 'image= volume= imagevolume= module= ccm',
  'the singularity-exec plugin':
    'singularity-container= singularity-bind= singularity-args= singularity-no-bind-defaults',
  'the X11 plugin': 'x11?@b',
  'the AUKS plugin': 'auks=',
  'JSC’s plugins': 'gpufreq= globres= disable-dcgm disable-perfparanoid disable-turbomode cuda-mps forward-x',
  'the EAR plugin': 'ear= ear-policy= ear-policy-th= ear-cpufreq= ear-verbose= ear-user-db= ear-mpi-dist= ear-tag=',
  'the GPU compute mode plugin': 'gpu_cmode=',
  'HPE’s power plugin': 'gpu-srange= gpu-power-cap=',
  'CSCS’s power plugin': 'power-cap=',
  'NERSC’s perf plugin': 'perf=',
  'the Spindle plugin': 'spindle?',
  'the QRMI plugin': 'qpu=',
};

/** Plugins that bind tasks themselves, after Slurm has. */
export const BINDING_PLUGIN_OPTIONS: Readonly<Record<string, string>> = {
  'the mpibind plugin': 'mpibind?',
  'the auto-affinity plugin': 'auto-affinity=',
};

/** Options that Slurm once took and every modelled release refuses, each with the option that took its place, if one did. */
export const RETIRED_OPTIONS: Readonly<Record<string, string | null>> = {
  'workdir=': 'chdir',
  share: 'oversubscribe',
  'mem_bind=': 'mem-bind',
  'mincores=': 'cores-per-socket',
  'minsockets=': 'sockets-per-node',
  'minthreads=': 'threads-per-core',
  'checkpoint=': null,
  'checkpoint-dir=': null,
  'restart-dir=@r': null,
  'uid=@ar': null,
  'gid=@ar': null,
};

/** What people write from memory or from another scheduler, by the option that they mean. */
const MISNOMERS: Readonly<Record<string, string>> = {
  time: 'walltime wall-time runtime timelimit time-limit',
  partition: 'queue',
  mem: 'memory mem-per-node ram',
  'job-name': 'name',
  account: 'project allocation',
  'mail-user': 'email email-user',
  ntasks: 'np nprocs num-tasks',
  'ntasks-per-node': 'ppn',
  'cpus-per-task': 'ncpus num-cpus cores-per-task threads-per-task',
  nodes: 'num-nodes',
  gpus: 'num-gpus',
  constraint: 'feature features',
  output: 'stdout log',
  error: 'stderr',
};

export const optionMeantBy = (name: string): string | undefined =>
  Object.keys(MISNOMERS).find((option) => words(MISNOMERS[option] ?? '').includes(name.replaceAll('_', '-')));

/** Passing over an unknown option with such a name would drop a part of the request. */
export const namesResource = (name: string): boolean =>
  /node|task|cpu|core|thread|socket|gpu|gres|mem|time|partition|bind|proc|rank|exclusive/i.test(name);

const MAIL_TYPE =
  /(^|,)(none|begin|end|fail|requeue|all|invalid_depend|stage_out|time_limit(_[589]0)?|array_tasks)(,|$)/i;
const SIGNAL =
  /^([BR]{1,2}:)?(\d+|(SIG)?(HUP|INT|QUIT|ABRT|KILL|ALRM|TERM|CHLD|USR[12]|PIPE|URG|CONT|STOP|TSTP|TTIN|TTOU|XCPU))(@\d*)?$/i;

export const ASSUMED = 'What is shown assumes that you have.';

/** What Slurm says of a value that does not change placement, so that the work is shown all the same. */
export function objectionTo(tool: string, option: string, value: string): string | null {
  if (option === 'mail-type' && !MAIL_TYPE.test(value))
    return `${tool} refuses this --mail-type. Name events, such as END,FAIL. ${ASSUMED}`;
  if (option === 'signal' && !SIGNAL.test(value))
    return `${tool} refuses this --signal. Write it like B:USR1@60. ${ASSUMED}`;
  return null;
}

export const retirement = (tool: string, name: string, successor: string | null): string =>
  `${tool} refuses --${name}, which much older releases took. ${successor ? `Write --${successor}` : 'Take it out'}. ${ASSUMED}`;
