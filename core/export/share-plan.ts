import { defined } from '../base/data';
import type { Assumption, Plan, Workload } from '../plan/plan';
import { applyVariant, failuresOf, variantOf } from '../plan/variant';
import { playPlan, type Playback } from '../simulate/playback';
import { loadForPlay, modernise } from '../site/modernise';
import { CommandSharer } from './commands';
import { shareCluster } from './configuration';
import { assumedLines, withAssumptions } from './fitted';
import { playsAlike } from './plays-alike';
import { Pseudonyms, realNames } from './pseudonyms';
import { withoutUuids } from './uuids';

/** What else is to go. */
export interface ShareChoices {
  readonly variants?: boolean;
  readonly workload?: boolean;
}

export interface SharedPlan {
  readonly plan: Plan;
  /** It was played beside the original, and each job and step landed alike at the same time. */
  readonly playsAlike: boolean;
}

export const play = (plan: Plan): Playback => playPlan(plan, loadForPlay(plan.cluster));

const pseudonymsFor = (plan: Plan): Pseudonyms => new Pseudonyms(JSON.stringify(plan));

/** `forCluster` keeps the options without which the site's own cluster may refuse a job, such as --account. */
export function sharePlayed(
  given: Plan,
  forCluster: boolean,
  names = forCluster ? realNames() : pseudonymsFor(given),
): { original: Playback; shared: Playback; plan: Plan; assumed: readonly Assumption[]; alike: boolean } {
  const original = play(given);
  const plan = withoutUuids(given, original.world.cluster);
  const cluster = shareCluster(original.loaded.modernised ? modernise(plan.cluster) : plan.cluster, names);
  const sharer = new CommandSharer(plan === given ? original : play(plan), plan.commands, forCluster, names);
  function attempt(unrolls: boolean): ReturnType<typeof sharePlayed> {
    const { commands, files, stoodIn } = sharer.result(unrolls);
    const { title, description, view, slurm, nextId } = plan;
    const made = defined({
      title,
      description,
      view,
      slurm,
      cluster: withAssumptions({ ...cluster, files: { ...cluster.files, ...files } }, plan.cluster, stoodIn),
      commands,
      nextId,
    });
    const shared = play(made);
    const assumed = assumedLines(original, shared);
    const assumptions = [...(made.cluster.assumptions ?? []), ...assumed];
    const noted = assumed.length > 0 ? { ...made, cluster: { ...made.cluster, assumptions } } : made;
    return { original, shared, plan: noted, assumed, alike: playsAlike(original.world, shared.world) };
  }
  const asWritten = attempt(false);
  if (asWritten.alike) return asWritten;
  const unrolled = attempt(true);
  return unrolled.alike ? unrolled : asWritten;
}

function shareWorkload(plan: Plan, { seed, jobs, arrivalSeconds, kinds }: Workload, names: Pseudonyms): Workload {
  const lines = kinds.map(({ flags }, place) => ({ kind: 'run', id: String(place), text: `sbatch ${flags}` }) as const);
  const { commands } = new CommandSharer(play({ ...plan, commands: lines }), lines, false, names).result(false);
  const shared = kinds.flatMap(({ weight, minutes, user, preemptible }, place) => {
    const command = commands[place];
    const [, flags] = /^sbatch ?(.*)/s.exec(command?.kind === 'run' ? command.text : '') ?? [];
    return flags === undefined
      ? []
      : [defined({ flags, weight, minutes, user: user && names.of('user', user), preemptible })];
  });
  return { seed, jobs, arrivalSeconds, kinds: shared };
}

/** A plan for other people. It is built anew from what bears on placement, and from a lesson's own words. */
export function sharePlan(plan: Plan, choices: ShareChoices = {}): SharedPlan {
  const names = pseudonymsFor(plan);
  const base = sharePlayed(plan, false, names);
  const workloadOf = (some: Plan): Workload | undefined =>
    choices.workload && some.workload ? shareWorkload(some, some.workload, names) : undefined;
  const workload = workloadOf(plan);
  const variants = (choices.variants ? (plan.variants ?? []) : []).map((variant) => {
    const own = applyVariant(plan, variant).plan;
    const { plan: changed, alike } = sharePlayed(own, false, names);
    const edits = failuresOf(variant).map(({ kind, nodes, at }) => defined({ kind, nodes, at }));
    const named = { name: variant.name, cluster: variant.cluster && changed.cluster, edits };
    const kinds = own.workload === plan.workload ? workload : workloadOf({ ...plan, workload: own.workload });
    const isMatched = kinds?.kinds.length === workload?.kinds.length;
    return {
      variant: variantOf({ ...base.plan, workload }, named, { ...changed, workload: isMatched ? kinds : workload }),
      alike: alike && isMatched,
    };
  });
  return {
    plan: defined({
      ...base.plan,
      variants: variants.length > 0 ? variants.map(({ variant }) => variant) : undefined,
      workload,
    }),
    playsAlike: base.alike && variants.every(({ alike }) => alike),
  };
}
