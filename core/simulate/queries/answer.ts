import type { Query } from '../../model/command';
import type { World } from '../world';

export const answerQuery = (_world: World, _query: Query): string => '';
