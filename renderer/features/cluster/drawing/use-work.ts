import { useMemo, type CSSProperties } from 'react';
import { isActive, isSuspended } from '../../../../core/app';
import { shownPicture } from '../../../state/derived';
import { useApp } from '../../../state/store';
import { workStyle } from '../../../ui/swatch';

export interface Tint {
  readonly 'data-work': 'job' | 'step';
  readonly style: CSSProperties;
}

export interface WorkOnNode {
  readonly node: string;
  readonly cores: ReadonlyMap<number, Tint>;
  /** By name and number, such as `gpu 2`. */
  readonly devices: ReadonlyMap<string, Tint>;
}

/** What the plan's commands hold on the first busy node of a type, so that an edit's effect on placement shows at once. */
export function useWork(type: number): WorkOnNode | null {
  const picture = useApp((state) => (state.refused ? null : shownPicture(state)));
  const nodes = useApp(({ played }) => played?.simulation.cluster.nodes);
  return useMemo(() => {
    const busy = nodes?.findIndex((node, index) => node.type === type && picture?.nodes.has(index)) ?? -1;
    const [node, held] = [nodes?.[busy], picture?.nodes.get(busy)];
    if (!node || !held) return null;
    const [cores, devices] = [new Map<number, Tint>(), new Map<string, Tint>()];
    for (const one of held) {
      const { work, holding } = one;
      if (work.kind === 'step' && !isActive(one)) continue;
      const tint = { 'data-work': work.kind, style: workStyle(work) };
      for (const core of isSuspended(one) ? [] : holding.cores) cores.set(core, tint);
      for (const { name, devices: indexes } of holding.gres)
        for (const index of indexes) devices.set(`${name} ${index}`, tint);
    }
    return { node: node.name, cores, devices };
  }, [picture, nodes, type]);
}
