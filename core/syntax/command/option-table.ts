import { words } from '../../base/spelling';
import type { OptionName, OptionValues } from '../../model/options';
import type { Tool } from '../../model/request';
import * as bindings from './binding-values';
import { BINDING_PLUGIN_OPTIONS, PLUGIN_OPTIONS, RETIRED_OPTIONS } from './other-options';
import * as queue from './queue-values';
import { switches } from './switch-values';
import * as values from './values';
import type { ValueReader } from './values';

export interface OptionSpec {
  readonly name: string;
  readonly short: string | null;
  readonly argument: 'none' | 'required' | 'optional';
  readonly tools: readonly Tool[];
  readonly status: 'modelled' | 'not-modelled' | 'no-effect';
  readonly help: string;
  /** For one that is not modelled and seldom matters: it is named only then, once the plan has been played. */
  readonly namedWhen?: string;
  /** Where its value goes, and how it is read. */
  readonly target: { readonly option: OptionName; readonly reader: ValueReader<unknown> } | null;
  /** Set where it is not an option of any modelled release. */
  readonly source?:
    | { readonly kind: 'plugin'; readonly plugin: string }
    | { readonly kind: 'retired'; readonly successor: string | null }
    | { readonly kind: 'unknown' };
}

const TOOL_LETTERS = [
  ['a', 'salloc'],
  ['b', 'sbatch'],
  ['r', 'srun'],
] as const;

/** A signature is `name/x=@ar`: the short form, `=` for a value or `?` for an optional one, and the tools if not all. */
function spec(signature: string, status: OptionSpec['status'], help: string): OptionSpec {
  const [, name = '', short = null, argument, letters = 'abr'] =
    /^([\w-]+)(?:\/(\w))?([=?])?(?:@(\w+))?$/.exec(signature) ?? [];
  const tools = TOOL_LETTERS.filter(([letter]) => letters.includes(letter)).map(([, tool]) => tool);
  return {
    name,
    short,
    argument: argument === '=' ? 'required' : argument ? 'optional' : 'none',
    tools,
    status,
    help,
    target: null,
  };
}

function modelled<Name extends OptionName>(
  option: Name,
  form: string,
  reader: ValueReader<OptionValues[Name]>,
  help: string,
): OptionSpec {
  // A form that starts with a name of its own is another spelling of the option.
  return { ...spec(/^\w/.test(form) ? form : option + form, 'modelled', help), target: { option, reader } };
}

const { present, smallCount, anyText, gpuCounts, memory } = values;

const MODELLED: readonly OptionSpec[] = [
  modelled('nodes', '/N=', values.nodeCount, 'How many nodes, or a range'),
  modelled('ntasks', '/n=', values.taskCount, 'How many tasks'),
  modelled('cpus-per-task', '/c=', smallCount, 'CPUs for each task; in a step it implies --exact'),
  modelled('ntasks-per-node', '=', smallCount, 'Tasks on each node'),
  modelled('ntasks-per-node', 'tasks-per-node=', smallCount, 'The same as --ntasks-per-node'),
  modelled('ntasks-per-socket', '=', smallCount, 'The most tasks on a socket'),
  modelled('ntasks-per-core', '=', smallCount, 'The most tasks on a core'),
  modelled('ntasks-per-gpu', '=', smallCount, 'Tasks for each GPU; binds each task to one'),
  modelled('ntasks-per-gpu', 'ntasks-per-tres=', smallCount, 'The same as --ntasks-per-gpu'),
  modelled('whole', '@r', present, 'The step takes all of the job’s CPUs on its nodes'),
  modelled('exact', '@r', present, 'The step takes only the CPUs that it asks for'),
  modelled('overlap', '@r', present, 'The step shares CPUs, memory and GRES with other steps'),
  modelled(
    'exclusive',
    '?',
    values.oneOf(['exclusive', 'allocation', 'oversubscribe', 'user', 'mcs', 'topo'], 'exclusive'),
    'A job takes whole nodes; in a step it implies --exact',
  ),
  modelled('overcommit', '/O', present, 'More tasks than CPUs are allowed'),
  modelled('oversubscribe', '/s', present, 'The job may share CPUs, where the partition allows it'),
  modelled('mem', '=', memory, 'Memory on each node; 0 is all of it'),
  modelled('mem-per-cpu', '=', memory, 'Memory for each CPU'),
  modelled('mem-per-gpu', '=', memory, 'Memory for each GPU'),
  modelled('gres', '=', values.gresList, 'Generic resources on each node; none for a step without any'),
  modelled('gpus', '/G=', gpuCounts, 'GPUs in all'),
  modelled('gpus-per-node', '=', gpuCounts, 'GPUs on each node'),
  modelled('gpus-per-socket', '=', gpuCounts, 'GPUs on each socket; needs --sockets-per-node'),
  modelled('gpus-per-task', '=', gpuCounts, 'GPUs for each task; binds each task to its own'),
  modelled('cpus-per-gpu', '=', smallCount, 'CPUs for each GPU; in a step it implies --exact'),
  modelled('tres-per-task', '=', values.tresPerTask, 'CPUs and GRES for each task'),
  modelled(
    'gres-flags',
    '=',
    values.severalOf([
      'enforce-binding',
      'disable-binding',
      'one-task-per-sharing',
      'multiple-tasks-per-sharing',
      'allow-task-sharing',
    ]),
    'How strictly cores follow GRES',
  ),
  modelled('tres-bind', 'gpu-bind=', bindings.gpuBinding, 'Which GPUs each task sees'),
  modelled('tres-bind', '=', bindings.tresBinding, 'Which devices of any GRES each task sees'),
  modelled('accel-bind', '=@r', bindings.acceleratorBinding, 'Binds tasks to the closest GPUs or NICs'),
  modelled('cpu-bind', '=@r', bindings.cpuBinding, 'Which CPUs each task is bound to'),
  modelled('cpu-bind', 'cpu_bind=@r', bindings.cpuBinding, 'The same as --cpu-bind'),
  modelled('mem-bind', '=', bindings.memoryBinding, 'Which NUMA domains hold each task’s memory'),
  modelled(
    'hint',
    '=',
    values.severalOf(['compute_bound', 'memory_bound', 'multithread', 'nomultithread']),
    'Shorthand for thread use and binding',
  ),
  modelled('distribution', '/m=', values.distribution, 'The order of tasks over nodes, sockets and cores'),
  modelled('threads-per-core', '=', values.leastCount, 'How many threads of each core to use'),
  modelled('cores-per-socket', '=', values.leastCount, 'The least cores on a socket'),
  modelled('sockets-per-node', '=', values.leastCount, 'The least sockets on a node'),
  modelled('extra-node-info', '/B=', values.nodeLayout, 'Sockets, cores and threads at once'),
  modelled('mincpus', '=', smallCount, 'The least CPUs on each node'),
  modelled('core-spec', '/S=', values.offset, 'Cores on each node that are kept for the system'),
  modelled('thread-spec', '=', values.offset, 'Threads on each node that are kept for the system'),
  modelled('nodelist', '/w=', values.hosts, 'Nodes that must be used'),
  modelled('nodelist', 'nodefile/F=', values.nodeFile, 'A file of nodes that must be used'),
  modelled('exclude', '/x=', values.hosts, 'Nodes that must not be used'),
  modelled('relative', '/r=@r', values.offset, 'Starts the step at this node of the job'),
  modelled('partition', '/p=', values.names, 'The partition, or several to try'),
  modelled('constraint', '/C=', anyText, 'Features that the nodes must have'),
  modelled('prefer', '=', anyText, 'Features to try first'),
  modelled('batch', '=@b', anyText, 'Features of the node that runs the script'),
  modelled('contiguous', '', present, 'The nodes must be consecutive'),
  modelled('spread-job', '', present, 'Uses as many nodes as it can'),
  modelled('switches', '=', switches, 'The most leaf switches, and how long to wait for so few'),
  modelled('segment', '=', values.offset, 'Places the nodes in groups of this size, each within a block'),
  modelled('spread-segments', '', present, 'No two segments share a base block'),
  modelled('consolidate-segments', '', present, 'All segments lie in one larger block'),
  modelled('use-min-nodes', '', present, 'Prefers the low end of a node range'),
  modelled('tmp', '=', memory, 'The least temporary disk on a node'),
  modelled('time', '/t=', values.timeLimit, 'The time limit'),
  modelled('time-min', '=', values.timeLimit, 'The least time limit that will do'),
  modelled('begin', '/b=', queue.moment, 'The earliest time to start'),
  modelled('deadline', '=', queue.moment, 'Gives up unless the job can end by then'),
  modelled('account', '/A=', anyText, 'The account to charge, whose limits and shares apply'),
  modelled('qos', '/q=', anyText, 'The quality of service, with its limits and priority'),
  modelled('reservation', '=', anyText, 'Runs in this reservation'),
  modelled('licenses', '/L=', queue.licences, 'Licences that the job holds while it runs'),
  modelled('nice', '?', queue.nice, 'Lowers the priority by so much; 100 by default'),
  modelled('priority', '=', queue.priority, 'Sets the priority, for an admin'),
  modelled('uid', '=@b', anyText, 'Submits as this user, for root'),
  modelled('clusters', '/M=', values.names, 'The cluster, or several to pick the soonest from'),
  modelled('clusters', 'cluster=', values.names, 'The same as --clusters'),
  modelled('immediate', '/I?@ar', present, 'Gives up instead of waiting'),
  modelled('hold', '/H', present, 'Stays pending until released'),
  modelled('dependency', '/d=', anyText, 'Waits for other jobs'),
  modelled('array', '/a=@b', values.arrayIndexes, 'Submits one job for each index'),
  modelled('no-kill', '/k?', present, 'The job outlives a failed node'),
  modelled('requeue', '?@b', present, 'The job is queued again after a node fails'),
  modelled('no-requeue', '@b', present, 'The job is never queued again'),
  modelled('job-name', '/J=', anyText, 'A name'),
  modelled('jobid', '=@r', values.jobId, 'Starts the step in this job, from outside it'),
  modelled('het-group', '=@r', values.components, 'The components of a heterogeneous job to run in'),
  modelled('het-group', 'pack-group=@r', values.components, 'The same as --het-group'),
  modelled('async', '@r', present, 'Queues the step and returns at once; the job needs --stepmgr'),
  modelled('stepmgr', '', present, 'The job’s first node manages its steps'),
  modelled('interactive', '@r', present, 'The job’s interactive step, which takes no resources'),
  modelled('external-launcher', '?@r', present, 'A step for an MPI launcher, which takes no resources'),
  modelled('resv-ports', '?', values.ports, 'Ports to reserve for the step'),
  modelled('no-shell', '@a', present, 'Allocates without starting a shell'),
  modelled('test-only', '@br', present, 'Says when and where the job would start'),
  modelled('export', '=@br', anyText, 'Which variables are passed on'),
  modelled('wrap', '=@b', anyText, 'A command line to run as the script'),
  modelled('kill-on-invalid-dep', '=@b', values.oneOf(['yes', 'no']), 'Cancels the job if its dependency fails'),
  modelled('preserve-env', '/E@r', present, 'Tasks keep the job’s counts of nodes and tasks in their variables'),
  modelled('help', '/h', present, 'Prints help, and submits nothing'),
  modelled('help', 'usage', present, 'Prints the options, and submits nothing'),
  modelled('help', 'version/V', present, 'Prints the release, and submits nothing'),
  // These two change how the rest is read, and have no value of their own.
  spec('multi-prog@r', 'modelled', 'The program is a file that names one for each task'),
  spec('ignore-pbs@b', 'modelled', 'Passes over the script’s #PBS and #BSUB lines'),
];

const namedWhen = (when: string, read: OptionSpec): OptionSpec => ({
  ...read,
  status: 'not-modelled',
  namedWhen: when,
});

const SELDOM_MATTERING: readonly OptionSpec[] = [
  namedWhen(
    'its interval for tasks is 0, or longer than JobAcctGatherFrequency',
    modelled('acctg-freq', '=', anyText, 'Refusing a job whose memory is sampled too seldom is not modelled'),
  ),
  namedWhen(
    'the job runs until the signal is due',
    modelled('signal', '=', anyText, 'A signal before the time limit is not modelled'),
  ),
  namedWhen('a script runs it', modelled('wait', '/W@b', anyText, 'Waiting for the job to end is not modelled')),
  namedWhen(
    'tasks exit on only some nodes',
    modelled('wait', '/W=@r', anyText, 'Ending a step after its first task exits is not modelled'),
  ),
  namedWhen(
    'PrologFlags lacks X11',
    modelled('x11', '?@ar', present, 'Refusing a job that cannot forward X11 is not modelled'),
  ),
];

const NOT_MODELLED: Readonly<Record<string, string>> = {
  'resources=': 'Hierarchical resources are not modelled',
  'cluster-constraint=': 'The features of a federation’s clusters are not modelled',
  'bb= bbf=': 'Burst buffers are not modelled',
  'mcs-label=': 'MCS labels are not modelled',
  'no-allocate/Z@r external@b': 'Work outside an allocation is not modelled',
  'network=': 'Network resources are not modelled',
  'mem-update=': 'Changing a running job’s memory is not modelled',
  'extra=': 'Extra constraints are not modelled',
  'export-file=@b': 'The variables that the file sets are not modelled',
  'reboot gid=@b': 'Slurm takes it only from an admin, and what it then does is not modelled',
};

const NO_EFFECT = `bcast?@r bcast-exclude=@r bell@a chdir/D= comment= compress?@r container=
  container-id= container-type= context= cpu-freq= delay-boot= disable-status/X@r epilog=@r error/e=@br get-user-env?@ab
  gpu-freq= ignore-signals=@r input/i=@br kill-command/K?@a kill-on-bad-exit/K?@r label/l@r mail-type= mail-user= mpi=@r
  msg-timeout=@r no-bell@a oom-kill-step? open-mode=@br output/o=@br parsable@br power= profile= prolog=@r propagate?@br pty?@r
  quiet/Q quit-on-interrupt@r send-libs?@r slurmd-debug=@r task-epilog=@r threads/T=@r treewidth=@r unbuffered/u@r
  verbose/v wait-all-nodes=@ab wait-for-children@r wckey=`;

const SLURMS_OWN: readonly OptionSpec[] = [
  ...MODELLED,
  // Only its path is read, since a relative one fails the step.
  {
    ...modelled('task-prolog', '=@r', anyText, 'The variables that a task prolog sets are not modelled'),
    status: 'not-modelled',
  },
  ...SELDOM_MATTERING,
  ...Object.entries(NOT_MODELLED).flatMap(([signatures, help]) =>
    words(signatures).map((signature) => spec(signature, 'not-modelled', help)),
  ),
  ...words(NO_EFFECT).map((signature) => spec(signature, 'no-effect', 'Has no effect on placement')),
];

const ofPlugins = (
  plugins: Readonly<Record<string, string>>,
  status: OptionSpec['status'],
  help: (plugin: string) => string,
): OptionSpec[] =>
  Object.entries(plugins).flatMap(([plugin, signatures]) =>
    words(signatures).map((signature) => ({
      ...spec(signature, status, help(plugin)),
      source: { kind: 'plugin', plugin },
    })),
  );

function retired([signature, successor]: readonly [string, string | null]): OptionSpec {
  const { status = 'no-effect', target = null } = SLURMS_OWN.find(({ name }) => name === successor) ?? {};
  const help = `Slurm refuses it${successor ? `; read as --${successor}` : ''}`;
  return { ...spec(signature, status, help), target, source: { kind: 'retired', successor } };
}

/** Every option of salloc, sbatch and srun, in any release. It drives the parser, completion and the manual. */
export const OPTIONS: readonly OptionSpec[] = [
  ...SLURMS_OWN,
  ...ofPlugins(PLUGIN_OPTIONS, 'no-effect', (plugin) => `Belongs to ${plugin}`),
  ...ofPlugins(
    BINDING_PLUGIN_OPTIONS,
    'not-modelled',
    (plugin) => `What ${plugin} makes of the binding is not modelled`,
  ),
  ...Object.entries(RETIRED_OPTIONS).map(retired),
];

const byTool = (tool: Tool): OptionSpec[] => OPTIONS.filter(({ tools }) => tools.includes(tool));

export const OPTIONS_OF: Readonly<Record<Tool, readonly OptionSpec[]>> = {
  salloc: byTool('salloc'),
  sbatch: byTool('sbatch'),
  srun: byTool('srun'),
};

/** `-np 4` and `-nodes=2` are read as -n with the values `p` and `odes=2`. Says what was meant; null for other values. */
export function slipOfDashes({ short }: OptionSpec, value: string): string | null {
  const word = `${short}${value}`.replace(/[=\d].*/, '');
  if (word === 'np') return '-np is mpirun’s: write -n.';
  return OPTIONS.some(({ name }) => name === word) ? `--${word} needs two dashes.` : null;
}
