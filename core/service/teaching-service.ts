export type TeachingService = object;

export const createTeachingService = (): TeachingService => ({});
