import * as Bits from '../../base/bitmap';
import { unique } from '../../base/lists';
import { jobBitmapNotes, stepBitmapNotes, usedBitmapNotes } from '../../explain/bitmap-notes';
import type { NodeAllocation } from '../../model/allocation';
import { coreCount } from '../../model/cluster';
import type { GresGrant } from '../../model/gres';
import type { JobRecord, WorkKey } from '../../simulate/records';
import type { Moment } from '../../simulate/playback';
import { heldParts } from '../../simulate/steps/step-parts';

const MOST_NODES = 8;
const MOST_STEPS = 40;

/** One node's cores, or its devices of one GRES. */
export interface BitmapColumn {
  readonly node: number;
  /** Null for cores. */
  readonly gres: string | null;
  readonly size: number;
  /** The bits of one socket. */
  readonly group: number;
}

export interface BitmapRow {
  readonly work: WorkKey;
  /** `job` is core_bitmap and gres_bit_alloc; `used`, core_bitmap_used and gres_bit_step_alloc; `step`, a step's own. */
  readonly kind: 'job' | 'used' | 'step';
  /** For each column, the bits that are set; a step's cores are in the order in which they were picked. */
  readonly set: readonly (readonly number[])[];
  /** Why it is not what the map would lead one to expect. */
  readonly notes: readonly string[];
}

/** slurmctld's bitmaps for one job, on its first few nodes. */
export interface JobBitmaps {
  readonly job: WorkKey;
  readonly columns: readonly BitmapColumn[];
  readonly rows: readonly BitmapRow[];
  readonly moreNodes: number;
  readonly moreSteps: number;
}

function columnsOf({ node: { index, type }, gres }: NodeAllocation): BitmapColumn[] {
  const names = unique(gres.filter(({ devices }) => !Bits.isEmpty(devices)).map(({ name }) => name));
  return [
    { node: index, gres: null, size: coreCount(type), group: type.coresPerSocket },
    ...names.map((name) => {
      const size = type.gres.find((own) => own.name === name)?.devices.length ?? 0;
      return { node: index, gres: name, size, group: size };
    }),
  ];
}

export function bitmapsOf(moment: Moment, job: JobRecord): JobBitmaps {
  const all = job.allocation?.nodes ?? [];
  const shown = all.slice(0, MOST_NODES);
  const columns = shown.flatMap(columnsOf);
  const place = (node: number): number => shown.findIndex((held) => held.node.index === node);
  const row = (
    work: WorkKey,
    kind: BitmapRow['kind'],
    notes: readonly string[],
    on: (node: number) => { cores: Bits.Bitmap<number> | readonly number[]; gres: readonly GresGrant[] } | undefined,
  ): BitmapRow => ({
    work,
    kind,
    notes,
    set: columns.map(({ node, gres }) => {
      const held = on(node);
      if (!held) return [];
      if (gres !== null) return held.gres.flatMap(({ name, devices }) => (name === gres ? Bits.members(devices) : []));
      return typeof held.cores === 'bigint' ? Bits.members(held.cores) : held.cores;
    }),
  });
  const steps = moment.stepsOf(job).filter(({ state }) => state === 'running');
  return {
    job: job.key,
    columns,
    rows: [
      row(job.key, 'job', jobBitmapNotes(job), (node) => shown[place(node)]),
      row(job.key, 'used', usedBitmapNotes(job, steps), (node) => job.usage?.nodes[place(node)]),
      ...steps
        .slice(0, MOST_STEPS)
        .map((step) =>
          row(step.key, 'step', stepBitmapNotes(step), (node) =>
            heldParts(step).find((held) => held.node.index === node),
          ),
        ),
    ],
    moreNodes: all.length - shown.length,
    moreSteps: Math.max(0, steps.length - MOST_STEPS),
  };
}
