import { at, unique } from '../base/lists';
import type { Cluster } from '../model/cluster';
import { isHostFunction, nodesOfFunction } from '../model/host-functions';
import type { Options } from '../model/options';

/** A host list with the nodes in place of `block{b1}` and the like. A call that names nothing stays, as an unknown node. */
export function namedNodes(names: readonly string[], cluster: Cluster): readonly string[] {
  if (!cluster.settings.rules.commandsTakeHostFunctions || !names.some(isHostFunction)) return names;
  const nodesOf = (name: string): string[] | undefined =>
    nodesOfFunction(name, cluster)?.map((node) => at(cluster.nodes, node).name);
  return unique(unique(names).flatMap((name) => nodesOf(name) ?? name));
}

/** A new job's `-w` and `-x`. */
export function withNamedNodes(options: Options, cluster: Cluster): Options {
  const lists = (['nodelist', 'exclude'] as const).flatMap((name) => {
    const list = options[name];
    return list?.value.some(isHostFunction)
      ? [[name, { ...list, value: namedNodes(list.value, cluster) }] as const]
      : [];
  });
  return lists.length === 0 ? options : { ...options, ...Object.fromEntries(lists) };
}
