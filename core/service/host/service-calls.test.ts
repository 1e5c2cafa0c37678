import { expect, test } from 'vitest';
import { createService } from '../service';
import { answering, sendingPlansOnce } from './service-calls';

const service = createService();
const [example, blank] = [service.newPlan({ from: 'example' }), service.newPlan({ from: 'blank' })];

function setUp() {
  const carried = [];
  let reply;
  const start = () =>
    answering(service, (sent) => {
      reply = sent;
    });
  let worker = start();
  const thread = sendingPlansOnce({
    async call(call) {
      carried.push(call.request.plan?.title ?? null);
      worker(structuredClone(call));
      return reply;
    },
    terminate: () => undefined,
  });
  const write = (plan) => thread.call({ method: 'writePlan', request: { plan } });
  return {
    carried,
    write,
    replaceWorker: () => {
      worker = start();
    },
  };
}

test('a plan crosses to the worker only when it changes', async () => {
  const { carried, write } = setUp();
  for (const plan of [example, example, blank, blank, example])
    expect(await write(plan)).toEqual({ value: service.writePlan({ plan }) });
  expect(carried).toEqual([example.title, null, blank.title, null, example.title]);
});

test('a worker that was replaced unnoticed is sent the plan again', async () => {
  const { write, replaceWorker } = setUp();
  await write(example);
  replaceWorker();
  expect(await write(example)).toEqual({ value: service.writePlan({ plan: example }) });
});
