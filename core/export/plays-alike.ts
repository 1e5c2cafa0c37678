import { cached } from '../base/lists';
import type { AnyRecord } from '../simulate/records';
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

/** Whether each job and step goes through the same states at the same times, on the same nodes, CPUs and devices. */
export function playsAlike(one: World, other: World): boolean {
  const places = new WeakMap<object, string>();
  const sameTimes =
    one.events.length === other.events.length &&
    one.events.every(({ time }, event) => other.events[event]?.time === time);
  return (
    sameTimes &&
    one.history.size === other.history.size &&
    [...one.history].every(([key, phases]) => {
      const others = other.history.get(key) ?? [];
      return (
        phases.length === others.length &&
        phases.every(({ event, record }, place) => {
          const twin = others[place];
          return (
            twin?.event === event &&
            twin.record.state === record.state &&
            twin.record.id === record.id &&
            twin.record.ending === record.ending &&
            placeOf(twin.record, places) === placeOf(record, places)
          );
        })
      );
    })
  );
}
