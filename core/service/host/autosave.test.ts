import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createAutosave } from './autosave';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('unbroken typing does not put storing off', () => {
  const store = vi.fn();
  const autosave = createAutosave(store, vi.fn(), globalThis);
  for (let edit = 1; edit <= 10; edit++) {
    autosave.set(edit);
    vi.advanceTimersByTime(100);
  }
  expect(store.mock.calls).toEqual([[5], [10]]);
});

test('opening on a clean plan keeps what an earlier run left, and saving an edited one clears it', () => {
  const store = vi.fn();
  const autosave = createAutosave(store, vi.fn(), globalThis);
  autosave.set(null);
  expect(store).not.toHaveBeenCalled();
  autosave.set('edit');
  autosave.set(null);
  vi.runAllTimers();
  expect(store.mock.calls).toEqual([[null]]);
});

test('a full disk is reported once, and the work is stored when there is room', () => {
  const onFailure = vi.fn();
  const store = vi.fn((): void => {
    throw new Error('full');
  });
  const autosave = createAutosave(store, onFailure, globalThis);
  autosave.set('edit');
  expect([autosave.flush(), autosave.flush()]).toEqual([false, false]);
  expect(onFailure).toHaveBeenCalledOnce();
  store.mockImplementation(() => undefined);
  expect(autosave.flush()).toBe(true);
  expect(store).toHaveBeenLastCalledWith('edit');
});
