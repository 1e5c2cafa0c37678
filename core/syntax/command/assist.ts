import { LIMITS } from '../../base/limits';
import { unique, upTo } from '../../base/lists';
import type { Cluster } from '../../model/cluster';
import type { Tool } from '../../model/request';
import { unitsOf } from '../../model/topology';
import { SLURM_COMMANDS } from '../shell/actions';
import { changeFlags, findCommand } from './edit-flags';
import { OPTIONS_OF, type OptionSpec } from './option-table';
import { unmetProviso } from './release-options';
import { optionsIn } from './tool-flags';

export interface Completion {
  readonly label: string;
  readonly detail: string;
}

export interface Completions {
  /** Where the word that they would replace starts. */
  readonly from: number;
  readonly options: readonly Completion[];
}

const COMMAND_HELP: Readonly<Record<(typeof SLURM_COMMANDS)[number], string>> = {
  salloc: 'Get a job and a shell in it',
  sbatch: 'Submit a batch job',
  srun: 'Start a step',
  scancel: 'Cancel a job or a step',
  scontrol: 'Show or change jobs, nodes and reservations',
  squeue: 'List jobs',
  sinfo: 'List nodes',
  sprio: 'List the priorities of pending jobs',
  sshare: 'List shares and usage',
};

const CONTROL_LINES = [
  'show job',
  '-d show job',
  'show step',
  'show node',
  'show partition',
  'show reservation',
  'show topology',
  'create reservation StartTime=now Duration=60 Users=root Nodes=',
  'suspend',
  'resume',
  'requeue',
  'hold',
  'release',
  'update JobId=',
  'update NodeName=',
];

/** Those that fill a base block evenly, and then the larger blocks. */
function segmentSizes({ topologies }: Cluster): number[] {
  const sizes = topologies.flatMap((topology) => {
    const [base = 0, ...larger] = topology.plugin === 'block' ? topology.sizes : [];
    const parts = upTo(Math.min(base, LIMITS.nodes) + 1).filter((size) => base % size === 0);
    return [...parts, ...larger];
  });
  return unique(sizes).sort((a, b) => a - b);
}

const MOST_HOSTS = 200;

/** Nodes, and the switches or blocks of the default topology as the functions that stand for their nodes. */
function hostNames({ nodes, topologies: [topology] }: Cluster): string[] {
  const word = topology?.plugin === 'tree' ? 'switch' : 'block';
  const units = (topology ? unitsOf(topology) : []).slice(0, MOST_HOSTS).map(({ name }) => `${word}{${name}}`);
  return [...nodes.slice(0, MOST_HOSTS).map(({ name }) => name), ...units];
}

function valuesOf({ name, target }: OptionSpec, cluster: Cluster): readonly string[] {
  if (name === 'partition') return cluster.partitions.map((partition) => partition.name);
  if (name === 'qos') return [...(cluster.accounting.database?.qos.keys() ?? [])];
  if (name === 'account') return [...new Set(cluster.accounting.database?.associations.map(({ account }) => account))];
  if (name === 'licenses') return [...cluster.settings.scheduling.licences.keys()];
  if (name === 'nodelist' || name === 'exclude') return hostNames(cluster);
  if (name === 'constraint' || name === 'prefer')
    return [...new Set(cluster.nodeTypes.flatMap(({ features }) => features))];
  if (name === 'segment') return segmentSizes(cluster).map(String);
  if (name !== 'gres') return target?.reader.choices ?? [];
  const kinds = cluster.nodeTypes.flatMap(({ gres }) =>
    gres.flatMap((own) => [`${own.name}:1`, ...own.types.map((type) => `${own.name}:${type.name}:1`)]),
  );
  return [...new Set(kinds), 'none'];
}

const plain = (labels: readonly string[]): Completion[] => labels.map((label) => ({ label, detail: '' }));

/** What could follow the text before the cursor. */
export function complete(before: string, cluster: Cluster): Completions {
  const word = /\S*$/.exec(before.slice(-200))?.[0] ?? '';
  const from = before.length - word.length;
  const lead = before.slice(0, from);
  if (/^\s*(\w+=\S*\s+)*$/.test(lead))
    return { from, options: SLURM_COMMANDS.map((label) => ({ label, detail: COMMAND_HELP[label] })) };
  if (/^\s*scontrol\s+$/.test(lead)) return { from, options: plain(CONTROL_LINES) };
  const command = findCommand(lead);
  if (!command) return { from, options: [] };
  const { rules } = cluster.settings;
  const specs = optionsIn(rules, command.tool);
  const [, name] = /^--([\w-]+)=/.exec(word) ?? [];
  const [, short] = /\s-(\w)\s+$/.exec(lead) ?? [];
  const spec = specs.find((candidate) =>
    name === undefined ? candidate.short === short && candidate.argument === 'required' : candidate.name === name,
  );
  if (spec) {
    const option = spec.target?.option ?? spec.name;
    const taken = valuesOf(spec, cluster).filter((value) => !unmetProviso(rules, command.tool, option, value));
    return { from: from + (name === undefined ? 0 : name.length + 3), options: plain(taken) };
  }
  const shown = word.startsWith('--')
    ? specs.filter(({ status, source }) => source?.kind !== 'retired' && (status === 'modelled' || word.length > 4))
    : [];
  return {
    from,
    options: shown.map((option) => ({
      label: `--${option.name}${option.argument === 'required' ? '=' : ''}`,
      detail: option.help,
    })),
  };
}

export interface Toggle {
  readonly name: string;
  readonly help: string;
  readonly on: boolean;
  /** The command once it is clicked. */
  readonly text: string;
}

const STEP_TOGGLES = ['whole', 'exact', 'overlap', 'exclusive', 'overcommit'];
const JOB_TOGGLES = ['exclusive', 'oversubscribe', 'overcommit', 'spread-job', 'contiguous'];
const RIVALS: Readonly<Record<string, readonly string[]>> = {
  whole: ['exact', 'exclusive'],
  exact: ['whole'],
  overlap: ['exclusive'],
  exclusive: ['overlap', 'whole', 'oversubscribe'],
  oversubscribe: ['exclusive'],
};

/** The switches beside the command bar. They are read from the text, so the two cannot disagree. */
export function togglesFor(typed: string, inJob: boolean): Toggle[] {
  const fallback: Tool = inJob ? 'srun' : 'salloc';
  const text = typed.trim() === '' ? fallback : typed;
  const command = findCommand(text);
  if (!command) return [];
  return (command.tool === 'srun' && inJob ? STEP_TOGGLES : JOB_TOGGLES).map((name) => {
    const on = command.flags.some(({ spec }) => spec.name === name);
    const changes = on
      ? { [name]: null }
      : { ...Object.fromEntries((RIVALS[name] ?? []).map((rival) => [rival, null])), [name]: true as const };
    return {
      name,
      on,
      help: OPTIONS_OF[command.tool].find((spec) => spec.name === name)?.help ?? '',
      text: changeFlags(text, command, changes),
    };
  });
}
