/** Why a job got its nodes, waits or was refused. */
export type JobDecision = { readonly kind: 'too-few-nodes'; readonly needed: number; readonly available: number };
