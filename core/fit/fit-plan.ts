import { defined, sameData } from '../base/data';
import { groupBy, unique } from '../base/lists';
import { fail, succeed, type Result } from '../base/result';
import { quoted } from '../base/spelling';
import { PRESET_IDS, presetNamed, type Preset } from '../plan/catalogue';
import { running } from '../plan/in-release';
import type { Assumption, ClusterSource, Plan, PlanCommand } from '../plan/plan';
import { choiceProblem, type Chosen } from './choices';
import { following, follows, INFERRED, ownCluster } from './following';
import { inferCluster } from './infer';
import { fitPreset } from './on-preset';
import { recognise } from './recognise';
import type { Fitted } from './site-stand-ins';
import { TROUBLE } from './survey';

/** A long plan says the same few things over and over. */
const MOST_COMMANDS = 300;

function worthPlaying(commands: readonly PlanCommand[]): readonly PlanCommand[] {
  if (commands.length <= MOST_COMMANDS) return commands;
  const lines = commands.filter((command) => command.kind === 'run');
  const distinct = [...groupBy(lines, ({ text, script }) => text + script).values()].flatMap((same) =>
    same.slice(0, 1),
  );
  return [...distinct.slice(0, MOST_COMMANDS), ...distinct.slice(MOST_COMMANDS).filter(({ script }) => script)];
}

function onMachine({ cluster, survey }: Fitted, value: string, text: string): Fitted {
  const choices = [INFERRED, ...PRESET_IDS];
  const machine: Assumption = { kind: 'machine', key: 'machine', label: 'Machine', value, choices, text };
  return { survey, cluster: { ...cluster, assumptions: [machine, ...(cluster.assumptions ?? [])] } };
}

/** The machine that the scripts name. Where that is in doubt, it is not taken if it alone refuses their work. */
function guess(commands: readonly PlanCommand[], chosen: Chosen): Fitted {
  const inferred = (remark = ''): Fitted =>
    onMachine(
      inferCluster(commands, chosen),
      INFERRED,
      `The cluster is inferred from the script, with ordinary settings.${remark}`,
    );
  const onPreset = ({ id, plan }: Preset, cause = ''): Fitted =>
    onMachine(fitPreset(commands, plan.cluster, chosen), id, `The cluster is the preset ${plan.title}${cause}.`);
  const taken = presetNamed(chosen.machine);
  if (taken) return onPreset(taken);
  const [named, ...others] = commands.flatMap((command) =>
    command.kind === 'run' && command.script ? [recognise(`${command.text}\n${command.script}`)] : [],
  );
  const preset = chosen.machine === INFERRED ? undefined : presetNamed(named?.preset);
  if (!named || !preset || others.some((other) => other?.preset !== preset.id)) return inferred();
  const fitted = onPreset(preset, `, because the script has ${named.sign}`);
  if (named.isCertain || fitted.survey.trouble < TROUBLE.step) return fitted;
  const other = inferred(` The script may be for ${preset.id}, where it would not run as it is.`);
  return other.survey.trouble < TROUBLE.step ? other : fitted;
}

function aboutPlaceholders(placeholders: readonly string[]): Assumption[] {
  const value = placeholders.slice(0, 3).join(' ') + (placeholders.length > 3 ? ' …' : '');
  const text = `Read as plain words, which bash needs filled in: ${value}`;
  return value ? [{ kind: 'placeholder', key: null, label: 'Placeholders', value, text }] : [];
}

function finished({ cluster, survey: { common, isTemplate, placeholders } }: Fitted): ClusterSource {
  const assumptions = [...(cluster.assumptions ?? []), ...common.assumptions, ...aboutPlaceholders(placeholders)];
  const { values = {}, gpuTypes = {} } = cluster.standIns ?? {};
  // A placeholder's value may be a name that the cluster lacks in its turn.
  const filled = Object.entries(common.values).map(([key, value]) => {
    const next = `${key.slice(0, key.indexOf('='))}=${value}`;
    return [key, value !== null && Object.hasOwn(values, next) ? (values[next] ?? null) : value] as const;
  });
  const standIns = { values: { ...values, ...Object.fromEntries(filled) }, gpuTypes };
  const isNeeded = assumptions.length > 0;
  return defined({
    ...cluster,
    standIns: isNeeded || isTemplate ? standIns : undefined,
    assumptions: isNeeded ? assumptions : undefined,
  });
}

/** The plan with its cluster fitted to its commands; the same plan where that changes nothing, or the cluster is the user's own. */
export function fitPlan(plan: Plan): Plan {
  const { fit } = plan.cluster;
  if (!fit) return plan;
  if (!follows(plan.cluster)) return { ...plan, cluster: ownCluster(plan.cluster) };
  const { chosen = {} } = fit;
  const preset = presetNamed(fit.preset);
  if (fit.preset !== undefined && !preset) return plan;
  const commands = worthPlaying(plan.commands);
  const isAsShipped = preset && !fit.chosen && sameData(commands, preset.plan.commands);
  const fitted = isAsShipped
    ? preset.plan.cluster
    : finished(preset ? fitPreset(commands, preset.plan.cluster, chosen) : guess(commands, chosen));
  // It is fitted alike in every release, so that a change of release changes nothing else.
  const cluster = running(following(fitted, fit), plan.slurm);
  return sameData(cluster, plan.cluster) ? plan : { ...plan, cluster };
}

const HARDWARE_KEY =
  /^(cores|sockets|threads|memory|gpus|gpu-vendor|gpu-affinity|default-gpus|topology|rack-size)(\.\d+)?$/;

/** The plan with other values for some assumptions. Null takes a choice back. */
export function assume(plan: Plan, values: Readonly<Record<string, string | null>>): Result<Plan, string> {
  const { fit } = plan.cluster;
  if (!fit || !follows(plan.cluster)) return fail('Nothing is assumed of this cluster: it is as its files say.');
  const pairs = Object.entries({ ...fit.chosen, ...values }).filter(
    (pair): pair is [string, string] => pair[1] !== null,
  );
  // A preset's nodes are as they are, so whoever says otherwise means another machine.
  const leavesPreset = pairs.some(([key]) => HARDWARE_KEY.test(key)) && fit.preset === undefined;
  const chosen = { ...(leavesPreset && { machine: INFERRED }), ...Object.fromEntries(pairs) };
  const preset = values.machine ? undefined : fit.preset;
  const cluster = following(plan.cluster, { preset, chosen: pairs.length > 0 ? chosen : undefined });
  const fitted = fitPlan({ ...plan, cluster });
  const { assumptions = [] } = fitted.cluster;
  for (const [key, value] of Object.entries(values)) {
    if (value === null) continue;
    const known = assumptions.find((assumption) => assumption.key === key);
    const keys = unique(assumptions.flatMap((assumption) => assumption.key ?? []));
    const others = keys.length > 0 ? ` What is assumed: ${keys.join(', ')}.` : '';
    const problem = choiceProblem(key, value, known);
    if (problem) return fail(problem);
    if (!known && preset && HARDWARE_KEY.test(key))
      return fail(`A preset’s nodes are as they are. To choose ${key}, name no cluster.`);
    if (!known) return fail(`Nothing called ${quoted(key)} is assumed here.${others}`);
    if (key.startsWith('cores') && known.value !== value)
      return fail(`${value} cores cannot be shared evenly among the sockets.`);
  }
  return succeed(fitted);
}
