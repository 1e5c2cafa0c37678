/** One thing in which a variant's input differs from the plan's. */
export interface InputChange {
  /** A setting, a flag, a file or a line, as an admin would write it. */
  readonly name: string;
  /** `ignored` is read past; `not-modelled` can move work in real Slurm. */
  readonly status: 'modelled' | 'not-modelled' | 'ignored';
  /** Why it is left out, where there is more to say. */
  readonly reason?: string;
}

/** Something that an input says, under a name that its counterpart in another variant has too. */
export interface Fact extends InputChange {
  readonly id: string;
  readonly value: string;
}

/** What `after` sets or changes, then what only `before` has. The last fact of an id counts, as in Slurm. */
export function changesBetween(before: readonly Fact[], after: readonly Fact[]): InputChange[] {
  const byId = (facts: readonly Fact[]): Map<string, Fact> => new Map(facts.map((fact) => [fact.id, fact]));
  const [old, now] = [byId(before), byId(after)];
  const changed = [...now.values()].filter(({ id, value }) => old.get(id)?.value !== value);
  const removed = [...old.values()].filter(({ id }) => !now.has(id));
  return [...changed, ...removed.map((fact) => ({ ...fact, name: `no ${fact.name}` }))].map(
    ({ name, status, reason }) => ({ name, status, ...(reason !== undefined && { reason }) }),
  );
}
