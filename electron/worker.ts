import { parentPort } from 'node:worker_threads';
import { createService } from '../core/app';
import { answering } from '../renderer/host/shared/service-calls';

parentPort?.on(
  'message',
  answering(createService(), (reply) => parentPort?.postMessage(reply)),
);
