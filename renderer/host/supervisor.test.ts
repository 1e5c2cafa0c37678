import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { CoreWorker } from '../../core/app';
import { supervise } from './supervisor';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function setUp(patienceSeconds?: number) {
  const threads: CoreWorker[] = [];
  const { service, stop } = supervise(() => {
    const number = threads.push({
      terminate: vi.fn(),
      async call({ request }) {
        const { id } = request as { id: string };
        if (id === 'crash') throw new Error('died');
        if (id === 'hang') await new Promise(() => undefined);
        return id === 'bug' ? { error: 'a bug' } : { value: `${id} on ${number}` };
      },
    });
    return threads[number - 1];
  }, patienceSeconds);
  const calls = (...ids: string[]) =>
    Promise.all(ids.map((id) => service.openPreset({ id }).catch((error) => error.message)));
  return { threads, calls, stop };
}

test('a crash fails one call, and those behind it go to a new worker', async () => {
  expect(await setUp().calls('a', 'crash', 'b')).toEqual(['a on 1', expect.stringMatching(/unexpectedly/), 'b on 2']);
});

test('an error in a method keeps the worker', async () => {
  expect(await setUp().calls('bug', 'a')).toEqual(['a bug', 'a on 1']);
});

test('each call gets the whole time limit, and a runaway is ended', async () => {
  const { calls, threads } = setUp(5);
  const results = calls('hang', 'hang', 'a');
  await vi.advanceTimersByTimeAsync(9999);
  expect(threads.map(({ terminate }) => vi.mocked(terminate).mock.calls.length)).toEqual([1, 0]);
  await vi.advanceTimersByTimeAsync(1);
  expect(await results).toEqual([...Array(2).fill(expect.stringMatching(/after 5 seconds/)), 'a on 3']);
});

test('stopping rejects what is under way, and starts no other worker', async () => {
  const { calls, threads, stop } = setUp();
  const results = calls('hang', 'a');
  await vi.advanceTimersByTimeAsync(3_600_000);
  stop();
  expect(await results).toEqual(Array(2).fill('The calculation was stopped.'));
  expect(threads).toHaveLength(1);
});
