import type { Service } from '../../../core';

export interface ServiceCall {
  readonly method: string;
  readonly request?: unknown;
}

/** Errors lose their shape on the way between threads and processes, so they travel as values. */
export type Reply<Value = unknown> = { readonly value: Value } | { readonly error: string };

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function unwrap<Value>(reply: Reply<Value>): Value {
  if ('error' in reply) throw new Error(reply.error);
  return reply.value;
}

/** Runs on the worker. */
export function answer(service: Service, { method, request }: ServiceCall, send: (reply: Reply) => void): void {
  try {
    if (!Object.hasOwn(service, method)) throw new Error(`there is no method "${method}"`);
    send({ value: service[method as keyof Service](request as never) });
  } catch (error) {
    send({ error: `Stepscope could not work this out (${messageOf(error)}). Your plan is unchanged.` });
  }
}
