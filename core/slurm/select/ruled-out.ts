import { nodeIndex, type NodeIndex } from '../../base/indexes';
import { inOrder } from '../../base/lists';
import { countBits, lowestBit } from '../../base/packed-set';
import type { JobDecision, Misfit } from '../../model/decision/job';

const MOST_EXAMPLES = 8;

/** Some nodes: how many, and the lowest few. */
export class NodeSample {
  count = 0;
  private readonly examples: NodeIndex[] = [];

  add(node: NodeIndex): void {
    if (this.count < MOST_EXAMPLES) this.examples.push(node);
    this.count += 1;
  }

  /** Adds the members of one word of a packed set. */
  addWord(word: number, bits: number): void {
    if (this.count < MOST_EXAMPLES) this.takeExamples(word, bits);
    this.count += bits === -1 ? 32 : countBits(bits);
  }

  addAll({ count, examples }: NodeSample): void {
    this.examples.push(...examples);
    this.count += count;
  }

  lowest(): NodeIndex[] {
    return inOrder(this.examples, (a, b) => a - b).slice(0, MOST_EXAMPLES);
  }

  private takeExamples(word: number, bits: number): void {
    for (let rest = bits; rest !== 0 && this.examples.length < MOST_EXAMPLES; rest &= rest - 1)
      this.examples.push(nodeIndex(word * 32 + lowestBit(rest)));
  }
}

/** The nodes that could give a job nothing, by the resource that they were short of. */
export class RuledOut {
  private readonly groups: { nearest: Misfit; readonly nodes: NodeSample }[] = [];

  /** The nodes that lack the same. Each group is described by its nearest miss. */
  shortOf(misfit: Misfit): NodeSample {
    for (const group of this.groups) {
      const { resource, needed, free } = group.nearest;
      if (resource !== misfit.resource) continue;
      if (misfit.needed - misfit.free < needed - free) group.nearest = misfit;
      return group.nodes;
    }
    const nodes = new NodeSample();
    this.groups.push({ nearest: misfit, nodes });
    return nodes;
  }

  report(decisions: JobDecision[], whenIdle: boolean): void {
    for (const { nearest, nodes } of this.groups) {
      const { resource, needed, free } = nearest;
      const examples = nodes.lowest();
      decisions.push({ kind: 'nodes-ruled-out', resource, needed, free, count: nodes.count, examples, whenIdle });
    }
  }
}
