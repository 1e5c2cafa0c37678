import { groupBy, unique } from '../../base/lists';
import { writtenFlags } from '../../explain/fixes/written';
import type { WorkKey } from '../../simulate/records';
import type { World } from '../../simulate/world';
import type { WorkReport } from './plan-report';

/** Fewer than these are easier to read in full: turns of one line, and lines that are written alike. */
const [LEAST_TURNS, LEAST_LINES] = [3, 4];

/** For each job or step that is much like an earlier one of the same command, the key of that one. */
export function foldAlike(world: World, work: readonly WorkReport[]): Map<WorkKey, WorkKey> {
  function likeness(one: WorkReport): string {
    const record = world.records.get(one.key);
    // Each turn of a loop may name another node or another file, so only the options' names count.
    const flags = record?.kind === 'step' ? writtenFlags(record).map(({ spec }) => spec.name) : [];
    const hazards = one.hazards.map(({ kind }) => kind);
    const { kind, name, state, ending, taskCount, wait, account } = one;
    const refusal = one.started === null ? account?.slurmSays?.replace(/\d+/g, '') : null;
    const program = flags.includes('job-name') ? one.line : name;
    const facts = [kind, program, state, ending, taskCount, wait?.headline, refusal, flags, hazards];
    return JSON.stringify([record?.origin.command.id, facts]);
  }
  const folded = new Map<WorkKey, WorkKey>();
  for (const same of groupBy(work, likeness).values()) {
    const isMany = unique(same.map(({ line }) => line)).length >= LEAST_LINES;
    for (const [first, ...rest] of isMany ? [same] : groupBy(same, ({ line }) => line).values())
      if (first && rest.length + 1 >= LEAST_TURNS) for (const { key } of rest) folded.set(key, first.key);
  }
  return folded;
}
