import { at, cached } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { JobRequest } from '../../model/request';
import type { Settings } from '../../model/settings';
import type { Site } from '../../programs/follow';
import type { LaunchHost } from '../../programs/launchers/launch';
import type { Confinement } from '../../programs/confinement';
import { batchTask, cpusetOf, reachableGpus, wholePart } from '../../slurm/task/batch-task';
import { tasksOnNodes } from '../../slurm/client/job-environment';
import type { ParsedScripts } from '../../syntax/shell/parsed-scripts';
import type { GivenValues } from '../../syntax/shell/scope';

/** Where a batch script, or the daemon of an MPI launcher, stands on one of its job's nodes. */
export function jobConfinement(job: Allocation, place: number, settings: Settings): Confinement {
  const held = at(job.nodes, place);
  const task = batchTask(held, job, settings);
  const jobGpus = task.gpus.map(({ node }) => node);
  return {
    name: held.node.name,
    type: held.node.type,
    task,
    cpuset: cpusetOf(wholePart(held), job, settings),
    reachable: reachableGpus(held, jobGpus, settings),
    jobGpus,
  };
}

export function siteOf(
  sent: JobRequest,
  job: Allocation,
  settings: Settings,
  given: GivenValues,
  scripts: ParsedScripts,
): Site {
  const confinements = new Map<number, Confinement>();
  const confinementOn = (place: number): Confinement =>
    cached(confinements, place, () => jobConfinement(job, place, settings));
  let hosts: LaunchHost[] | undefined;
  const findHosts = (): LaunchHost[] =>
    tasksOnNodes(sent, job, settings).map((slots, place) => {
      const { cpuset, jobGpus } = confinementOn(place);
      return { node: at(job.nodes, place).node, cpus: cpuset, slots, gpus: jobGpus.length };
    });
  let places: Map<string, number> | undefined;
  return {
    given,
    scripts,
    confinementOn,
    placeOf(name) {
      places ??= new Map(job.nodes.map(({ node }, place) => [node.name, place]));
      return places.get(name) ?? 0;
    },
    hosts() {
      hosts ??= findHosts();
      return hosts;
    },
  };
}
