import { create } from 'zustand';
import type { Plan, Variant, Workload } from '../../../core';
import { changePlan } from '../../state/document';
import { notify } from '../../state/notices';
import { service } from '../../state/service';
import { getApp } from '../../state/store';

/** What the tab shows. It outlives the tab, and is no part of the plan. */
interface CompareState {
  readonly view: 'variants' | 'advisor';
  /** Plays the plan's commands though it has a workload. */
  readonly playsCommands: boolean;
  /** The variant that is being edited, and which part of it. */
  readonly editing: { readonly place: number; readonly part: string } | null;
}

export const useCompare = create<CompareState>(() => ({ view: 'variants', playsCommands: false, editing: null }));
export const setCompare = useCompare.setState;

function changeVariants(change: (variants: readonly Variant[]) => Variant[], gesture = ''): void {
  const { plan } = getApp();
  changePlan({ ...plan, variants: change(plan.variants ?? []) }, gesture);
}

/** Gives its place among the variants. */
export function addVariant(variant: Variant): number {
  const { variants = [] } = getApp().plan;
  let name = variant.name;
  for (let count = 2; variants.some((other) => other.name === name); count++) name = `${variant.name} ${count}`;
  changeVariants((all) => [...all, { ...variant, name }]);
  return variants.length;
}

export const changeVariant = (place: number, change: Partial<Variant>, gesture = ''): void =>
  changeVariants((all) => all.map((variant, own) => (own === place ? { ...variant, ...change } : variant)), gesture);

export const removeVariant = (place: number): void => changeVariants((all) => all.toSpliced(place, 1));

export const commandsOf = ({ commands }: Plan, variant: Variant): Plan['commands'] =>
  commands.map((command) => variant.commands?.find(({ id }) => id === command.id) ?? command);

/** The variant becomes the plan, and the plan takes its place, so nothing is lost. */
export function adoptVariant(place: number): void {
  const { plan } = getApp();
  const { variants = [], cluster, commands } = plan;
  const adopted = variants[place];
  if (!adopted) return;
  const kept = (variant: Variant): Variant => ({
    ...variant,
    ...(adopted.cluster && { cluster: variant.cluster ?? cluster }),
    ...(adopted.commands && { commands: commandsOf(plan, variant) }),
  });
  const others = variants.with(place, { name: 'Before' }).map(kept);
  changePlan({
    ...plan,
    cluster: adopted.cluster ?? cluster,
    commands: adopted.commands ? commandsOf(plan, adopted) : commands,
    variants: others,
  });
}

export const setWorkload = (workload: Workload): void => changePlan({ ...getApp().plan, workload });

export async function ensureWorkload(): Promise<void> {
  const { workload, cluster } = getApp().plan;
  const suggested = workload ? null : await service.suggestWorkload({ cluster });
  if (suggested?.ok) setWorkload(suggested.value);
  else if (suggested) notify(suggested.problem, 'error');
}
