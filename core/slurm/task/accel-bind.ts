import type { GresBinding } from '../../model/binding';
import type { GresGrant } from '../../model/gres';
import type { LaunchRequest } from '../../model/request';
import { gresBinding } from '../../syntax/command/binding-values';
import { holdingOf } from './gres-environment';

/** A step's GRES bindings as one of its nodes reads them. */
export interface ReadBindings {
  /** Whether each task's variables are set by themselves. */
  readonly byTask: boolean;
  readonly bindings: readonly GresBinding[];
  /** GRES whose binding makes no sense to the node. They keep the step's variables. */
  readonly unreadable: readonly string[];
}

/**
 * What is left of a text once glibc has freed it. Blocks come in multiples of 16 bytes, and if the text reaches no more
 * than 8 into its last, that end is overwritten with the block's size: the character `0` from byte 16, later a letter.
 */
function afterFreeing(text: string): string {
  const spill = text.length % 16;
  const kept = text.length - spill;
  if (spill >= 8 || kept === 0) return text;
  const start = text.slice(0, kept);
  return kept === 16 || /[:,*]$/.test(start) ? `${start}0` : start;
}

/** The node is less strict than srun: it takes a count of zero, and passes over what follows `closest` or `none`. */
function readLeniently(name: string, text: string): GresBinding | null {
  const form = (['single', 'per_task'] as const).find((counted) => text.endsWith(`${counted}:0`));
  return form ? { name, form, count: 0 } : gresBinding(name, text.replace(/(closest|none)0$/, '$1'));
}

/**
 * In 26.05 `--accel-bind` binds nothing. Where the step has several devices of its kind on the node, it counts as a
 * binding, and has the text of `--tres-bind` read after it was freed. So `single:N` becomes one GPU a task in turn, and
 * `per_task:N` no binding at all. See steps-accel-bind/lengths.
 */
export function bindingsOnNode(launch: LaunchRequest, grants: readonly GresGrant[]): ReadBindings {
  const { gresBindings, gresBindingText, acceleratorBinding } = launch;
  const applies = (['gpu', 'nic'] as const).some(
    (name) => acceleratorBinding[name] && holdingOf(grants, name).count > 1,
  );
  if (!applies) return { byTask: gresBindings.length > 0, bindings: gresBindings, unreadable: [] };
  const parts = [...afterFreeing(gresBindingText).matchAll(/gres\/([^:+]+):([^+]+)/g)];
  const read = parts.map(([, name = '', text = '']) => ({ name, binding: readLeniently(name, text) }));
  return {
    byTask: true,
    bindings: read.flatMap(({ binding }) => binding ?? []),
    unreadable: read.flatMap(({ name, binding }) => (binding ? [] : name)),
  };
}
