import { planOf, scripted, site } from '../../../explain/testing/play';
import type { Files, RunCommand } from '../../../plan/plan';
import { playPlan } from '../../../simulate/playback';
import { launchesOf } from '../../../simulate/steps/processes';
import { loadCluster } from '../../../site/load/load-cluster';
import type { Launch } from '../launch';

/** Each call of a launcher by a script, on two nodes of eight cores and four GPUs. */
export function launchesIn(options: string, body: string, files?: Files) {
  const [command] = scripted(`#!/bin/bash\n#SBATCH ${options}\n${body}\n`);
  const plan = planOf(site({ nodes: 2 }), [{ ...(command as RunCommand), files }]);
  const records = [...playPlan(plan, loadCluster(plan.cluster)).world.records.values()];
  return records.flatMap((record) => (record.kind === 'step' ? launchesOf(record) : [])).map(({ launch }) => launch);
}

export function launchIn(options: string, body: string, files?: Files) {
  const [launch] = launchesIn(options, body, files);
  if (!launch) throw new Error(`No launcher in ${body}`);
  return launch;
}

/** One variable of each worker. */
export const valuesOf = ({ workers }: Launch, name: string) => workers.map(({ variables }) => variables[name]);
