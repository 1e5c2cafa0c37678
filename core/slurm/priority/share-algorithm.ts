import type { ShareRow, Shareholder } from '../../model/priority';
import type { ShareTree } from './share-tree';
import type { Usage } from './usage';

export type Standing = Omit<ShareRow, 'holder' | 'rawUsage'>;

/** How shares and usage make a fair-share factor. */
export interface ShareAlgorithm {
  /** One pass of the decay thread, which includes that of `usage`. Gives what holds until the next. */
  pass(tree: ShareTree, usage: Usage, now: number): ShareAlgorithm;
  /** The factor for job `id`, of a user that was in the tree at the last pass. */
  factor(user: Shareholder, id: number, usage: Usage): number;
  standing(holder: Shareholder, usage: Usage): Standing;
  copy(): ShareAlgorithm;
}
