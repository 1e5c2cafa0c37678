import * as z from 'zod';
import { defined } from '../base/data';
import { fail, succeed, type Result } from '../base/result';
import type { ClusterSource, Plan } from './plan';
import { clusterSchema, commandsSchema, documentSchema, joinLines, splitLines } from './plan-schema';
import { variantOf } from './variant';

const linesIn = ({ files }: ClusterSource): string[] =>
  Object.values(files).flatMap((text) => text.split('\n').filter((line) => line.trim() !== ''));

/** Version 1 kept a copy either way. A fork's has the plan's cluster name and most of its lines. */
function isFork(of: ClusterSource, cluster: ClusterSource): boolean {
  const [lines, known] = [linesIn(cluster), new Set(linesIn(of))];
  const nameOf = (all: readonly string[]): string | undefined => all.find((line) => /^\s*ClusterName=/i.test(line));
  return nameOf(lines) === nameOf([...known]) && lines.filter((line) => known.has(line)).length * 2 >= lines.length;
}

/** A variant held copies of the cluster and of commands. It now holds how they differ from the plan's. */
function fromVersion1(older: object): Result<object, z.ZodError> {
  const version1Schema = documentSchema.extend({
    variants: z
      .array(
        z.looseObject({ name: z.string(), cluster: clusterSchema.optional(), commands: commandsSchema.optional() }),
      )
      .optional(),
  });
  const parsed = version1Schema.safeParse(older, { reportInput: true });
  if (!parsed.success) return fail(parsed.error);
  const { variants, ...document } = parsed.data;
  if (!variants) return succeed(document);
  const { title, slurm, commands } = document;
  const plan: Plan = {
    title,
    slurm,
    commands,
    cluster: { ...document.cluster, files: joinLines(document.cluster.files) },
  };
  const upgraded = variants.map(({ cluster: saved, commands: own = [], ...variant }) => {
    const cluster = saved ? { ...saved, files: joinLines(saved.files) } : plan.cluster;
    const kept = isFork(plan.cluster, cluster) ? variant : { ...variant, cluster };
    const edited = variantOf(plan, kept, { cluster, commands: own });
    return defined({
      ...edited,
      cluster: edited.cluster && { ...edited.cluster, files: splitLines(edited.cluster.files) },
    });
  });
  return succeed({ ...document, variants: upgraded });
}

/** Entry n turns a document of version n + 1 into one of version n + 2. Each version keeps a file in `samples/`. */
export const UPGRADERS: readonly ((document: object) => Result<object, z.ZodError>)[] = [fromVersion1];

export const PLAN_VERSION = UPGRADERS.length + 1;
