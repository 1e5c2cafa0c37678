import { formatDuration } from '../../base/quantities';
import type { QueueBlock } from '../../service/views/queue-view';

function endedWords({ ending, preemptor, end }: QueueBlock): string {
  const when = formatDuration(end);
  if (preemptor !== null)
    return `preempted${ending === 'requeued' ? ' and requeued' : ''} at ${when} by job ${preemptor}`;
  if (ending === 'timeout') return `timed out at ${when}`;
  if (ending === null) return `until ${when}`;
  return `${ending === 'requeued' || ending === 'cancelled' ? ending : 'ended'} at ${when}`;
}

function suspendedWords({ suspension, preemptor }: QueueBlock): string {
  if (suspension === 'time-slice') return 'awaits its time slice';
  return preemptor === null ? 'suspended' : `suspended for job ${preemptor}`;
}

/** How a job stands, in a few words, the most telling first. */
export function blockWords(block: QueueBlock): string[] {
  const { kind, start, end, isOver, hasLimit, isBackfilled, graceFrom, preemptor } = block;
  const [from, until] = [formatDuration(start), formatDuration(end)];
  const limit = hasLimit ? `limit at ${until}` : 'no time limit';
  if (kind === 'starting') return [`starts at ${from}`, 'by the next pass of backfill', limit];
  if (kind === 'reserved') return [`planned for ${from}`, 'backfill keeps these nodes for it', limit];
  if (kind === 'expected') return [`expected at ${from}`, 'nothing is reserved for it', limit];
  if (kind === 'suspended') return [suspendedWords(block), isOver ? `from ${from} until ${until}` : `since ${from}`];
  if (isOver) return [endedWords(block), `ran from ${from}`];
  if (graceFrom !== null) return [`grace until ${until}`, `preempted by job ${preemptor}`];
  return isBackfilled ? ['backfilled', `running since ${from}`, limit] : [limit, `running since ${from}`];
}
