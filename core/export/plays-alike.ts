import { sameData } from '../base/data';
import { cached } from '../base/lists';
import type { Process } from '../model/process';
import type { AnyRecord, StepRecord, WorkKey } from '../simulate/records';
import { placesOf, rankedTasks } from '../simulate/steps/processes';
import type { World } from '../simulate/world';
import { runsDirectly } from './shell/task-command';
import { UUIDS } from './uuids';

/** A GPU is the same one under its UUID and under its stand-in, and its index tells which. */
const asText = (value: unknown): string =>
  JSON.stringify(value, (_, part: unknown) => (typeof part === 'bigint' ? part.toString(16) : part)).replace(
    UUIDS,
    '$1',
  );

function outcomeOf({ effectiveCpus, memoryDomains, gpus, threads, worker, failure, unknown }: Process): unknown {
  const doubts = [Boolean(failure), unknown.cpus !== undefined, unknown.gpus !== undefined];
  return [effectiveCpus, memoryDomains, gpus.map(({ node }) => node), threads, worker?.rank, doubts];
}

/** Where each process finally runs, and with what. */
const finalOf = (step: StepRecord, most: number): string =>
  asText(
    rankedTasks(step, most).map((task) =>
      placesOf(step, task).map(({ node, process }) => [node.name, outcomeOf(process)]),
    ),
  );

function endsAlike(one: AnyRecord | undefined, other: AnyRecord | undefined): boolean {
  if (one?.kind !== 'step' || other?.kind !== 'step') return true;
  // With no wrapper on either side, the first task tells of all.
  const most = [one, other].every(({ followed }) => !followed || runsDirectly(followed)) ? 1 : Infinity;
  return finalOf(one, most) === finalOf(other, most);
}

function placeOf(record: AnyRecord, places: WeakMap<object, string>): string {
  if (record.kind === 'job') {
    const { allocation } = record;
    const held = (): unknown =>
      allocation?.nodes.map(({ node, cores, memory, gres }) => [node.name, cores, memory, gres]);
    return allocation ? cached(places, allocation, () => asText(held())) : '';
  }
  const { placement, launch } = record;
  const used = (): unknown => [
    placement?.nodes.map(({ node, cores, ranks, chargedMemory, gres }) => [
      node.name,
      cores,
      ranks,
      chargedMemory,
      gres,
    ]),
    launch?.tasks,
  ];
  return placement ? cached(places, placement, () => asText(used())) : '';
}

/** Each change that a user would see. Events are not counted, as a line that does not go may have made one. */
function storyOf({ history, events }: World, key: WorkKey, places: WeakMap<object, string>): string[][] {
  const phases = (history.get(key) ?? []).map(({ event, record }) => ({
    time: String(events[event]?.time),
    state: `${record.state} ${record.id} ${record.ending}`,
    place: placeOf(record, places),
  }));
  return phases
    .filter(({ state, place }, index) => state !== phases[index - 1]?.state || place !== phases[index - 1]?.place)
    .map(({ time, state, place }) => [time, state, place]);
}

/** Whether each job and step goes through the same states at the same times, and each process has the same CPUs and GPUs. */
export function playsAlike(one: World, other: World): boolean {
  const places = new WeakMap<object, string>();
  return (
    one.history.size === other.history.size &&
    [...one.history.keys()].every(
      (key) =>
        sameData(storyOf(one, key, places), storyOf(other, key, places)) &&
        endsAlike(one.records.get(key), other.records.get(key)),
    )
  );
}
