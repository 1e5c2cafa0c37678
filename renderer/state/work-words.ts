import type { WorkPhase, WorkView } from '../../core/app';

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

export const stateTone = ({
  state,
  ending,
}: Pick<WorkPhase, 'state'> & Partial<WorkPhase>): 'good' | 'warning' | 'danger' | 'muted' =>
  state === 'running'
    ? 'good'
    : state === 'rejected' || state === 'failed' || ending === 'timeout' || ending === 'node-fail'
      ? 'danger'
      : state === 'ended'
        ? 'muted'
        : 'warning';

/** "Job 7" or "Step 7.0". A step has no number until it starts. */
export const titleOf = ({ kind }: WorkView, phase: WorkPhase | undefined): string =>
  `${kind === 'job' ? 'Job' : 'Step'}${phase?.label ? ` ${phase.label}` : ''}`;
