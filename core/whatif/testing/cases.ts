import type { ClusterSource, Plan } from '../../plan/plan';
import type { Playback } from '../../simulate/playback';
import { planSweep, rankTrials, tryCandidate, type Advice, type Study } from '../advise/advisor';
import { runVariant } from '../compare/variants';
import type { FlagAnswer, FlagQuestion } from '../find/find-flags';
import type { Result } from '../../base/result';

export type CaseCommand = { run: string; in?: number } | { end: number };

export interface Case {
  readonly id: string;
  readonly files: ClusterSource['files'];
  readonly hardware: object;
  readonly commands: readonly CaseCommand[];
}

export function sure<Value>(result: Result<Value, string>): Value {
  if (!result.ok) throw new Error(result.problem);
  return result.value;
}

export function adviseNow(study: Study): Advice {
  const trials = sure(planSweep(study)).candidates.map((candidate) => tryCandidate(study, candidate));
  return sure(rankTrials(study, trials, 'balanced'));
}

export function runStudy(study: Study, cluster: ClusterSource): Playback {
  const plan: Plan = { ...study, title: '', slurm: '26.05', commands: [] };
  return sure(runVariant(plan, { name: '', cluster }));
}

function caseOn(id: string, { files, hardware }: ClusterSource, commands: CaseCommand[]): Case {
  const { cpuNumbering, sockets, numaPerSocket, l3PerSocket } = hardware.reduce(
    (all, facts) => ({ ...all, ...facts }),
    {},
  );
  return { id, files, hardware: { cpuNumbering, sockets, numaPerSocket, l3PerSocket }, commands };
}

/** No time passes in a case, so a run becomes its submissions, steps and ends, in the order predicted. */
export function caseOfRun(id: string, { plan, world }: Playback): Case {
  const commands: CaseCommand[] = [];
  const places = new Map<string, number>();
  world.events.forEach(({ changed }, event) => {
    for (const key of changed) {
      const record = world.history.get(key)?.find((phase) => phase.event === event)?.record;
      if (record && !places.has(key)) {
        places.set(key, commands.length);
        commands.push(
          record.kind === 'job' ? { run: record.origin.command.text } : { run: 'srun', in: places.get(record.job) },
        );
      } else if (record?.kind === 'job' && record.state === 'ended') commands.push({ end: places.get(key) ?? -1 });
    }
  });
  return caseOn(id, plan.cluster, commands);
}

export function caseOfAnswer(id: string, { plan }: FlagQuestion, { line }: FlagAnswer): Case {
  const [job] = plan.commands;
  return caseOn(id, plan.cluster, job?.kind === 'run' ? [{ run: job.text }, { run: line, in: 0 }] : [{ run: line }]);
}
