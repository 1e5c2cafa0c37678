import { parentPort } from 'node:worker_threads';
import { answering, createService } from '../core/app';

parentPort?.on(
  'message',
  answering(createService(), (reply) => parentPort?.postMessage(reply)),
);
