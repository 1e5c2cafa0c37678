/** Apart from the protocol, so that the preload script does not carry the schemas. */
export const CHANNELS = { request: 'stepscope:request', dropped: 'stepscope:dropped', event: 'stepscope:event' };
