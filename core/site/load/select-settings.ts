import { commaList, quoted } from '../../base/spelling';
import type { SelectSettings, SelectUnit } from '../../model/settings';
import type { Pair } from '../../syntax/config/statements';
import { replaceValue } from '../../syntax/config/text-edits';
import { fixWith, type Findings } from './findings';

const UNIT = /^cr_(cpu|core|socket)(_memory)?$/i;
const SWITCHES =
  /^(cr_(memory|one_task_per_core|core_default_dist_block|lln|pack_nodes|no_dist_block)|other_cons_tres|enforce_binding_gres|ll_shared_gres|multiple_sharing_gres_pj|one_task_per_sharing_gres)$/i;

export function selectUnitOf(word: string): { unit: SelectUnit; tracksMemory: boolean } | null {
  const [, unit, memory] = UNIT.exec(word) ?? [];
  return unit === undefined ? null : { unit: unit.toLowerCase() as SelectUnit, tracksMemory: memory !== undefined };
}

function readPlugin(pair: Pair | undefined, findings: Findings): SelectSettings['plugin'] {
  const name = pair?.value ?? 'select/cons_tres';
  if (name === 'select/linear') return 'linear';
  if (pair && name !== 'select/cons_tres') {
    const fix = fixWith('Use select/cons_tres', replaceValue(pair, 'select/cons_tres'));
    findings.error(
      'plugin-removed',
      pair,
      `Slurm 26.05 has select/cons_tres and select/linear, but no ${quoted(pair.value)}.`,
      fix,
    );
  }
  return 'cons_tres';
}

export function readSelectSettings(
  type: Pair | undefined,
  parameters: Pair | undefined,
  findings: Findings,
): SelectSettings {
  const plugin = readPlugin(type, findings);
  const given = commaList(parameters?.value);
  const units = given.filter((word) => UNIT.test(word) || /^cr_memory$/i.test(word));
  const has = (word: string): boolean => given.some((other) => other.toLowerCase() === word);
  if (parameters) {
    const without = (word: string): string => given.filter((other) => other !== word).join(',') || 'CR_Core_Memory';
    const report = (word: string, message: string): void =>
      findings.error(
        'select-parameters',
        parameters,
        message,
        fixWith(`Remove ${word}`, replaceValue(parameters, without(word))),
      );
    const unknown = given.find((word) => !UNIT.test(word) && !SWITCHES.test(word));
    if (unknown !== undefined) report(unknown, `SelectTypeParameters has no ${quoted(unknown)}.`);
    else if (units[1] !== undefined)
      report(units[1], `${units.join(' and ')} each name the unit of allocation; Slurm takes one.`);
    else if (plugin === 'linear' && units[0] !== undefined && UNIT.test(units[0])) {
      const fix = fixWith('Use CR_Memory', replaceValue(parameters, 'CR_Memory'));
      findings.error('select-parameters', parameters, `select/linear gives whole nodes, and refuses ${units[0]}.`, fix);
    } else if (plugin === 'cons_tres' && !units.some((word) => UNIT.test(word))) {
      const fix = fixWith(
        'Use CR_Core_Memory',
        replaceValue(parameters, ['CR_Core_Memory', ...given.filter((word) => !units.includes(word))].join(',')),
      );
      findings.error(
        'select-parameters',
        parameters,
        'select/cons_tres needs one of CR_CPU, CR_Core and CR_Socket, with or without _Memory.',
        fix,
      );
    }
  }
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
