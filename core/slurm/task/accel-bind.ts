import { filled } from '../../base/lists';
import type { GresBinding } from '../../model/binding';
import type { GresGrant } from '../../model/gres';
import type { LaunchRequest } from '../../model/request';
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

/** The numbers of a list that has been cut short, with its repeats written out. */
const numbersIn = (list: string): number[] =>
  list.split(',').flatMap((entry) => {
    const [value, times] = entry.split('*');
    return filled(Number(times) || 1, Number(value) || 0);
  });

/** The node needs the whole word for the form, but takes a count of zero and whatever is left of a list. */
function readRemains(sent: GresBinding, remains: string): GresBinding | null {
  const [word = '', list] = remains.replace(/^verbose,/, '').split(':');
  if ('count' in sent) return list === undefined ? null : { ...sent, count: Number(list) };
  if ('ids' in sent) return list === undefined ? null : { ...sent, ids: numbersIn(list) };
  if ('masks' in sent) return list === undefined ? null : { ...sent, masks: numbersIn(list).map(BigInt) };
  return word.startsWith(sent.form) ? sent : null;
}

/**
 * `--accel-bind` binds nothing. Where the step has several devices of its kind on the node, it counts as a
 * binding, and has the text of `--tres-bind` read after it was freed. So `single:N` becomes one GPU a task in turn, and
 * `per_task:N` no binding at all. See steps-accel-bind/lengths.
 */
export function bindingsOnNode(launch: LaunchRequest, grants: readonly GresGrant[]): ReadBindings {
  const { gresBindings, gresBindingText, acceleratorBinding } = launch;
  const applies = (['gpu', 'nic'] as const).some(
    (name) => acceleratorBinding[name] && holdingOf(grants, name).count > 1,
  );
  if (!applies) return { byTask: gresBindings.length > 0, bindings: gresBindings, unreadable: [] };
  const parts = afterFreeing(gresBindingText).split('+');
  const read = gresBindings.flatMap((sent, place) => {
    const remains = /^gres.[^:]+:(.*)/.exec(parts[place] ?? '')?.[1];
    return remains === undefined ? [] : [{ name: sent.name, binding: readRemains(sent, remains) }];
  });
  return {
    byTask: true,
    bindings: read.flatMap(({ binding }) => binding ?? []),
    unreadable: read.flatMap(({ name, binding }) => (binding ? [] : name)),
  };
}
