import { succeed } from '../../base/result';
import { quoted } from '../../base/spelling';
import type { Slurm } from '../../releases/rules';
import { bad, type Parsed } from './control-values';
import type { Word } from './flags';
import { notTaken } from './release-options';

const KEYS = [
  ['nodes', 'nodes'],
  ['switch', 'unit'],
  ['block', 'unit'],
  ['ring', 'unit'],
  ['unit', 'unit'],
] as const;

/** What follows `scontrol show topology`: a topology's name, and keys that may be cut short. Or else one bare name. */
export function readShowTopology(operands: readonly Word[], slurm?: Slurm): Parsed {
  if (slurm && !slurm.rules.showTopologyTakesKeys) {
    const [sought, extra] = operands;
    if (extra) return bad(extra.span, notTaken('scontrol', slurm, 'more than one name here', 'showTopologyTakesKeys'));
    return succeed({ kind: 'show-topology', name: null, unit: sought?.text ?? null, nodes: null });
  }
  const given: Record<'name' | 'nodes' | 'unit', string | null> = { name: null, nodes: null, unit: null };
  for (const { text, span } of operands) {
    const [, key, value = ''] = /^([^=]*)=(.*)$/s.exec(text) ?? [];
    const [, field] = KEYS.find(([name]) => key && name.startsWith(key.toLowerCase())) ?? [];
    if (field) given[field] = value;
    else if (key !== undefined) return bad(span, `Unknown argument ${quoted(text)}. Give switch=, block= or node=.`);
    else if (given.name === null) given.name = text;
    else return bad(span, `Too many arguments: the topology is already named, as ${quoted(given.name)}.`);
  }
  return succeed({ kind: 'show-topology', ...given });
}
