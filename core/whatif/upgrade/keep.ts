import { sameData } from '../../base/data';
import { at, cached, groupBy, sumBy, unique } from '../../base/lists';
import { applyIdea, describeIdea, editsOf, withDisplaced, type Idea } from '../../explain/fixes/rewrite';
import { writtenOn } from '../../explain/fixes/written';
import { capitalised, listed } from '../../explain/phrases';
import type { Plan } from '../../plan/plan';
import { playPlan } from '../../simulate/playback';
import { isProgram, type AnyRecord } from '../../simulate/records';
import type { LoadedCluster } from '../../site/load/load-cluster';
import { writeFlag, type FlagChanges } from '../../syntax/command/edit-flags';
import { aspectsOf } from './changes';
import { conductsIn, type Conduct, type Conducts } from './conduct';
import { waysToKeepJob, waysToKeepStep } from './keeping-ideas';
import type { Aspect, KeepingFix } from './report';
import type { Run } from './run';
import type { UpgradedSite } from './site';

/** A search stops at so many plays, or fewer where each has many events and tasks. */
const [MOST_PLAYS, FEWEST_PLAYS, MOST_WORK] = [240, 12, 40_000];

/** Of the fixes that work, so many are tried for one that can also be made ahead of the upgrade. */
const MOST_FIXES_WEIGHED = 3;

/** Work that ran before the upgrade and is not yet as it was. */
interface Miss {
  readonly was: Conduct;
  readonly aspects: readonly Aspect[];
}

/** Work that does not start is further off than any that does. */
const distanceOf = (misses: readonly Miss[]): number =>
  sumBy(misses, ({ aspects }) => (aspects.includes('refusal') ? 20 : aspects.length));

/** Nobody wants a refusal kept, so only what ran is held to what it did. */
export function missesIn(before: Conducts, now: Conducts): Miss[] {
  return [...before].flatMap(([key, was]) => {
    const aspects = was.fate === 'starts' ? aspectsOf(was, now.get(key)) : [];
    return aspects.length > 0 ? { was, aspects } : [];
  });
}

/** The turns of a loop and the tasks of an array share their text, and so their flags. */
const placeOf = ({ origin: { command, line, span } }: AnyRecord): string =>
  line === null ? command.id : `${command.id} ${span.start}`;

type Edits = ReadonlyMap<string, { readonly record: AnyRecord; readonly changes: FlagChanges }>;

/** One change of flags, made in some places. */
interface Move {
  readonly records: readonly AnyRecord[];
  readonly changes: FlagChanges;
}

function withMove(edits: Edits, { records, changes }: Move): Edits {
  const moved = new Map(edits);
  for (const record of records)
    moved.set(placeOf(record), { record, changes: { ...edits.get(placeOf(record))?.changes, ...changes } });
  return moved;
}

function whoWords(records: readonly AnyRecord[], plan: Plan): string {
  const lines = unique(records.flatMap(({ origin }) => origin.line ?? []));
  const numbers = unique(
    records.map(({ origin }) => plan.commands.findIndex(({ id }) => id === origin.command.id) + 1),
  );
  const named = (noun: string, all: readonly number[]): string =>
    `${noun}${all.length > 1 ? 's' : ''} ${listed(all.toSorted((a, b) => a - b).map(String))}`;
  if (plan.commands.length === 1) return lines.length > 0 ? named('line', lines) : 'the job';
  return lines.length > 0 ? `${named('line', lines)} of ${named('command', numbers)}` : named('command', numbers);
}

function adviceOf(edits: Edits): string {
  const clauses = [...edits.values()].map(({ record, changes }) => {
    const written = writtenOn(record);
    const entries = Object.entries(withDisplaced(changes));
    const set = entries.flatMap(([name, value]) => (value === null ? [] : writeFlag(name, value))).join(' ');
    const dropped = entries
      .flatMap(([name, value]) => (value === null && written.has(name) ? `--${name}` : []))
      .join(' ');
    const what = set ? `use ${set}${dropped && ` in place of ${dropped}`}` : `drop ${dropped}`;
    return `${what} on ${record.kind === 'step' ? 'srun' : 'the job'}`;
  });
  return capitalised(unique(clauses).join(', and '));
}

function ideaOf(edits: Edits, who: (records: readonly AnyRecord[]) => string): Idea {
  const alike = groupBy(edits.values(), ({ record, changes }) => JSON.stringify([record.kind, changes]));
  return [...alike.values()].map((same) => {
    const records = same.map(({ record }) => record);
    return { who: who(records), records, changes: at(same, 0).changes };
  });
}

interface Trial {
  readonly edits: Edits;
  readonly plan: Plan;
  readonly misses: readonly Miss[];
}

/** Climbs towards the old behaviour: it takes the move that undoes most, and then turns to the first work that still differs. */
class KeepingSearch {
  private readonly seen = new Set<string>();
  private readonly safety = new Map<Plan, boolean>();
  private playsLeft: number;

  constructor(
    private readonly site: UpgradedSite,
    private readonly plan: Plan,
    private readonly before: Run,
  ) {
    const size = before.world.events.length + sumBy([...before.conducts.values()], ({ ranks }) => ranks.length);
    this.playsLeft = Math.max(FEWEST_PLAYS, Math.min(MOST_PLAYS, MOST_WORK / size));
    this.seen.add(JSON.stringify(plan.commands));
  }

  /** Trials that leave no miss; none if the search runs dry. */
  from(start: Trial): Trial[] {
    const moves = this.movesFor(start.misses);
    const trials = this.tryEach(start, moves);
    if (trials.every(({ misses }) => distanceOf(misses) >= distanceOf(start.misses))) {
      // Some flags help only together, so those that at least had an effect are each tried with a second.
      const stirred = trials.filter(({ misses }) => !sameData(misses.map(signOf), start.misses.map(signOf)));
      for (const trial of closestFirst(stirred)) {
        trials.push(...this.tryEach(trial, this.movesFor(trial.misses)));
        if (trials.some(({ misses }) => distanceOf(misses) < distanceOf(start.misses))) break;
      }
    }
    const [best] = closestFirst(trials);
    if (!best || distanceOf(best.misses) >= distanceOf(start.misses)) return [];
    return best.misses.length === 0 ? trials.filter(({ misses }) => misses.length === 0) : this.from(best);
  }

  isSafeBefore({ plan }: Trial): boolean {
    return cached(this.safety, plan, () => this.missesOn(plan, this.site.before.loaded).length === 0);
  }

  private missesOn(plan: Plan, loaded: LoadedCluster): Miss[] {
    return missesIn(this.before.conducts, conductsIn(playPlan(plan, loaded).world));
  }

  private tryEach({ edits: earlier }: Trial, moves: readonly Move[]): Trial[] {
    const trials: Trial[] = [];
    let fixes = 0;
    for (const move of moves) {
      if (this.playsLeft <= 0) break;
      const edits = withMove(earlier, move);
      const plan = applyIdea(
        this.plan,
        ideaOf(edits, () => ''),
      );
      const text = JSON.stringify(plan.commands);
      if (this.seen.has(text)) continue;
      this.seen.add(text);
      this.playsLeft--;
      const trial = { edits, plan, misses: this.missesOn(plan, this.site.after.loaded) };
      trials.push(trial);
      if (trial.misses.length === 0 && (++fixes === MOST_FIXES_WEIGHED || this.isSafeBefore(trial))) break;
    }
    return trials;
  }

  /** For the first work that differs: its own flags, those of all that differs as it does, and its job's. */
  private movesFor(misses: readonly Miss[]): Move[] {
    const { was, aspects } = at(misses, 0);
    const { record } = was;
    const job = record.kind === 'job' ? record : this.before.conducts.get(record.job)?.record;
    if (job?.kind !== 'job' || !job.allocation) return [];
    const onJob = waysToKeepJob(job, aspects).map((changes) => ({ records: [job], changes }));
    if (record.kind === 'job' || isProgram(record)) return onJob;
    const alike = misses.flatMap((miss) =>
      miss.was.record.kind === 'step' && sameData(miss.aspects, aspects) ? miss.was.record : [],
    );
    const ways = waysToKeepStep(record, was.ranks, job.allocation, aspects);
    const on = (records: readonly AnyRecord[]): Move[] => ways.map((changes) => ({ records, changes }));
    return [...on(alike), ...on([record]), ...onJob];
  }
}

const signOf = ({ was, aspects }: Miss): string => `${was.record.key} ${aspects.join()}`;

const closestFirst = (trials: readonly Trial[]): Trial[] =>
  trials.toSorted((a, b) => distanceOf(a.misses) - distanceOf(b.misses));

/** A change of flags with which the new release plays all that ran as the old one does. There must be something to undo. */
export function findKeepingFix(
  site: UpgradedSite,
  plan: Plan,
  before: Run,
  misses: readonly Miss[],
): KeepingFix | null {
  const search = new KeepingSearch(site, plan, before);
  const found = search.from({ edits: new Map(), plan, misses });
  const safe = found.findLast((trial) => search.isSafeBefore(trial));
  const best = safe ?? found[0];
  if (!best) return null;
  const pairs = best.plan.commands.flatMap((now, place) => {
    const was = at(plan.commands, place);
    return now !== was && now.kind === 'run' && was.kind === 'run' ? { was, now } : [];
  });
  return {
    label: describeIdea(ideaOf(best.edits, (records) => whoWords(records, plan))),
    advice: adviceOf(best.edits),
    isSafeBefore: safe !== undefined,
    edits: pairs.flatMap(({ was, now }) => editsOf(was, now)),
    commands: pairs.map(({ now }) => now),
  };
}
