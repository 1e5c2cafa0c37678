import { defined, sameData } from '../base/data';
import { unique } from '../base/lists';
import { withScript, withText } from './command-text';
import { applyHardwareEdit, carryHardwareEdit, hardwareEditsBetween } from './hardware-edits';
import { running } from './in-release';
import { applyKindEdits, carryKindEdit, kindEditsBetween } from './kind-edits';
import { applyLineEdits, carryLineEdits, lineEditsBetween } from './line-edits';
import type {
  ClusterSource,
  CommandChange,
  CommandId,
  Failure,
  Files,
  Plan,
  PlanCommand,
  RunCommand,
  Variant,
  VariantEdit,
} from './plan';
import { mergeWords } from './reworded';

/** The part of a plan that a variant can change. */
type Inputs = Pick<Plan, 'cluster' | 'commands' | 'workload'>;

/** Beside its text and its script, all that bears on how a command plays. */
const PLAYED_FIELDS = ['at', 'duration', 'durations', 'given', 'files', 'in', 'part', 'nodes'] as const;

const textOf = (files: Files, name: string): string | undefined =>
  Object.hasOwn(files, name) ? files[name] : undefined;

const byId = ({ commands }: Inputs): Map<CommandId, PlanCommand> =>
  new Map(commands.map((command) => [command.id, command]));

export interface AppliedVariant {
  /** It has no variants of its own. */
  readonly plan: Plan;
  /** What it would change, were that still in the plan. */
  readonly lost: readonly string[];
}

const noLongerThere = (place: string, lines: readonly string[]): string[] =>
  lines.map((line) => `${place} no longer has a line that this variant changes: ${line.trim()}`);

function editCluster(cluster: ClusterSource, edit: VariantEdit, lost: string[]): ClusterSource {
  if (edit.kind === 'hardware') return { ...cluster, hardware: applyHardwareEdit(cluster.hardware, edit) };
  if (edit.kind === 'node-states') return defined({ ...cluster, nodeStates: edit.to });
  if (edit.kind !== 'file') return cluster;
  if (edit.lines === null)
    return {
      ...cluster,
      files: Object.fromEntries(Object.entries(cluster.files).filter(([name]) => name !== edit.name)),
    };
  const { text, missing } = applyLineEdits(textOf(cluster.files, edit.name) ?? '', edit.lines);
  lost.push(...noLongerThere(edit.name, missing));
  return { ...cluster, files: { ...cluster.files, [edit.name]: text } };
}

function editCommand(command: PlanCommand, change: CommandChange, plan: Plan, lost: string[]): PlanCommand {
  let edited = command;
  if (edited.kind === 'run' && change.text !== undefined) edited = withText(edited, change.text);
  if (edited.kind === 'run' && change.script) {
    const { text, missing } = applyLineEdits(edited.script ?? '', change.script);
    lost.push(...noLongerThere('The script', missing));
    edited = withScript(edited, text, plan.commands);
  }
  const fields = Object.entries(change.set ?? {}).map(([field, value]) => [field, value ?? undefined] as const);
  return defined({ ...edited, ...Object.fromEntries(fields) });
}

/** The plan as it stands, with a variant's edits made. */
export function applyVariant(plan: Plan, { cluster: own, edits = [] }: Variant): AppliedVariant {
  const lost: string[] = [];
  const cluster = edits.reduce(
    (edited, edit) => editCluster(edited, edit, lost),
    own ? running(own, plan.slurm) : plan.cluster,
  );
  const changes = new Map(edits.flatMap((edit) => (edit.kind === 'command' ? [[edit.id, edit] as const] : [])));
  const commands = plan.commands.map((command) => {
    const change = changes.get(command.id);
    return change ? editCommand(command, change, plan, lost) : command;
  });
  const ofKinds = edits.filter((edit) => edit.kind === 'job-kind');
  const workload = plan.workload && applyKindEdits(plan.workload, ofKinds, lost);
  return { plan: defined({ ...plan, cluster, commands, workload, variants: undefined }), lost };
}

export const failuresOf = ({ edits = [] }: Variant): Failure[] => edits.filter((edit) => edit.kind === 'failure');

export function withOtherFailures(variant: Variant, failures: readonly Failure[]): Variant {
  const edits = [...(variant.edits ?? []).filter(({ kind }) => kind !== 'failure'), ...failures];
  return defined({ ...variant, edits: edits.length > 0 ? edits : undefined });
}

function clusterEditsBetween(before: ClusterSource, after: ClusterSource): VariantEdit[] {
  const files = unique([...Object.keys(before.files), ...Object.keys(after.files)]).flatMap((name): VariantEdit[] => {
    const [from, to] = [textOf(before.files, name), textOf(after.files, name)];
    return from === to
      ? []
      : [{ kind: 'file', name, lines: to === undefined ? null : lineEditsBetween(from ?? '', to) }];
  });
  const states: VariantEdit[] = sameData(before.nodeStates, after.nodeStates)
    ? []
    : [defined({ kind: 'node-states', to: after.nodeStates })];
  return [...files, ...hardwareEditsBetween(before.hardware, after.hardware), ...states];
}

const wordChanges = (before: RunCommand, after: RunCommand): Pick<CommandChange, 'text' | 'script'> => ({
  text: after.text === before.text ? undefined : after.text,
  script: after.script === before.script ? undefined : lineEditsBetween(before.script ?? '', after.script ?? ''),
});

function changeBetween(before: PlanCommand, after: PlanCommand, plan: Plan): CommandChange[] {
  const words = before.kind === 'run' && after.kind === 'run' ? wordChanges(before, after) : {};
  const change: CommandChange = defined({ kind: 'command', id: before.id, ...words });
  const reworded: CommandChange['set'] = editCommand(before, change, plan, []);
  const wanted: CommandChange['set'] = after;
  const fields = PLAYED_FIELDS.filter((field) => !sameData(reworded[field], wanted[field]));
  if (fields.length === 0) return change.text === undefined && !change.script ? [] : [change];
  return [{ ...change, set: Object.fromEntries(fields.map((field) => [field, wanted[field] ?? null])) }];
}

/** The edits that make the plan play as `changed`, which has the same commands by id. */
function editsBetween(plan: Plan, changed: Inputs): VariantEdit[] {
  const commands = byId(changed);
  const changes = plan.commands.flatMap((command) => {
    const other = commands.get(command.id);
    return other !== command && other?.kind === command.kind ? changeBetween(command, other, plan) : [];
  });
  return [
    ...clusterEditsBetween(plan.cluster, changed.cluster),
    ...changes,
    ...kindEditsBetween(plan.workload, changed.workload),
  ];
}

/** A variant that plays as `changed`. One on a cluster of its own stays so, whatever becomes of the plan's. */
export function variantOf(plan: Plan, variant: Variant, changed: Inputs): Variant {
  const cluster = variant.cluster || !sameData(plan.cluster.paths, changed.cluster.paths) ? changed.cluster : undefined;
  const edits = editsBetween(plan, cluster ? { ...changed, cluster: plan.cluster } : changed);
  return withOtherFailures({ ...variant, cluster, edits }, failuresOf(variant));
}

function carryChange(change: CommandChange, before?: PlanCommand, after?: PlanCommand): CommandChange {
  if (before === after || before?.kind !== 'run' || after?.kind !== 'run') return change;
  return defined({
    ...change,
    text: change.text === undefined ? undefined : mergeWords(before.text, after.text, change.text),
    script: change.script && carryLineEdits(before.script ?? '', after.script ?? '', change.script),
  });
}

/** `after`, with its variants' edits moved along with what has changed since `before`. */
export function carryVariants(before: Plan, after: Plan): Plan {
  if (!after.variants || after.variants !== before.variants) return after;
  if (before.cluster === after.cluster && before.commands === after.commands && before.workload === after.workload)
    return after;
  const [old, commands] = [byId(before), byId(after)];
  function carry(edit: VariantEdit, { cluster }: Variant): VariantEdit | VariantEdit[] {
    if (edit.kind === 'command') return carryChange(edit, old.get(edit.id), commands.get(edit.id));
    if (edit.kind === 'job-kind') return carryKindEdit(before.workload, after.workload, edit);
    if (cluster || edit.kind === 'node-states' || edit.kind === 'failure') return edit;
    if (edit.kind === 'hardware') return carryHardwareEdit(before.cluster.hardware, after.cluster.hardware, edit);
    const [from = '', to = ''] = [before, after].map((plan) => textOf(plan.cluster.files, edit.name));
    return from === to || !edit.lines ? edit : { ...edit, lines: carryLineEdits(from, to, edit.lines) };
  }
  const variants = after.variants.map((variant) =>
    variant.edits ? { ...variant, edits: variant.edits.flatMap((edit) => carry(edit, variant)) } : variant,
  );
  return { ...after, variants };
}

/** The variant becomes the plan, and the plan takes its place. The others play as they did, so nothing is lost. A plan cannot hold a failure. */
export function adoptVariant(plan: Plan, place: number, nameOfOld: string): Plan {
  const { variants = [] } = plan;
  const adopted = variants[place];
  if (!adopted || failuresOf(adopted).length > 0) return plan;
  const next = applyVariant(plan, adopted).plan;
  const others = variants.with(place, { name: nameOfOld }).map((variant) => {
    const cluster = variant.cluster ?? (adopted.cluster && plan.cluster);
    return variantOf(next, { ...variant, cluster }, applyVariant(plan, variant).plan);
  });
  return { ...next, variants: others };
}
