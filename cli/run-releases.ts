import { unique, type Plan, type PlanReport, type Service, type WorkReport } from '../core/app';
import { print } from './output';
import { labelled } from './run-head';

/** It takes a play in every release. */
const [MOST_WORK, MOST_NODES] = [50, 500];

const MOST_NOTES = 2;

function nameOf({ kind, id, line, text }: WorkReport): string {
  if (id !== null) return `${kind === 'job' ? 'Job' : 'Step'} ${id}`;
  return line === null ? text : `Line ${line}`;
}

/** Says where the answer turns on the release, since that is often only the default. */
export function tellOfOtherReleases(service: Service, plan: Plan, { work }: PlanReport): void {
  if (work.length > MOST_WORK || service.describeCluster(plan).totals.nodes > MOST_NODES) return;
  const notes = service.releaseNotes({ plan }).flatMap(({ key, text }) => {
    const own = work.find((one) => one.key === key);
    return own && own.like === null ? [`${nameOf(own)}: ${text}`] : [];
  });
  if (notes.length === 0) return;
  const shown = unique(notes).slice(0, MOST_NOTES).join(' ');
  print(labelled('release', 'dim', `${shown} --slurm names yours, and "stepscope upgrade" says why.`).join('\n'));
}
