import { diagnose, type Diagnosis } from '../explain/diagnose';
import { suggestFixes, type Fix } from '../explain/fixes/suggest';
import { onKnownGround } from '../explain/guessed-hardware';
import { mainWorkOf, type MainWork } from '../explain/main-work';
import { maskCauses } from '../explain/mask-causes';
import { processCauses } from '../explain/process-words';
import type { ClusterSource, CommandId, Plan, RunCommand } from '../plan/plan';
import type { WorkKey } from '../simulate/records';
import { Moment } from '../simulate/playback';
import { complete, togglesFor, type Completions, type Toggle } from '../syntax/command/assist';
import { PlaybackCache } from './playback-cache';
import type { PlanReport, ReportRequest } from './report/plan-report';
import { reportPlan } from './report/report';
import { bitmapsOf, type JobBitmaps } from './views/bitmap-view';
import { inspectionOf, type Inspection } from './views/inspection';
import { previewOf, type Preview } from './views/preview';
import { simulationView, type Simulation } from './views/simulation-view';

/** One job or step of a plan, after `position` events. */
export interface WorkAt {
  readonly plan: Plan;
  readonly key: WorkKey;
  readonly position: number;
}

/** What to tell first of a run. */
export interface Answer {
  /** The most important first. */
  readonly diagnoses: readonly Diagnosis[];
  readonly main: MainWork | null;
}

export interface SimulationService {
  /** Plays a plan to its end, and gives each event and what every job and step holds after it. */
  simulate(request: { plan: Plan }): Simulation;
  /** Plays a plan to its end, and tells what became of each job and step, and why. */
  reportPlan(request: ReportRequest): PlanReport;
  /** A job's or a step's tasks, variables and reasons at one moment. Null where it has not been submitted by then. */
  inspect(request: WorkAt): Inspection | null;
  /** For a job, or the job of a step. Null where that holds nothing. */
  bitmaps(request: WorkAt): JobBitmaps | null;
  /** Tries a command after `position` events. */
  preview(request: { plan: Plan; command: RunCommand; position: number }): Preview;
  /** For all of a plan, or for what some of its commands make. */
  diagnose(request: { plan: Plan; commands?: readonly CommandId[] }): Answer;
  suggestFixes(request: { plan: Plan; key: WorkKey }): Fix[];
  complete(request: { cluster: ClusterSource; before: string }): Completions;
  toggles(request: { text: string; inJob: boolean }): Toggle[];
}

export function createSimulationService(): SimulationService {
  const cache = new PlaybackCache();
  const momentOf = ({ plan, position }: WorkAt): Moment => new Moment(cache.playback(plan).world, position);
  return {
    simulate: ({ plan }) => simulationView(cache.playback(plan)),
    reportPlan,
    inspect(request) {
      const moment = momentOf(request);
      const record = moment.record(request.key);
      if (!record) return null;
      const { account, hazards, notes, ...rest } = inspectionOf(moment, record, () =>
        cache.queue(request.plan, request.position),
      );
      const isRunningStep = record.kind === 'step' && record.state === 'running';
      // What a launcher is assumed to do, and what is unknown, stand beside the tasks and not among the causes.
      const remarks = isRunningStep ? processCauses(record) : [];
      const causes = account.causes.filter((cause) => !remarks.includes(cause));
      return {
        ...rest,
        notes: [...notes, ...remarks],
        account: { ...account, causes: [...causes, ...(isRunningStep ? maskCauses(moment.world, record) : [])] },
        hazards: onKnownGround(hazards, request.plan.cluster),
      };
    },
    bitmaps(request) {
      const moment = momentOf(request);
      const record = moment.record(request.key);
      const job = record?.kind === 'step' ? moment.job(record.job) : record;
      return job?.state === 'running' || job?.state === 'suspended' ? bitmapsOf(moment, job) : null;
    },
    preview: ({ plan, command, position }) => previewOf(cache.world(plan, position), command),
    diagnose({ plan, commands }) {
      const playback = cache.playback(plan);
      return { diagnoses: diagnose(playback, commands), main: mainWorkOf(playback, commands) };
    },
    suggestFixes: ({ plan, key }) => suggestFixes(cache.playback(plan), key),
    complete: ({ cluster, before }) => complete(before, cache.cluster(cluster).cluster),
    toggles: ({ text, inJob }) => togglesFor(text, inJob),
  };
}
