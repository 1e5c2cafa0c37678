import { createService } from '../../../core/app';
import { answering, type ServiceCall } from '../shared/service-calls';

const answer = answering(createService(), (reply) => postMessage(reply));

self.onmessage = ({ data }: MessageEvent<ServiceCall>): void => answer(data);
