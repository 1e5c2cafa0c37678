import * as z from 'zod';
import { hardwareSchema } from '../../core/plan/hardware-schema';

/** A batch script whose program is `./app`, as a question: any `expect` is ignored. */
export const scriptCaseSchema = z.object({
  id: z.string(),
  files: z.record(z.string(), z.string()),
  hardware: hardwareSchema.default({}),
  script: z.string(),
  /** The files in the script's folder. */
  beside: z.record(z.string(), z.string()).default({}),
  /** Simple commands that each end the script in turn, so that one job answers for them all. */
  lastLines: z.array(z.string()).optional(),
  /** How long `./app` runs, where it matters that steps overlap. */
  seconds: z.number().optional(),
});

export type ScriptCase = z.infer<typeof scriptCaseSchema>;

/** One run of `./app`. */
export interface RecordedProcess {
  readonly node: string;
  /** Open MPI's, or else Slurm's; null where the program is told neither. */
  readonly rank: number | null;
  readonly cpus: string;
  readonly env?: Readonly<Record<string, string>>;
}

export interface ScriptRecording extends ScriptCase {
  readonly slurm: string;
  readonly openMpi?: string;
  /** For the script, or for each of its last lines. `note` is what it printed, and is never compared. */
  readonly expect: readonly { readonly processes: readonly RecordedProcess[]; readonly note?: string }[];
}
