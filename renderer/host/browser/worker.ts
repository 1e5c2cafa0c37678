import { answering, createService, type ServiceCall } from '../../../core/app';

const answer = answering(createService(), (reply) => postMessage(reply));

self.onmessage = ({ data }: MessageEvent<ServiceCall>): void => answer(data);
