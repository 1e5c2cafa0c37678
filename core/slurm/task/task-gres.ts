import * as Bits from '../../base/bitmap';
import { deviceIndex, jobDeviceIndex, taskDeviceIndex, type CoreIndex, type DeviceIndex } from '../../base/indexes';
import { at, upTo } from '../../base/lists';
import type { GresBinding } from '../../model/binding';
import type { BindChoice } from '../../model/decision/bind';
import type { Task } from '../../model/task';
import type { ReleaseRules } from '../../releases/rules';
import { bindingsOnNode } from './accel-bind';
import type { NodeLaunch } from './cpu-masks';
import {
  allVisible,
  gpuPlugins,
  gresEnvironment,
  holdingOf,
  renumbersDevices,
  variablePlugins,
  type Holding,
  type Visible,
} from './gres-environment';
import { devicesOfTasks, listedFor, type DeviceChoice } from './task-devices';

/** What one task gets of one GRES: the devices that it really uses, and what its variables say. */
type TaskView = Visible & { readonly used: readonly DeviceIndex[] };

/**
 * In a device cgroup a task's devices are numbered from 0, so Slurm only counts them. It then names the step's first
 * devices in SLURM_STEP_GPUS, whichever the task has.
 */
function confinedView(
  holding: Holding,
  choice: DeviceChoice,
  binding: GresBinding,
  task: number,
  used: readonly DeviceIndex[],
  rules: ReleaseRules,
): TaskView {
  const isCounted = (number: number): boolean =>
    !rules.checksGresMaskAgainstNodeNumbers || holding.devices.includes(deviceIndex(number));
  const listed =
    binding.form === 'map' || binding.form === 'mask'
      ? listedFor(binding, task, choice.gres.devices.length).filter(isCounted).length
      : used.length;
  const count = binding.form === 'per_task' && !holding.shares ? binding.count : listed;
  const local =
    binding.form === 'none'
      ? holding.devices.filter((device) => device < holding.devices.length)
      : upTo(Math.min(Math.max(1, count), holding.devices.length));
  const named = binding.form === 'mask' && rules.checksGresMaskAgainstNodeNumbers ? used.slice(0, local.length) : used;
  return { holding, used: named, local, renumbered: true, global: local.map((place) => at(holding.devices, place)) };
}

function viewsOf(
  { part, request, settings }: NodeLaunch,
  name: string,
  taskCores: DeviceChoice['taskCores'],
  choices: BindChoice[],
): TaskView[] {
  const holding = holdingOf(part.gres, name);
  const renumbered = renumbersDevices(settings);
  const { byTask, bindings, unreadable } = bindingsOnNode(request.launch, part.gres);
  const binding = bindings.find((candidate) => candidate.name === name);
  const gres = part.node.type.gres.find((candidate) => candidate.name === name);
  const same = (visible: Visible): TaskView[] => taskCores.map(() => ({ ...visible, used: holding.devices }));
  const unsupported = holding.shares && binding && binding.form !== 'per_task' && binding.form !== 'none';
  const isBound = byTask && request.kind !== 'interactive' && !unsupported && !unreadable.includes(name);
  if (!isBound || !gres || holding.devices.length === 0) return same(allVisible(holding, renumbered));
  if (part.ranks.length === 1 && !settings.rules.bindsGresOfLoneTask) {
    const choice = { gres, held: holding.devices, shares: holding.shares, taskCores, renumbered };
    const matters = binding && at(devicesOfTasks(choice, binding), 0).length < holding.devices.length;
    if (matters && name !== 'nic') choices.push({ kind: 'gres-left-unbound', name });
    return same(allVisible(holding, renumbered));
  }
  // Once any GRES is bound by the task, one that has no binding of its own loses its variables.
  if (!binding) return same({ holding, global: [], local: [], renumbered });

  const sharing = request.gresFlags.includes('allow-task-sharing') && !gres.bindsByNodeIndex;
  const confined = renumbered && !sharing && !gres.bindsByNodeIndex;
  if (name !== 'nic') choices.push({ kind: 'gres-bound', binding, renumbered: confined });
  const countsFromZero = sharing && settings.rules.sharingTasksCountGresFromZero;
  const held = countsFromZero ? upTo(holding.devices.length).map(deviceIndex) : holding.devices;
  if (sharing && renumbered && name !== 'nic' && held.some((device) => device >= held.length))
    choices.push({ kind: 'gres-misnumbered', name });
  const choice = { gres, held, shares: holding.shares, taskCores, renumbered: confined };
  return devicesOfTasks(choice, binding).map((own, task) => {
    if (choice.renumbered) return confinedView(holding, choice, binding, task, own, settings.rules);
    return {
      holding,
      renumbered: false,
      global: own,
      local: own,
      used: sharing && renumbered ? own.flatMap((place) => holding.devices[place] ?? []) : own,
    };
  });
}

/** Each task's GPUs and GRES variables on one node. */
export function bindGres(
  launch: NodeLaunch,
  taskCores: readonly Bits.Bitmap<CoreIndex>[],
  choices: BindChoice[],
): Pick<Task, 'gpus' | 'environment'>[] {
  const { part, job, settings } = launch;
  const byName = variablePlugins(settings).map((name) => viewsOf(launch, name, taskCores, choices));
  const ofJob = job.nodes.find(({ node }) => node === part.node)?.gres ?? [];
  const jobGpus = Bits.members(
    Bits.unionAll(gpuPlugins(settings).map((name) => Bits.of(holdingOf(ofJob, name).devices))),
  );
  return taskCores.map((_, task) => {
    const views = byName.map((ofTasks) => at(ofTasks, task));
    const used = views.find((view) => view.holding.name !== 'nic' && view.used.length > 0)?.used ?? [];
    return {
      gpus: used.map((node, place) => ({
        node,
        job: jobDeviceIndex(jobGpus.indexOf(node)),
        task: taskDeviceIndex(place),
      })),
      environment: gresEnvironment(
        part.node,
        views,
        launch.request.kind === 'interactive' ? 'SLURM_JOB_GPUS' : 'SLURM_STEP_GPUS',
      ),
    };
  });
}
