import type { JobDecision } from '../../model/decision/job';
import type { Candidates } from '../controller/eligible-nodes';
import type { FeatureExpression } from '../controller/features';
import type { NodeAnswers } from './node-answers';
import type { NodePool } from './node-pool';
import type { Shape } from './shape';

/** One job looking for nodes in one partition. */
export interface Selection extends Candidates {
  readonly shape: Shape;
  /** For that very shape. */
  readonly answers: NodeAnswers;
  readonly pool: NodePool;
  /** `feature*count`. */
  readonly featureCounts: FeatureExpression['counts'];
  readonly decisions: JobDecision[];
}
