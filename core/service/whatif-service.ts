export type WhatIfService = object;

export const createWhatIfService = (): WhatIfService => ({});
