import type { Account } from '../../explain/account';
import { accountOf, hazardsOf } from '../../explain/explain';
import type { Hazard } from '../../explain/hazard';
import { QueueAt } from '../../explain/queue/queue-at';
import type { RunCommand } from '../../plan/plan';
import { playCommand } from '../../simulate/play';
import { Moment } from '../../simulate/playback';
import type { World } from '../../simulate/world';
import { reportView, type CommandReport } from './simulation-view';
import { workViews, type WorkState, type WorkView } from './work-view';

/** What a command would do, were it entered now. */
export interface Preview extends CommandReport {
  /** The jobs and steps that it would make. */
  readonly work: readonly WorkView[];
  /** For the last of them that was typed; null where it makes none. */
  readonly outcome: {
    readonly state: WorkState;
    readonly account: Account;
    readonly hazards: readonly Hazard[];
  } | null;
}

/** A pass of backfill over a longer queue would hold up typing. */
const MOST_FORECAST = 50;

export function previewOf(before: World, command: RunCommand): Preview {
  const world = before.clone();
  playCommand(world, command);
  const work = workViews(world).filter(({ key }) => !before.records.has(key));
  const record = world.records.get(
    work.findLast(({ command: id, line }) => id === command.id && line === null)?.key ?? '',
  );
  const moment = new Moment(world, Infinity);
  const queue = (): QueueAt | null => (world.scheduler.queue.size <= MOST_FORECAST ? new QueueAt(world) : null);
  const report = reportView(world.report(command.id));
  const span = record?.refusal?.span;
  const refused = span && report.diagnostics.every(({ severity }) => severity !== 'error');
  return {
    ...report,
    diagnostics: refused
      ? [...report.diagnostics, { severity: 'error', code: 'refused', message: record.refusal?.error ?? '', span }]
      : report.diagnostics,
    work,
    outcome: record
      ? { state: record.state, account: accountOf(moment, record, queue), hazards: hazardsOf(moment, record) }
      : null,
  };
}
