import { sameData } from '../base/data';
import { cached } from '../base/lists';
import type { AnyRecord, WorkKey } from '../simulate/records';
import type { World } from '../simulate/world';

const asText = (value: unknown): string =>
  JSON.stringify(value, (_, part: unknown) => (typeof part === 'bigint' ? part.toString(16) : part));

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

/** Whether each job and step goes through the same states at the same times, on the same nodes, CPUs and devices. */
export function playsAlike(one: World, other: World): boolean {
  const places = new WeakMap<object, string>();
  return (
    one.history.size === other.history.size &&
    [...one.history.keys()].every((key) => sameData(storyOf(one, key, places), storyOf(other, key, places)))
  );
}
