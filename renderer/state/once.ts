import { cached } from '../../core/app';

/** Works something out once for each value. Every selector runs on each move of the playhead, so none may walk a list. */
export function once<From extends object, Value>(compute: (from: From) => Value): (from: From) => Value {
  const known = new WeakMap<From, { readonly value: Value }>();
  return (from) => cached(known, from, () => ({ value: compute(from) })).value;
}
