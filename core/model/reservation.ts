/** A time as `--begin`, `--deadline` and `StartTime=` give it, in seconds. A plan starts at midnight. */
export type Moment =
  | { readonly from: 'now'; readonly seconds: number }
  /** The next time that the clock shows this, as in `16:00` or `noon`. */
  | { readonly from: 'clock'; readonly seconds: number }
  /** From the start of the current day, as in `tomorrow`. */
  | { readonly from: 'today'; readonly seconds: number }
  /** From the start of the plan, for a date. */
  | { readonly from: 'start'; readonly seconds: number };

/** A date of the real calendar, which says nothing of when it comes in a plan. */
export const isBeforePlan = ({ from, seconds }: Moment): boolean => from === 'start' && seconds < 0;

/** The fields of `scontrol create reservation` and `scontrol update reservation`. Null stands for one that is not given. */
export interface ReservationFields {
  readonly name: string | null;
  readonly start: Moment | null;
  readonly end: Moment | null;
  /** In minutes; Infinity is unlimited. */
  readonly duration: number | null;
  readonly nodes: readonly string[] | 'all' | null;
  readonly nodeCount: number | null;
  readonly partition: string | null;
  readonly features: string | null;
  /** A name with `-` before it is kept out. */
  readonly users: readonly string[] | null;
  readonly accounts: readonly string[] | null;
  readonly licences: ReadonlyMap<string, number> | null;
  /** In lower case and in full: `maint`, `ignore_jobs`, `overlap`, `flex`, `magnetic`, `daily`. */
  readonly flags: readonly string[] | null;
}

export interface ReservationControl {
  readonly kind: 'reservation';
  readonly action: 'create' | 'update' | 'delete';
  readonly fields: ReservationFields;
  /** What was made of its dates. */
  readonly assumption: string | null;
}
