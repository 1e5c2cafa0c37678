import { create } from 'zustand';
import {
  adoptVariant,
  describeFailure,
  sameData,
  variantOf,
  type Plan,
  type Proposal,
  type Variant,
  type Workload,
} from '../../../core/app';
import { changePlan } from '../../state/document';
import { notify } from '../../state/notices';
import { replaceCluster } from '../../state/plan-files';
import { service } from '../../state/service';
import { getApp } from '../../state/store';

/** What the tab shows. It outlives the tab, and is no part of the plan. */
interface CompareState {
  readonly view: 'variants' | 'advisor' | 'upgrade';
  /** Plays the plan's commands though it has a workload. */
  readonly playsCommands: boolean;
  /** The variant that is being edited, and which part of it. */
  readonly editing: { readonly place: number; readonly part: string } | null;
}

export const useCompare = create<CompareState>(() => ({ view: 'variants', playsCommands: false, editing: null }));
export const setCompare = useCompare.setState;

/** The plan with only the work that the tab plays. */
export function playedPlan(): Plan {
  const { plan } = getApp();
  return useCompare.getState().playsCommands ? { ...plan, workload: undefined } : plan;
}

function changeVariants(change: (variants: readonly Variant[]) => Variant[], gesture = ''): void {
  const { plan } = getApp();
  changePlan({ ...plan, variants: change(plan.variants ?? []) }, gesture);
}

function freeName(wanted: string): string {
  const { variants = [] } = getApp().plan;
  let name = wanted;
  for (let count = 2; variants.some((other) => other.name === name); count++) name = `${wanted} ${count}`;
  return name;
}

/** Gives its place among the variants. */
export function addVariant(variant: Variant): number {
  const place = getApp().plan.variants?.length ?? 0;
  changeVariants((all) => [...all, { ...variant, name: freeName(variant.name) }]);
  return place;
}

export const renameVariant = (place: number, name: string): void =>
  changeVariants((all) => all.map((variant, own) => (own === place ? { ...variant, name } : variant)));

export const replaceVariant = (place: number, variant: Variant): void =>
  changeVariants((all) => all.with(place, variant));

export const removeVariant = (place: number): void => changeVariants((all) => all.toSpliced(place, 1));

/** Keeps how `changed` differs from the plan. */
export function reviseVariant(place: number, changed: Plan, gesture = ''): void {
  const { plan } = getApp();
  changeVariants(
    (all) => all.map((variant, own) => (own === place ? variantOf(plan, variant, changed) : variant)),
    gesture,
  );
}

/** The advice as a variant. Where it was sought with nodes down, the plan gets a variant with them down too. */
export function forkAdvice(name: string, { cluster, workload, failures }: Proposal): void {
  const { plan } = getApp();
  const advised = variantOf(plan, { name, edits: failures }, { ...plan, cluster, workload });
  const hasToday = plan.variants?.some((other) => !other.cluster && sameData(other.edits, failures));
  const today =
    failures.length === 0 || hasToday
      ? []
      : [{ name: freeName(failures.map(describeFailure).join(', ')), edits: failures }];
  changeVariants((all) => [...all, ...today, { ...advised, name: freeName(name) }]);
}

export function makeThePlan(place: number): void {
  setCompare({ editing: null });
  const { plan } = getApp();
  const adopted = adoptVariant(plan, place, freeName('Before'));
  if (plan.variants?.[place]?.cluster) replaceCluster(adopted);
  else changePlan(adopted);
}

export const setWorkload = (workload: Workload): void => changePlan({ ...getApp().plan, workload });

export async function ensureWorkload(): Promise<void> {
  const { workload, cluster } = getApp().plan;
  const suggested = workload ? null : await service.suggestWorkload({ cluster });
  if (suggested?.ok) setWorkload(suggested.value);
  else if (suggested) notify(suggested.problem, 'error');
}
