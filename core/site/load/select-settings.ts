import { commaList } from '../../base/spelling';
import type { SelectSettings, SelectUnit } from '../../model/settings';
import type { Pair } from '../../syntax/config/statements';
import { replaceValue } from '../../syntax/config/text-edits';
import { fixWith, type Findings } from './findings';

const UNIT = /^cr_(cpu|core|socket)(_memory)?$/i;

export function selectUnitOf(word: string): { unit: SelectUnit; tracksMemory: boolean } | null {
  const [, unit, memory] = UNIT.exec(word) ?? [];
  return unit === undefined ? null : { unit: unit.toLowerCase() as SelectUnit, tracksMemory: memory !== undefined };
}

function checkUnits(pair: Pair, plugin: SelectSettings['plugin'], units: readonly string[], findings: Findings): void {
  const [unit, second] = units;
  const options = commaList(pair.value).filter((word) => !units.includes(word));
  const refuse = (message: string, instead: string): void => {
    const fix = fixWith(`Use ${instead}`, replaceValue(pair, [instead, ...options].join(',')));
    findings.error('select-parameters', pair, message, fix);
  };
  const memory = units.some((word) => /_memory$/i.test(word)) ? '_Memory' : '';
  const named = units.find((word) => UNIT.test(word))?.replace(/_memory$/i, '');
  if (plugin === 'linear' && named !== undefined)
    refuse(`select/linear gives whole nodes, and refuses ${named}.`, 'CR_Memory');
  else if (second !== undefined)
    refuse(`${units.join(' and ')} each name the unit of allocation; Slurm takes one.`, `${named ?? 'CR'}${memory}`);
  else if (plugin === 'cons_tres' && named === undefined)
    refuse('select/cons_tres needs one of CR_CPU, CR_Core and CR_Socket, with or without _Memory.', 'CR_Core_Memory');
  else if (/^cr_cpu/i.test(unit ?? '') && options.some((word) => /^cr_one_task_per_core$/i.test(word)))
    refuse(`CR_ONE_TASK_PER_CORE does not work with ${unit}.`, `CR_Core${memory}`);
}

export function readSelectSettings(
  type: Pair | undefined,
  parameters: Pair | undefined,
  findings: Findings,
): SelectSettings {
  const plugin = type?.value === 'select/linear' ? 'linear' : 'cons_tres';
  if (type?.value === 'select/cray_aries' && !findings.hasErrorAt(type))
    findings.add(
      'not-modelled',
      'not-modelled',
      type,
      'select/cray_aries is not modelled: it is taken for select/cons_tres.',
    );
  const given = commaList(parameters?.value);
  const units = given.filter((word) => UNIT.test(word) || /^cr_memory$/i.test(word));
  const has = (word: string): boolean => given.some((other) => other.toLowerCase() === word);
  if (parameters && !findings.hasErrorAt(parameters)) checkUnits(parameters, plugin, units, findings);
  const fallback =
    plugin === 'linear'
      ? { unit: 'cpu' as const, tracksMemory: has('cr_memory') }
      : { unit: 'core' as const, tracksMemory: true };
  return {
    plugin,
    ...(selectUnitOf(units[0] ?? '') ?? fallback),
    oneTaskPerCore: has('cr_one_task_per_core'),
    blockCoresByDefault: has('cr_core_default_dist_block'),
    leastLoadedNodes: has('cr_lln'),
    packNodes: has('cr_pack_nodes'),
    enforceBinding: has('enforce_binding_gres'),
    leastLoadedSharedGres: has('ll_shared_gres'),
    multipleSharingGres: has('multiple_sharing_gres_pj'),
    oneTaskPerSharingGres: has('one_task_per_sharing_gres'),
  };
}
