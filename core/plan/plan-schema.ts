import * as z from 'zod';
import { LIMITS } from '../base/limits';
import { readRanges } from '../base/ranges';
import { VERSION } from '../releases/release';
import { hardwareSchema } from './hardware-schema';
import { ASSUMPTION_KINDS, type Files } from './plan';

export const PLAN_FORMAT = 'stepscope-plan';

export const headerSchema = z.object({ format: z.literal(PLAN_FORMAT), version: z.int().min(1) });

const id = z.string().min(1).max(200);

const seconds = z.number().min(0).max(1e10);

const questionSchema = z.looseObject({
  text: z.string(),
  choices: z.array(z.string()).max(20),
  answer: z.int().min(0),
});

const timed = { at: seconds.optional(), caption: z.string().optional(), question: questionSchema.optional() };

// Every object is loose: a later release may add optional fields, and saving here must not drop them.
export const runCommandSchema = z.looseObject({
  kind: z.literal('run'),
  id,
  text: z.string().max(LIMITS.commandCharacters),
  in: id.optional(),
  follows: z.literal(true).optional(),
  jobs: z.record(z.string(), z.string()).optional(),
  ...timed,
  duration: seconds.optional(),
  script: z.string().max(LIMITS.fileBytes).optional(),
  lineIds: z
    .string()
    .refine((ids) => readRanges(ids)?.every(({ last }) => last < 1e15), { error: 'not a list of ranges such as 1-4,9' })
    .optional(),
  removedLines: z.record(z.string(), z.string()).optional(),
  durations: z.record(z.string(), seconds).optional(),
  given: z.record(z.string(), z.string()).optional(),
  files: z.record(z.string(), z.string().max(LIMITS.fileBytes)).optional(),
});

export const endCommandSchema = z.looseObject({
  kind: z.literal('end'),
  id,
  target: id,
  ...timed,
  part: z.string().optional(),
  nodes: z.string().optional(),
});

/** A file is a list of lines so that a plan reads and diffs well. */
const filesSchema = z.array(z.strictObject({ name: z.string().min(1), lines: z.array(z.string()) }));

type SavedFiles = z.infer<typeof filesSchema>;

export const joinLines = (files: SavedFiles): Files =>
  Object.fromEntries(files.map(({ name, lines }) => [name, lines.join('\n')]));

export const splitLines = (files: Files): SavedFiles =>
  Object.entries(files).map(([name, text]) => ({ name, lines: text.split('\n') }));

const nodeStates = z.looseObject({ drained: z.string().optional(), down: z.string().optional() }).optional();

const texts = z.record(z.string(), z.string());

const assumptionSchema = z.looseObject({
  kind: z.enum(ASSUMPTION_KINDS),
  key: z.string().nullable(),
  label: z.string(),
  value: z.string(),
  choices: z.array(z.string()).optional(),
  text: z.string(),
});

export const clusterSchema = z.looseObject({
  files: filesSchema,
  hardware: z.array(hardwareSchema).default([]),
  paths: z.record(z.string(), z.string()).optional(),
  nodeStates,
  fit: z.looseObject({ preset: z.string().optional(), chosen: texts.optional(), digest: z.string() }).optional(),
  standIns: z.looseObject({ values: z.record(z.string(), z.string().nullable()), gpuTypes: texts }).optional(),
  assumptions: z.array(assumptionSchema).optional(),
});

export const commandsSchema = z
  .array(z.discriminatedUnion('kind', [runCommandSchema, endCommandSchema]))
  .max(LIMITS.commands);

const lineName = z.looseObject({ text: z.string(), repeat: z.int().min(0).optional() });

const lineEdits = z.array(
  z.union([
    z.strictObject({ line: lineName, to: z.string().nullable() }),
    z.strictObject({ after: lineName.optional(), add: z.array(z.string()) }),
  ]),
);

const [run, end] = [runCommandSchema.shape, endCommandSchema.shape];

// Few plans have variants or a workload, and every start of the command would pay for building their schemas.
const editSchema = z.lazy(() =>
  z.discriminatedUnion('kind', [
    z.looseObject({
      kind: z.literal('command'),
      id,
      text: run.text.optional(),
      script: lineEdits.optional(),
      set: z
        .strictObject({
          at: run.at.nullable(),
          duration: run.duration.nullable(),
          durations: run.durations.nullable(),
          given: run.given.nullable(),
          files: run.files.nullable(),
          in: run.in.nullable(),
          part: end.part.nullable(),
          nodes: end.nodes.nullable(),
        })
        .optional(),
    }),
    z.looseObject({ kind: z.literal('hardware'), from: hardwareSchema.optional(), to: hardwareSchema.optional() }),
    z.looseObject({ kind: z.literal('file'), name: z.string().min(1), lines: lineEdits.nullable() }),
    z.looseObject({ kind: z.literal('node-states'), to: nodeStates }),
    z.looseObject({ kind: z.literal('job-kind'), line: lineName, to: run.text }),
    z.looseObject({ kind: z.literal('failure'), nodes: run.text, at: run.at }),
  ]),
);

const variantSchema = z.looseObject({
  name: z.string(),
  cluster: clusterSchema.optional(),
  edits: z.array(editSchema).optional(),
});

const workloadSchema = z.lazy(() =>
  z.looseObject({
    seed: z.int(),
    jobs: z.int().min(0).max(LIMITS.commands),
    arrivalSeconds: seconds,
    kinds: z.array(
      z.looseObject({
        flags: z.string().max(LIMITS.commandCharacters),
        weight: z.number().min(0),
        minutes: seconds,
        user: z.string().max(255).optional(),
        preemptible: z.literal(true).optional(),
      }),
    ),
  }),
);

export const documentSchema = z.looseObject({
  title: z.string(),
  description: z.string().optional(),
  view: z.literal('queue').optional(),
  slurm: z.string().refine((text) => VERSION.test(text), 'not a release of Slurm such as 24.11'),
  cluster: clusterSchema,
  commands: commandsSchema.default([]),
  nextId: z.int().min(1).optional(),
  siteFiles: filesSchema.optional(),
  variants: z.array(variantSchema).optional(),
  workload: workloadSchema.optional(),
});

export type PlanDocument = z.infer<typeof documentSchema>;
