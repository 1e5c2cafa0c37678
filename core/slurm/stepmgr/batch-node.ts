import { at } from '../../base/lists';
import type { Allocation, NodeAllocation } from '../../model/allocation';
import { matchesFeatures, parseFeatures } from '../features';

/** The node that runs the batch script and the interactive step: the first that suits `--batch`, or else the first. */
export function batchNode({ request, nodes }: Allocation): NodeAllocation {
  const wanted = request.batchConstraint === null ? null : parseFeatures(request.batchConstraint);
  return (wanted && nodes.find(({ node }) => matchesFeatures(wanted, node.type.features))) ?? at(nodes, 0);
}
