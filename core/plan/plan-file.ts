import type * as z from 'zod';
import { expandHostlist } from '../base/hostlist';
import { LIMITS } from '../base/limits';
import { unique } from '../base/lists';
import { fail, succeed, type Result } from '../base/result';
import { quoted } from '../base/spelling';
import { parseJsonObject } from '../syntax/json-text';
import { withoutSurroundings } from '../syntax/saved-text';
import { prerequisiteOf } from './command-edits';
import { describeDamage } from './damage-words';
import { inRelease } from './in-release';
import type { ClusterSource, Plan } from './plan';
import {
  clusterSchema,
  documentSchema,
  endCommandSchema,
  headerSchema,
  joinLines,
  PLAN_FORMAT,
  runCommandSchema,
  splitLines,
  type PlanDocument,
} from './plan-schema';
import { hardwareSchema } from './hardware-schema';
import { PLAN_VERSION, UPGRADERS } from './upgrades';

export interface PlanProblem {
  readonly code: 'not-a-plan' | 'damaged' | 'newer' | 'too-large';
  readonly message: string;
}

export interface OpenedPlan {
  readonly plan: Plan;
  /** Fields that this release does not know, such as `commands[].colour`. They do nothing, and are saved again. */
  readonly unknownFields: readonly string[];
}

const DEEPEST = 100;
/** Later entries override earlier ones, so a node may be named a few times. */
const MOST_HARDWARE_NAMES = LIMITS.nodes * 5;

const NOT_A_PLAN: PlanProblem = { code: 'not-a-plan', message: 'This is not a Stepscope plan.' };
const damaged = (cause: string): PlanProblem => ({ code: 'damaged', message: `This plan is damaged: ${cause}.` });

export function readPlan(text: string): Result<OpenedPlan, PlanProblem> {
  if (text.length > LIMITS.fileBytes) {
    return fail({ code: 'too-large', message: `A plan can be at most ${LIMITS.fileBytes / 1e6} MB.` });
  }
  const json = parseJsonObject(withoutSurroundings(text.replace(/^\uFEFF/, ''), 'keep-lines'));
  if (json.ok) return planFromJson(json.value);
  return fail(text.includes(PLAN_FORMAT) ? damaged(json.problem) : NOT_A_PLAN);
}

export function planFromJson(json: unknown): Result<OpenedPlan, PlanProblem> {
  const header = headerSchema.safeParse(json, { reportInput: true });
  if (!header.success) {
    const onlyVersionIsBad = header.error.issues.every((issue) => issue.path[0] === 'version');
    return fail(onlyVersionIsBad ? damaged(describeDamage(header.error)) : NOT_A_PLAN);
  }
  const { version } = header.data;
  if (version > PLAN_VERSION) {
    const versions = `it has format ${version}, and this release reads up to ${PLAN_VERSION}`;
    return fail({ code: 'newer', message: `A newer Stepscope saved this plan: ${versions}. Update to open it.` });
  }
  if (isTooDeep(json)) return fail(damaged(`it is nested deeper than the limit of ${DEEPEST}`));
  let body: object = Object.fromEntries(Object.entries(json as object).filter(([key]) => !isIn(headerSchema, key)));
  for (const upgrade of UPGRADERS.slice(version - 1)) {
    const upgraded = upgrade(body);
    if (!upgraded.ok) return fail(damaged(describeDamage(upgraded.problem)));
    body = upgraded.value;
  }
  const parsed = documentSchema.safeParse(body, { reportInput: true });
  if (!parsed.success) return fail(damaged(describeDamage(parsed.error)));
  const document = parsed.data;
  const conflict = findRepeatedFile(document) ?? findBrokenReference(document) ?? findVastHardware(document);
  if (conflict) return fail(damaged(conflict));

  const { cluster, siteFiles, variants, ...rest } = document;
  const plan: Plan = {
    ...rest,
    cluster: { ...cluster, files: joinLines(cluster.files) },
    ...(siteFiles && { siteFiles: joinLines(siteFiles) }),
    ...(variants && {
      variants: variants.map(({ cluster: own, ...variant }) => ({
        ...variant,
        ...(own && { cluster: { ...own, files: joinLines(own.files) } }),
      })),
    }),
  };
  return succeed({ plan: inRelease(plan), unknownFields: findUnknownFields(document) });
}

const asSaved = (cluster: ClusterSource): object => ({
  ...cluster,
  files: splitLines(cluster.files),
  release: undefined,
});

export function writePlan(plan: Plan): string {
  const { title, description, slurm, cluster, commands, siteFiles, variants, ...rest } = plan;
  const document = {
    format: PLAN_FORMAT,
    version: PLAN_VERSION,
    title,
    description,
    slurm,
    cluster: asSaved(cluster),
    commands,
    siteFiles: siteFiles && splitLines(siteFiles),
    variants: variants?.map((variant) => ({
      ...variant,
      cluster: variant.cluster && asSaved(variant.cluster),
    })),
    ...rest,
  };
  return `${JSON.stringify(document, null, 2)}\n`;
}

/** A field that this release does not know can hold anything, and saving it again takes stack for each level. */
function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth >= DEEPEST || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

function findVastHardware({ cluster, variants = [] }: PlanDocument): string | null {
  const ofVariants = variants.map(({ cluster: own, edits = [] }) => [
    ...(own?.hardware ?? []),
    ...edits.flatMap((edit) => (edit.kind === 'hardware' && edit.to ? [edit.to] : [])),
  ]);
  for (const hardware of [cluster.hardware, ...ofVariants]) {
    let left = MOST_HARDWARE_NAMES;
    for (const { nodes = '' } of hardware) {
      const names = expandHostlist(nodes, Math.min(left, LIMITS.nodes));
      if (!names.ok && names.problem === 'too-many')
        return `its hardware names more nodes than the limit allows, at ${quoted(nodes)}`;
      left -= names.ok ? names.value.length : 0;
    }
  }
  return null;
}

function findRepeatedFile({ cluster, siteFiles = [], variants = [] }: PlanDocument): string | null {
  for (const files of [cluster.files, siteFiles, ...variants.map((variant) => variant.cluster?.files ?? [])]) {
    const names = new Set<string>();
    for (const { name } of files) {
      if (names.has(name)) return `it holds two files named "${name}"`;
      names.add(name);
    }
  }
  return null;
}

function findBrokenReference({ commands }: PlanDocument): string | null {
  const kinds = new Map<string, string>();
  for (const [index, command] of commands.entries()) {
    if (kinds.has(command.id)) return `command ${index + 1} repeats the id "${command.id}"`;
    const needed = prerequisiteOf(command);
    if (needed !== undefined && kinds.get(needed) !== 'run') {
      return `command ${index + 1} refers to "${needed}", which is not a line run before it`;
    }
    kinds.set(command.id, command.kind);
  }
  return null;
}

const isIn = (schema: z.ZodObject, key: string): boolean => Object.hasOwn(schema.shape, key);

function findUnknownFields(document: PlanDocument): string[] {
  const unknownIn = (value: object, schema: z.ZodObject, prefix: string): string[] =>
    Object.keys(value).flatMap((key) => (isIn(schema, key) ? [] : [prefix + key]));
  return unique([
    ...unknownIn(document, documentSchema, ''),
    ...unknownIn(document.cluster, clusterSchema, 'cluster.'),
    ...document.cluster.hardware.flatMap((facts) => unknownIn(facts, hardwareSchema, 'cluster.hardware[].')),
    ...document.commands.flatMap((command) =>
      unknownIn(command, command.kind === 'run' ? runCommandSchema : endCommandSchema, 'commands[].'),
    ),
  ]);
}
