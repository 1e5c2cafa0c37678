import type { NodeIndex } from '../../base/indexes';
import type { GresBinding } from '../binding';
import type { CpuBindLevel } from '../settings';

export type BindLevel = Exclude<CpuBindLevel, 'none'>;

export type BindChoice =
  | { readonly kind: 'no-binding-plugin'; readonly requested: boolean; readonly confined: boolean }
  /** `counts-match`: the tasks' CPUs equal the step's sockets, cores or threads. */
  | {
      readonly kind: 'bound-by-level';
      readonly level: BindLevel;
      readonly why: 'asked' | 'site-default' | 'counts-match' | 'autobind';
      readonly cpus: number;
      readonly order: 'block' | 'cyclic' | 'fcyclic';
    }
  | {
      readonly kind: 'bound-together';
      readonly why: 'no-match' | 'none-on-part' | 'interactive' | 'overcommitted';
      readonly cpus: number;
      readonly threads: number;
    }
  | { readonly kind: 'bound-as-listed'; readonly form: string }
  | { readonly kind: 'left-unbound' }
  | { readonly kind: 'gres-bound'; readonly binding: GresBinding; readonly renumbered: boolean }
  /** The binding would have kept a task that is alone on its node from some of the step's devices. */
  | { readonly kind: 'gres-left-unbound'; readonly name: string }
  /** The variables have node-wide numbers, in a device cgroup that counts from 0. */
  | { readonly kind: 'gres-misnumbered'; readonly name: string };

/** What a node decided while launching a step's tasks. Nodes that decided alike share one entry. */
export type BindDecision = BindChoice & { readonly nodes: readonly NodeIndex[] };
