import type { Plan } from '../../plan/plan';
import type { Service } from '../service';

export interface ServiceCall {
  readonly method: string;
  readonly request?: unknown;
  /** The request lacks its plan, which is the last that this worker was sent. */
  readonly samePlan?: boolean;
}

/** Errors lose their shape on the way between threads and processes, so they travel as values. */
export type Reply<Value = unknown> = { readonly value: Value } | { readonly error: string };

/** A worker that takes one call at a time. A call rejects only if the worker has died. */
export interface CoreWorker {
  call(call: ServiceCall): Promise<Reply>;
  terminate(): void;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function unwrap<Value>(reply: Reply<Value>): Value {
  if ('error' in reply) throw new Error(reply.error);
  return reply.value;
}

const PLAN_UNKNOWN = 'This worker has not been sent the plan.';

const planIn = ({ request }: ServiceCall): Plan | undefined => (request as { plan?: Plan } | undefined)?.plan;

/** Copying a long plan to the worker for each move of the playhead would cost the window its frame. */
export function sendingPlansOnce(thread: CoreWorker): CoreWorker {
  let sent: Plan | undefined;
  async function call(whole: ServiceCall): Promise<Reply> {
    const plan = planIn(whole);
    if (plan && plan === sent) {
      const request = { ...(whole.request as object), plan: null };
      const reply = await thread.call({ method: whole.method, request, samePlan: true });
      // The desktop app replaces a worker that died while idle, and says nothing.
      if (!('error' in reply) || reply.error !== PLAN_UNKNOWN) return reply;
    }
    sent = plan ?? sent;
    return thread.call(whole);
  }
  return { call, terminate: () => thread.terminate() };
}

/** Runs on the worker. */
export function answering(service: Service, send: (reply: Reply) => void): (call: ServiceCall) => void {
  let plan: Plan | undefined;
  return (call) => {
    const { method, request, samePlan } = call;
    plan = planIn(call) ?? plan;
    if (samePlan && !plan) return send({ error: PLAN_UNKNOWN });
    try {
      if (!Object.hasOwn(service, method)) throw new Error(`there is no method "${method}"`);
      const whole = samePlan ? { ...(request as object), plan } : request;
      send({ value: service[method as keyof Service](whole as never) });
    } catch (error) {
      send({ error: `Stepscope could not work this out (${messageOf(error)}). Your plan is unchanged.` });
    }
  };
}
