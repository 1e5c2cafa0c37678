import type { NodeIndex } from '../../base/indexes';
import { UNLIMITED_MINUTES } from '../../base/quantities';
import type { Cluster } from '../../model/cluster';
import type { LimitHit, LimitMeasure } from '../../model/decision/limit';
import { NO_TRES, type Tres } from '../../model/tres';
import type { Limit } from './limits-in-force';
import type { Owner } from './owner';
import type { Tally } from './tally';

/** What a job would add. */
export interface Claim {
  readonly jobs: number;
  readonly minutes: number;
  readonly tres: Tres;
  /** Those of its nodes that are known. */
  readonly nodes: readonly NodeIndex[];
  /** `AccountingStorageEnforce=safe`: a job starts only if what is left to spend will see it through. */
  readonly mustFinish: boolean;
  /** `UsageFactor=0`: the TRES minutes of other jobs are not held against it. */
  readonly isFree: boolean;
}

/** The claim of one job that is about to start. Under `UsageFactorSafe` its time limit is weighed by `UsageFactor`. */
export function claimToStart(
  { qos }: Owner,
  { accounting }: Cluster,
  timeLimit: number,
  tres: Tres = NO_TRES,
  nodes: readonly NodeIndex[] = [],
): Claim {
  const factor = qos?.flags.includes('usagefactorsafe') ? qos.usageFactor : 1;
  const minutes = Math.floor(Math.min(timeLimit, UNLIMITED_MINUTES) * factor);
  return { jobs: 1, minutes, tres, nodes, mustFinish: accounting.enforces.safe, isFree: qos?.usageFactor === 0 };
}

/** A job is stopped if `used` and `asked` together pass the limit, unless `stops` says otherwise. */
interface Reading {
  readonly used: number;
  readonly asked: number;
  readonly stops?: boolean;
}

const amount = ({ tres }: Claim, name: string | null): number => tres.get(name ?? '') ?? 0;

/** What others use never stops a job that wants none of it. */
const ifWanted = (used: number, asked: number): Reading => ({ used: asked > 0 ? used : 0, asked });

const tresMinutes = (claim: Claim, name: string | null): number =>
  amount(claim, name) > 0 ? amount(claim, name) * claim.minutes : 0;

function spending(allowed: number, spent: number, promised: number, asked: number, { mustFinish }: Claim): Reading {
  if (spent >= allowed) return { used: spent, asked: 0, stops: true };
  return mustFinish ? { used: spent + promised, asked } : { used: spent, asked: 0 };
}

const READINGS: Readonly<Record<LimitMeasure, (limit: Limit, claim: Claim, tally?: Tally) => Reading>> = {
  submitted: (_, { jobs }, tally) => ({ used: tally?.submitted ?? 0, asked: jobs }),
  running: (_, { jobs }, tally) => ({ used: tally?.running ?? 0, asked: jobs }),
  minutes: (_, { minutes }) => ({ used: 0, asked: minutes }),
  'minutes-spent': ({ allowed }, claim, tally) =>
    spending(allowed, tally?.minutesSpent(null) ?? 0, 0, claim.minutes, claim),
  tres: ({ tres }, claim, tally) =>
    ifWanted(
      tally?.holds(tres ?? '') ?? 0,
      amount(claim, tres) - (tres === 'node' ? (tally?.shares(claim.nodes) ?? 0) : 0),
    ),
  'tres-per-node': ({ tres }, claim) => ({ used: 0, asked: Math.floor(amount(claim, tres) / amount(claim, 'node')) }),
  'least-tres': ({ tres, allowed }, claim) => ({
    used: 0,
    asked: amount(claim, tres),
    stops: amount(claim, tres) < allowed,
  }),
  'tres-minutes': ({ tres, scope }, claim, tally) => {
    const isOverlooked = claim.isFree && scope !== 'user';
    return ifWanted(isOverlooked ? 0 : (tally?.minutesLeft(tres ?? '') ?? 0), tresMinutes(claim, tres));
  },
  'tres-minutes-spent': ({ tres, allowed }, claim, tally) => {
    const asked = tresMinutes(claim, tres);
    const others = claim.isFree ? undefined : tally;
    if (asked === 0) return { used: 0, asked };
    return spending(allowed, others?.minutesSpent(tres) ?? 0, others?.minutesLeft(tres ?? '') ?? 0, asked, claim);
  },
};

export function limitHit(reached: Limit, used: number, asked: number): LimitHit {
  const { kind, limit, measure, holder, scope, whose, tres, allowed, reason } = reached;
  return { reason, decision: { kind, limit, measure, holder, scope, whose, tres, allowed, used, asked, reason } };
}

/** The first of `limits` that stops a job. Where `tallyOf` gives nothing, the job is weighed by itself. */
export function firstHit(
  limits: readonly Limit[],
  claim: Claim,
  tallyOf: (limit: Limit) => Tally | undefined,
): LimitHit | null {
  for (const limit of limits) {
    const { used, asked, stops } = READINGS[limit.measure](limit, claim, tallyOf(limit));
    if (stops ?? used + asked > limit.allowed) return limitHit(limit, used, asked);
  }
  return null;
}
