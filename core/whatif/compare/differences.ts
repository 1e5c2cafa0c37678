import * as Bits from '../../base/bitmap';
import { formatHostlist } from '../../base/hostlist';
import { groupBy, unique } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import type { GresGrant } from '../../model/gres';
import type { AnyRecord, WorkKey } from '../../simulate/records';
import type { World } from '../../simulate/world';
import { formatSpan } from '../measure/metric-table';
import { countRanks } from '../measure/samples';

/** A job or step that fares differently in some variant. */
export interface Difference {
  readonly key: WorkKey;
  readonly text: string;
  /** What becomes of it, for each variant. */
  readonly outcomes: readonly string[];
}

function describeParts(
  parts: readonly { name: string; cores: readonly number[]; gres: readonly GresGrant[] }[],
): string {
  const devices = ({ name, devices: held, count }: GresGrant): string =>
    Bits.isEmpty(held)
      ? `${count} ${name}`
      : `${name === 'gpu' ? 'GPU' : `${name} on GPU`} ${formatRanges(Bits.members(held))}`;
  const alike = groupBy(parts, ({ cores, gres }) => [`cores ${formatRanges(cores)}`, ...gres.map(devices)].join(', '));
  return [...alike].map(([what, same]) => `${formatHostlist(same.map(({ name }) => name))}: ${what}`).join('; ');
}

export function describePlace(record: AnyRecord): string {
  if (record.kind === 'step')
    return describeParts(
      record.placement?.nodes.map(({ node, cores, gres }) => ({ name: node.name, cores, gres })) ?? [],
    );
  return describeParts(
    record.allocation?.nodes.map(({ node, cores, gres }) => ({ name: node.name, cores: Bits.members(cores), gres })) ??
      [],
  );
}

function outcomeOf(record: AnyRecord | undefined): string {
  if (!record) return 'not submitted';
  if (record.refusal) return `refused: ${record.refusal.error}`;
  const { started } = record.clock;
  if (started === null) return 'never starts';
  const { judged, local } = record.kind === 'step' ? countRanks(record) : { judged: 0, local: 0 };
  return [
    describePlace(record),
    judged > 0 && `${local} of ${judged} beside their GPU`,
    started > 0 && `starts at ${formatSpan(started)}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

/** In order of submission. A null world is a variant that could not be played. */
export function findDifferences(worlds: readonly (World | null)[]): Difference[] {
  return unique(worlds.flatMap((world) => [...(world?.records.keys() ?? [])])).flatMap((key) => {
    const records = worlds.map((world) => world?.records.get(key));
    const outcomes = records.map((record, place) => (worlds[place] ? outcomeOf(record) : '–'));
    const text = records.find(Boolean)?.origin.text ?? '';
    return unique(outcomes.filter((_, place) => worlds[place])).length > 1 ? [{ key, text, outcomes }] : [];
  });
}
