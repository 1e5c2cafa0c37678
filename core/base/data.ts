/** For plain data whose keys were written in the same order. */
export const sameData = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Leaves out the fields that are undefined, as saving the plan would. */
export const defined = <T extends object>(fields: T): T =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;

/** The very same object where nothing changes. A job's request has some fifty fields, and passes a dozen such steps. */
export function changed<T extends object>(before: T, changes: Partial<T>): T {
  for (const key in changes) if (changes[key] !== before[key]) return { ...before, ...changes };
  return before;
}
