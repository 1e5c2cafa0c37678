import { unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { fitPlan } from '../../fit/fit-plan';
import type { ClusterSource, Files, Plan, Variant } from '../../plan/plan';
import { applyVariant, failuresOf } from '../../plan/variant';
import { playPlan, type Playback } from '../../simulate/playback';
import { clusterDiff } from '../../site/config-diff';
import { sacctmgrLines } from '../../site/edit/gpu-limit';
import { loadCluster, type LoadedCluster } from '../../site/load/load-cluster';
import { loadForPlay } from '../../site/modernise';
import { workloadCommands, workloadProblem } from '../workload/workload';
import { withFailures } from './failures';

const BASE_NAME = 'Plan';

/** The plan itself comes first. */
export const variantsOf = ({ variants = [] }: Plan): Variant[] => [{ name: BASE_NAME }, ...variants];

export function loadAccepted(source: ClusterSource): Result<LoadedCluster, string> {
  const loaded = loadForPlay(source);
  if (loaded.playable)
    return loaded.cluster.nodes.length > 0
      ? succeed(loaded)
      : fail('No NodeName line defines a node to place jobs on.');
  const error = loaded.findings.find(({ severity }) => severity === 'error');
  return fail(error ? `${error.file}:${error.line}: ${error.message}` : 'Slurm would not start with these files.');
}

/** The commands for sacctmgr, and then a diff of the files. `patch` reads past the commands. */
export const changesToApply = (before: ClusterSource, after: ClusterSource, siteFiles?: Files): string =>
  sacctmgrLines(before, after) + clusterDiff(before, after, siteFiles);

/** A plan with a workload plays that in place of its commands. */
export function runVariant(plan: Plan, variant: Variant): Result<Playback, string> {
  const applied = applyVariant(plan, variant).plan;
  const { title, slurm, workload } = applied;
  const isChanged = !workload && (variant.edits ?? variant.cluster) !== undefined;
  const { cluster, commands: own } = isChanged ? fitPlan(applied) : applied;
  const loaded = loadAccepted(cluster);
  if (!loaded.ok) return loaded;
  const problem = workload ? workloadProblem(workload) : null;
  if (problem !== null) return fail(problem);
  const home = workload && cluster !== plan.cluster ? loadCluster(plan.cluster) : loaded.value;
  const commands = workload ? workloadCommands(workload, home.cluster, loaded.value.cluster) : own;
  const staged = withFailures({ loaded: loaded.value, commands }, failuresOf(variant));
  if (!staged.ok) return staged;
  return succeed(playPlan({ title, slurm, cluster, commands: staged.value.commands }, staged.value.loaded));
}

/** What the figures of a run leave out: errors, refusals and whatever is not modelled, each said once. */
export function caveatsOf({ plan, loaded, world }: Playback): string[] {
  const settings = loaded.findings
    .filter(({ severity }) => severity === 'error' || severity === 'not-modelled')
    .map(({ file, line, severity, message }) => {
      const verdict = severity === 'error' ? 'Slurm would not start until this is settled: ' : '';
      return `${file}:${line}: ${verdict}${message}`;
    });
  const commands = plan.commands.flatMap((command) => {
    const { diagnostics = [], scriptDiagnostics = [] } = world.reports.get(command.id) ?? {};
    const serious = [...diagnostics, ...scriptDiagnostics].filter(
      ({ severity }) => severity === 'error' || severity === 'not-modelled',
    );
    return command.kind === 'run' ? serious.map(({ message }) => `${command.text}: ${message}`) : [];
  });
  const refusals = [...world.records.values()].flatMap(({ refusal, origin }) =>
    refusal ? `${origin.command.text}: ${refusal.error}` : [],
  );
  return unique([
    ...(loaded.modernised ? [loaded.modernised.note] : []),
    ...settings,
    ...commands,
    ...refusals,
    ...(world.cutShort ? ['The run was stopped at the limit on events.'] : []),
  ]);
}
