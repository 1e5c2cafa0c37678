import type { WorkKey } from '../../simulate/records';
import type { Picture } from '../picture';
import type { Theme } from '../tokens';
import type { QueuePicture } from './queue-layout';

/** All that decides a frame of the queue. */
export interface QueueScene {
  readonly picture: QueuePicture;
  readonly theme: Theme;
  readonly offline: Picture['offline'];
  readonly nameOf: (key: WorkKey) => string;
  readonly selected?: WorkKey | null;
  readonly hovered?: WorkKey | null;
  /** Nodes to point at. The others are dimmed. */
  readonly lit?: ReadonlySet<number> | null;
  /** Jobs that have started, and are drawn as planned until they have slid into place. */
  readonly landing?: ReadonlySet<WorkKey>;
}
