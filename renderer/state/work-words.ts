import { holdsResources, type WorkPhase, type WorkView } from '../../core/app';

const ENDINGS: Readonly<Record<NonNullable<WorkPhase['ending']>, string>> = {
  completed: 'done',
  cancelled: 'cancelled',
  timeout: 'timed out',
  'node-fail': 'node failed',
  failed: 'failed',
  'job-ended': 'job ended',
  'script-ended': 'script ended',
  outlived: 'script ended',
  resized: 'resized',
  preempted: 'preempted',
  deadline: 'missed its deadline',
};

export const stateWord = ({ state, ending }: WorkPhase): string =>
  state === 'ended' ? ENDINGS[ending ?? 'completed'] : state;

const UNWANTED_ENDINGS: readonly WorkPhase['ending'][] = ['timeout', 'node-fail', 'preempted', 'deadline'];

export const hasEndedBadly = ({ ending = null }: Partial<WorkPhase>): boolean => UNWANTED_ENDINGS.includes(ending);

/** How a job that had started came to wait or be suspended; null for any other phase. */
export function setbackOf({ kind, phases }: WorkView, phase: WorkPhase): string | null {
  if (kind !== 'job' || phase.state === 'ended') return null;
  if (phase.isPreempted) return `preempted and ${phase.state === 'pending' ? 'requeued' : 'suspended'}`;
  return phase.state === 'pending' && phases.some((own) => own.event < phase.event && holdsResources(own))
    ? 'requeued'
    : null;
}

export const stateTone = ({
  state,
  ending,
}: Pick<WorkPhase, 'state'> & Partial<WorkPhase>): 'good' | 'warning' | 'danger' | 'muted' =>
  state === 'running'
    ? 'good'
    : state === 'rejected' || state === 'failed' || hasEndedBadly({ ending })
      ? 'danger'
      : state === 'ended'
        ? 'muted'
        : 'warning';

/** "Job 7" or "Step 7.0". A step has no number until it starts. */
export const titleOf = ({ kind }: WorkView, phase: WorkPhase | undefined): string =>
  `${kind === 'job' ? 'Job' : 'Step'}${phase?.label ? ` ${phase.label}` : ''}`;
