import { createService } from '../../../core';
import { answer, type ServiceCall } from '../shared/service-calls';

const service = createService();

self.onmessage = ({ data }: MessageEvent<ServiceCall>): void => answer(service, data, (reply) => postMessage(reply));
