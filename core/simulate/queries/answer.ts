import type { Query } from '../../model/command';
import type { World } from '../world';
import { show } from './show';
import { sinfo } from './sinfo';
import { squeue } from './squeue';

export const answerQuery = (world: World, query: Query): string =>
  query.kind === 'show' ? show(world, query) : query.kind === 'squeue' ? squeue(world, query) : sinfo(world, query);
