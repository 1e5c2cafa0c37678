import { at, cached, unique } from '../base/lists';
import { baseName } from '../base/paths';
import { formatRanges } from '../base/ranges';
import type { ClusterNode, NodeType } from '../model/cluster';
import type { Process } from '../model/process';
import type { StepRecord } from '../simulate/records';
import { processesOf } from '../simulate/steps/processes';
import { isHousekeeping } from '../syntax/shell/housekeeping';

/** What finally runs of a step on one node. */
export interface NodeProcesses {
  readonly node: ClusterNode;
  readonly processes: readonly Process[];
  /** The launcher's, where one started the process. */
  readonly rankOf: (place: number) => number;
}

/** Nodes on which the same processes run share one list. */
export function processesByNode(step: StepRecord): NodeProcesses[] {
  const lists = new Map<Process | undefined, Process[]>();
  return processesOf(step).map(({ node, processes: placed }) => {
    const own = placed.map(({ process }) => process);
    const earlier = lists.get(own[0]);
    const processes =
      earlier?.length === own.length && earlier.every((one, place) => one === own[place]) ? earlier : own;
    lists.set(own[0], processes);
    return { node, processes, rankOf: (place) => at(placed, place).process.worker?.rank ?? at(placed, place).rank };
  });
}

/** The names of the programs that a step finally runs. A script that only tidies up goes by its own name. */
export function programsOf(step: StepRecord): string[] {
  const lists =
    step.name.endsWith('.sh') && isTrifling(step) ? [] : unique(processesByNode(step).map((one) => one.processes));
  const names = unique(lists.flat().map(({ program }) => baseName(program))).filter(Boolean);
  return names.length > 0 ? names : [baseName(step.name) || 'the program'];
}

export const programOf = (step: StepRecord): string => at(programsOf(step), 0);

/** `srun hostname` and the like care neither where they run nor on what. */
export function isTrifling(step: StepRecord): boolean {
  const programs = processesOf(step)[0]?.processes.map(({ process }) => process.program) ?? [];
  // `sleep` stands in for real work in examples, and nvidia-smi is run to see the GPUs.
  return programs.length > 0 && programs.every((name) => !/^$|^sleep$|-smi$/.test(name) && isHousekeeping([name]));
}

export type ProcessTest = (type: NodeType, process: Process, all: readonly Process[]) => boolean;

/** The ranks for which `test` holds. Nodes that were launched alike are tested once. */
export function ranksWhere(nodes: readonly NodeProcesses[], test: ProcessTest): number[] {
  const verdicts = new Map<readonly Process[], boolean[]>();
  return nodes.flatMap(({ node, processes, rankOf }) =>
    cached(verdicts, processes, () => processes.map((one) => test(node.type, one, processes))).flatMap(
      (holds, place) => (holds ? [rankOf(place)] : []),
    ),
  );
}

/** "Rank 3 runs", "Ranks 0-3 run" or "40 ranks run". */
export function subject(ranks: readonly number[], one: string, many: string): string {
  const text = formatRanges(ranks.toSorted((a, b) => a - b));
  if (ranks.length === 1) return `Rank ${text} ${one}`;
  return text.length > 24 ? `${ranks.length} ranks ${many}` : `Ranks ${text} ${many}`;
}
