import { cached } from '../base/lists';
import { succeed, type Result } from '../base/result';
import type { ClusterSource, Plan, Workload } from '../plan/plan';
import { loadCluster } from '../site/load/load-cluster';
import {
  planSweep,
  propose,
  rankTrials,
  tryCandidate,
  type Advice,
  type Goal,
  type Proposal,
  type Study,
  type Trial,
} from '../whatif/advise/advisor';
import type { Candidate, Sweep } from '../whatif/advise/choices';
import { compareVariants, runVariants, type Comparison } from '../whatif/compare/compare';
import { firstStart, type StartChance } from '../whatif/compare/first-start';
import { loadAccepted } from '../whatif/compare/variants';
import { findFlags, type FlagAnswer, type FlagQuestion } from '../whatif/find/find-flags';
import { importSacct, type ImportedWorkload } from '../whatif/workload/sacct';
import { suggestWorkload } from '../whatif/workload/workload';
import { simulationView, type Simulation } from './views/simulation-view';
import type { WorkView } from './views/work-view';

export type { Advice, Goal, Ranked, Study, Trial } from '../whatif/advise/advisor';
export type { Candidate } from '../whatif/advise/choices';
export type { Comparison, VariantOutcome } from '../whatif/compare/compare';
export type { StartChance } from '../whatif/compare/first-start';
export type { FlagAnswer } from '../whatif/find/find-flags';
export type { DescribedWish, RankSeat, Wish } from '../whatif/find/wish';
export type { Metrics } from '../whatif/measure/metrics';
export type { Sample, Stop } from '../whatif/measure/samples';

export interface PicturedComparison extends Comparison {
  /** One for each variant; null where it cannot be played. */
  readonly simulations: readonly (Simulation | null)[];
}

export interface WhatIfService {
  /** Plays the plan and each of its variants: its workload if it has one, or else its commands. */
  compare(request: { plan: Plan }): Comparison;
  compareWithPictures(request: { plan: Plan }): PicturedComparison;
  firstStart(request: { plan: Plan; job: string }): Result<StartChance[], string>;
  suggestWorkload(request: { cluster: ClusterSource }): Result<Workload, string>;
  importSacct(request: { text: string; cluster: ClusterSource }): Result<ImportedWorkload, string>;
  /** The advisor is three calls, so that a host can spread the middle one over workers, show progress and stop. */
  planSweep(request: Study): Result<Sweep, string>;
  tryCandidate(request: Study & { candidate: Candidate }): Trial;
  rankTrials(request: Study & { trials: readonly Trial[]; goal: Goal }): Result<Advice, string>;
  proposeCandidate(request: Study & { candidate: Candidate }): Result<Proposal, string>;
  findFlags(request: FlagQuestion): Result<FlagAnswer, string>;
}

/** Steps are submitted in another order where jobs start at other times, and would change colour between variants. */
function colouredAlike(simulations: readonly (Simulation | null)[]): (Simulation | null)[] {
  const orders = new Map<string, number>();
  const recolour = (work: WorkView): WorkView => ({ ...work, order: cached(orders, work.key, () => work.order) });
  return simulations.map((simulation) => simulation && { ...simulation, work: simulation.work.map(recolour) });
}

export const createWhatIfService = (): WhatIfService => ({
  compare: ({ plan }) => compareVariants(plan),
  compareWithPictures({ plan }) {
    const runs = runVariants(plan);
    return {
      ...compareVariants(plan, runs),
      simulations: colouredAlike(runs.map((run) => (run.ok ? simulationView(run.value) : null))),
    };
  },
  firstStart: ({ plan, job }) => firstStart(plan, runVariants(plan), job),
  suggestWorkload({ cluster }) {
    const loaded = loadAccepted(cluster);
    return loaded.ok ? succeed(suggestWorkload(loaded.value.cluster)) : loaded;
  },
  importSacct: ({ text, cluster }) =>
    importSacct(
      text,
      loadCluster(cluster).cluster.partitions.map(({ name }) => name),
    ),
  planSweep,
  tryCandidate: ({ candidate, ...study }) => tryCandidate(study, candidate),
  rankTrials: ({ trials, goal, ...study }) => rankTrials(study, trials, goal),
  proposeCandidate: ({ candidate, ...study }) => propose(study, candidate),
  findFlags,
});
