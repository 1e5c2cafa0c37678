import { known, type Scope } from './scope';

/** An array whose keys are not 0, 1, 2… has them in a list beside its values. */
const keysName = (name: string): string => `${name} keys`;
const kindName = (name: string): string => `${name} is associative`;

export const isAssociative = (name: string, scope: Scope): boolean => scope.own(kindName(name)) !== undefined;

export function makeAssociative(name: string, scope: Scope): void {
  if (isAssociative(name, scope)) return;
  scope.restore(kindName(name), []);
  setArray(name, [], scope);
}

export function setArray(name: string, values: readonly string[], scope: Scope): void {
  scope.set(name, values);
  scope.restore(keysName(name), isAssociative(name, scope) ? [] : undefined);
}

export function unsetArray(name: string, scope: Scope): void {
  scope.unset(name);
  scope.restore(keysName(name), undefined);
  scope.restore(kindName(name), undefined);
}

export const keysOf = (name: string, scope: Scope): readonly string[] =>
  scope.handle(scope.own(keysName(name)) ?? (scope.list(name) ?? []).map((_, place) => String(place)));

/** An item that is nothing but an unknown value could stand for any number of them. */
export const isOpenEnded = (item: string): boolean => /^\uE000[^\uE001]*\uE001$/.test(item);

export function elementOf(name: string, key: string, scope: Scope): string | undefined {
  const list = scope.list(name) ?? [scope.read(name)];
  const keys = scope.own(keysName(name));
  if (keys) scope.spend(keys.length);
  const isFromEnd = key.startsWith('-') && !isAssociative(name, scope);
  const found = keys && !isFromEnd ? list[keys.indexOf(key)] : list.at(Number(key));
  const last = list.at(-1) ?? '';
  return found ?? (!keys && isOpenEnded(last) ? last : undefined);
}

export function setElement(name: string, key: string, value: string, scope: Scope): void {
  const list = scope.own(name) ?? [];
  const number = Number(key) < 0 ? list.length + Number(key) : Number(key);
  if (!scope.own(keysName(name)) && number >= 0 && number <= list.length)
    return scope.set(name, list.toSpliced(number, 1, value));
  const keys = keysOf(name, scope);
  const same = keys.indexOf(key);
  const later = isAssociative(name, scope) ? -1 : keys.findIndex((other) => Number(other) > number);
  const place = [same, later, keys.length].find((found) => found >= 0) ?? 0;
  scope.set(name, list.toSpliced(place, same < 0 ? 0 : 1, value));
  scope.restore(keysName(name), keys.toSpliced(place, same < 0 ? 0 : 1, key));
}

export function appendElements(name: string, values: readonly string[], scope: Scope): void {
  const keys = scope.own(keysName(name));
  const next = Number(keys?.at(-1) ?? -1) + 1;
  scope.set(name, [...(scope.own(name) ?? []), ...values]);
  if (keys) scope.restore(keysName(name), [...keys, ...values.map((_, place) => String(next + place))]);
}

export function unsetElement(name: string, key: string, scope: Scope): void {
  const keys = keysOf(name, scope);
  const place = key.startsWith('-') ? keys.length + Number(key) : keys.indexOf(key);
  if (place < 0) return;
  scope.set(name, (scope.own(name) ?? []).toSpliced(place, 1));
  scope.restore(keysName(name), keys.toSpliced(place, 1));
}

/** A loop asks on every turn, so the answer is kept. */
export function sizeOf(list: readonly string[], scope: Scope): number {
  if (!scope.countedLists.has(list)) scope.handle(list).filter(isOpenEnded).forEach(known);
  scope.countedLists.add(list);
  return list.length;
}
