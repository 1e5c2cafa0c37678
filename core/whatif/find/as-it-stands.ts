import { accountOf } from '../../explain/explain';
import type { Plan, RunCommand } from '../../plan/plan';
import { playCommand } from '../../simulate/play';
import type { StepRecord } from '../../simulate/records';
import { Moment } from '../../simulate/playback';
import { World } from '../../simulate/world';
import type { LoadedCluster } from '../../site/load/load-cluster';

/** Why a line that is right on idle nodes would not do the same beside the plan's other work. */
export interface Hindrance {
  readonly kind: 'waits' | 'refused' | 'elsewhere';
  readonly text: string;
}

/** Types the command after the plan's last, as the command bar would. */
export function asItStands(
  plan: Plan,
  loaded: LoadedCluster,
  command: RunCommand,
  isAsWanted: (step: StepRecord) => boolean,
): Hindrance | null {
  const world = new World(loaded);
  for (const typed of [...plan.commands, command]) playCommand(world, typed);
  const lead = `In this ${command.in === undefined ? 'plan' : 'job'} as it stands, the line would`;
  const job = world.records.get(`j:${command.id}`);
  const record = job && job.state !== 'running' ? job : world.records.get(`s:${command.id}`);
  if (!record)
    return {
      kind: 'refused',
      text: `${lead} be refused. ${world.report(command.id).diagnostics[0]?.message ?? ''}`.trim(),
    };
  if (record.kind === 'step' && record.state === 'running')
    return isAsWanted(record) ? null : { kind: 'elsewhere', text: `${lead} start, but with its ranks elsewhere.` };
  const { summary } = accountOf(new Moment(world, world.events.length), record);
  return record.state === 'waiting' || record.state === 'pending'
    ? { kind: 'waits', text: `${lead} wait. ${summary}` }
    : { kind: 'refused', text: `${lead} be refused. ${summary}` };
}
