import type { OptionName, Options } from '../../model/options';

/** Each component of a heterogeneous job starts afresh, but for these: they hold until a later component sets them. */
const CARRIED: readonly OptionName[] = [
  'account',
  'begin',
  'clusters',
  'deadline',
  'dependency',
  'exclude',
  'hold',
  'immediate',
  'job-name',
  'kill-on-invalid-dep',
  'mem',
  'nice',
  'no-kill',
  'no-requeue',
  'prefer',
  'priority',
  'qos',
  'requeue',
  'reservation',
  'time',
  'time-min',
  'uid',
];

export function withCarriedOptions(components: readonly Options[]): Options[] {
  const all: Options[] = [];
  for (const own of components) {
    const earlier = all.at(-1) ?? {};
    const carried = CARRIED.filter((name) => earlier[name] && !(name === 'no-requeue' && own.requeue));
    all.push(
      carried.length > 0 ? { ...Object.fromEntries(carried.map((name) => [name, earlier[name]])), ...own } : own,
    );
  }
  return all;
}
