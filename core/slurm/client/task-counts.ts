import { unique } from '../../base/lists';
import { isHostFunction } from '../../model/host-functions';
import { isInherited, type Options } from '../../model/options';
import type { Distribution, Tool } from '../../model/request';
import type { ReleaseRules } from '../../releases/rules';
import type { ThreadUse } from './thread-use';

/** Nodes and tasks as the command reconciles them before it asks. */
export interface TaskCounts {
  readonly minNodes: number;
  /** Null where there is no upper bound. */
  readonly maxNodes: number | null;
  /** By `-N`, its variable or `-w`. */
  readonly nodesSet: boolean;
  readonly tasks: number;
  /** Given, or worked out from something that was. */
  readonly tasksSet: boolean;
  /** Given by `-n` or its variable. */
  readonly tasksWritten: boolean;
  readonly tasksPerNode: number | null;
  readonly warnings: readonly string[];
}

interface NodeRange {
  readonly min: number;
  readonly max: number | null;
}

/** A command with its layout. */
interface Command {
  readonly options: Options;
  readonly tool: Tool;
  readonly arbitrary: boolean;
  /** An srun that packs its tasks on as few of the job's nodes as they need. */
  readonly packs: boolean;
}

/** Under `-m arbitrary` srun takes its counts from the list of nodes, and not from the job's variables. */
const listOverrules = ({ options, tool, arbitrary }: Command, name: 'nodes' | 'ntasks'): boolean =>
  arbitrary && (options[name] === undefined || (tool === 'srun' && isInherited(options[name])));

/** Only the controller knows what `block{b1}` and the like stand for, so the command counts no nodes by such a `-w`. */
export const callsHostFunction = ({ nodelist }: Options): boolean => isHostFunction(nodelist?.text ?? '');

/** `-w` with no `-N` asks for at least the nodes listed, and under `-m arbitrary` for just those. */
function nodesAsked(command: Command): NodeRange | null {
  const { nodes, nodelist } = command.options;
  const listed = nodelist && !callsHostFunction(command.options) && unique(nodelist.value).length;
  if (listOverrules(command, 'nodes')) return listed ? { min: listed, max: listed } : null;
  if (nodes) return { min: command.packs ? 1 : nodes.value.min, max: nodes.value.max || null };
  return listed ? { min: listed, max: null } : null;
}

const tasksAsked = (command: Command): number | null =>
  (listOverrules(command, 'ntasks') ? command.options.nodelist?.value.length : command.options.ntasks?.value) ?? null;

/** No node goes without a task. */
function cutDownTo(tasks: number, { min, max }: NodeRange): NodeRange {
  return tasks < min ? { min: tasks, max: tasks } : { min, max: max && Math.min(max, tasks) };
}

/**
 * With a fixed number of nodes and no count of tasks, there is a task for each socket, core and thread that is asked
 * for. salloc and sbatch multiply by any of the three, and srun only by all of them.
 */
function tasksByLayout(nodes: number, use: ThreadUse, tool: Tool): number | null {
  const factors = [use.socketsPerNode, use.coresPerSocket, use.threadsPerCore].filter((factor) => factor !== null);
  return factors.length >= (tool === 'srun' ? 3 : 1) ? factors.reduce((tasks, factor) => tasks * factor, nodes) : null;
}

/** Whether srun drops `--ntasks-per-node` as too low for its tasks. A job of its own is left for the controller to refuse. */
function outgrows({ options, packs }: Command, tasks: number, perNode: number, { max }: NodeRange): boolean {
  const room = packs ? 1 : options.jobid && max;
  return tasks > (room ?? Infinity) * perNode;
}

export function reconcileCounts(
  options: Options,
  use: ThreadUse,
  distribution: Distribution,
  tool: Tool,
  rules: ReleaseRules,
): TaskCounts {
  const packs = tool === 'srun' && distribution.pack === true && isInherited(options.nodes);
  const command: Command = { options, tool, arbitrary: distribution.nodes === 'arbitrary', packs };
  const [asked, given] = [nodesAsked(command), tasksAsked(command)];
  const perNode = options['ntasks-per-node']?.value ?? null;
  const both = asked !== null && given !== null;
  const nodes = both ? cutDownTo(given, asked) : (asked ?? { min: 1, max: null });
  const lowered = both && nodes.min < asked.min;

  // srun weighs `--ntasks-per-node` against the other two. With nodes of its own choosing, it beats the job's task count.
  const weighs = tool === 'srun' && both && perNode !== null;
  const dropsTasks = weighs && isInherited(options.ntasks) && (lowered || !isInherited(options.nodes));
  const dropsPerNode =
    weighs &&
    !dropsTasks &&
    (rules.dropsUnevenTasksPerNode
      ? perNode !== Math.floor(given / nodes.min)
      : outgrows(command, given, perNode, nodes));

  const fixedSize = (asked !== null || options['extra-node-info']) && (nodes.max ?? nodes.min) === nodes.min;
  const oneEach = fixedSize && perNode === null ? Math.max(1, nodes.min) : null;
  const implied =
    tool === 'srun' && perNode !== null ? nodes.min * perNode : oneEach && tasksByLayout(oneEach, use, tool);
  const tasks = (dropsTasks ? null : given) ?? implied;
  return {
    minNodes: nodes.min,
    maxNodes: nodes.max,
    nodesSet: asked !== null,
    tasks: tasks ?? oneEach ?? options.ntasks?.value ?? 1,
    tasksSet: tasks !== null,
    tasksWritten: options.ntasks !== undefined && !dropsTasks,
    tasksPerNode: dropsPerNode ? null : perNode,
    warnings: [
      ...(lowered ? [`can't run ${given} processes on ${asked.min} nodes, setting nnodes to ${given}`] : []),
      ...(dropsPerNode && given > perNode
        ? [`can't honor --ntasks-per-node set to ${perNode} which doesn't match the requested tasks ${given}`]
        : []),
    ],
  };
}
