import { parentPort } from 'node:worker_threads';
import { createService } from '../core';
import { answer, type ServiceCall } from '../renderer/host/shared/service-calls';

const service = createService();

parentPort?.on('message', (call: ServiceCall) => answer(service, call, (reply) => parentPort?.postMessage(reply)));
