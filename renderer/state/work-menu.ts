import { isLive, phaseAt, type ClusterView, type WorkView } from '../../core/app';
import type { MenuItem } from '../ui/menu';
import { draftCommand, endWork, typeCommand } from './commands';
import { getApp, positionOf } from './store';

const MOST_NODE_ITEMS = 4;

const typed = (label: string, text: string): MenuItem => ({
  label,
  hint: text.split(' ').slice(0, 2).join(' '),
  run: () => typeCommand(text),
});

const drafted = (label: string, text: string): MenuItem => ({ label, run: () => draftCommand(text) });

/** What can be done to a job or a step now. Each goes into the plan as the command that a user would type. */
export function workItems(work: WorkView, cluster: ClusterView): MenuItem[] {
  const phase = phaseAt(work, positionOf(getApp()));
  if (!phase || !isLive(phase)) return [];
  const { label, state, nodes } = phase;
  const end = { label: `End ${work.kind}${label ? ` ${label}` : ''}`, run: () => endWork(work) };
  if (label === null) return [end];
  if (work.kind === 'step') {
    const busy = nodes.filter(({ tasks }) => tasks > 0);
    const names =
      busy.length > 1 ? busy.slice(0, MOST_NODE_ITEMS).map(({ node }) => cluster.nodes[node]?.name ?? '') : [];
    return [
      end,
      ...names.map((name) => ({ label: `End its tasks on ${name}`, run: () => endWork(work, name) })),
      typed('Cancel step', `scancel ${label}`),
      drafted('Send a signal…', `scancel --signal=USR1 ${label}`),
    ];
  }
  return [
    end,
    typed('Cancel job', `scancel ${label}`),
    ...(state === 'running'
      ? [typed('Suspend', `scontrol suspend ${label}`), typed('Requeue', `scontrol requeue ${label}`)]
      : []),
    ...(state === 'suspended' ? [typed('Resume', `scontrol resume ${label}`)] : []),
    ...(nodes.length > 1 ? [drafted('Shrink…', `scontrol update JobId=${label} NumNodes=${nodes.length - 1}`)] : []),
    ...(state === 'running' ? [drafted('Grow…', `salloc -N1 --dependency=expand:${label}`)] : []),
    drafted('Change time limit…', `scontrol update JobId=${label} TimeLimit=30`),
    typed('Show details', `scontrol -d show job ${label}`),
  ];
}

export const nodeItems = (name: string, offline: boolean): MenuItem[] => [
  ...(offline
    ? [typed(`Resume ${name}`, `scontrol update NodeName=${name} State=RESUME`)]
    : [
        typed(`Drain ${name}`, `scontrol update NodeName=${name} State=DRAIN Reason=planned`),
        typed(`Fail ${name}`, `scontrol update NodeName=${name} State=DOWN Reason=failed`),
      ]),
  drafted('Change its Gres…', `scontrol update NodeName=${name} Gres=`),
  typed(`Show ${name}`, `scontrol -d show node ${name}`),
];
