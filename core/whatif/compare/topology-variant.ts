import { parseDuration } from '../../base/quantities';
import { fail, succeed, type Result } from '../../base/result';
import { commaList, quoted } from '../../base/spelling';
import type { Cluster, Partition } from '../../model/cluster';
import type { Plan, Variant } from '../../plan/plan';
import { failuresOf, variantOf, withOtherFailures } from '../../plan/variant';
import type { Site } from '../../site/edit/site';
import { lacking } from '../../syntax/command/release-options';
import { blockTopologiesOf, withBlockSizes } from '../advise/block-sizes';
import { formatSpan } from '../measure/metric-table';
import { rackedTopologies } from '../measure/racks';
import { partitionsUsedBy } from '../workload/kinds';
import { describeFailure, readFailure, type WantedFailure } from './failures';
import { reflagJobs, type FlagRule } from './job-flags';
import { withoutTopology } from './no-topology';
import type { QueueVariant } from './queue-variant';
import { loadAccepted } from './variants';

/** Values are as an admin types them. `none` takes a flag away. */
export type TopologyFork =
  | { readonly kind: 'block-sizes' | 'segment' | 'switches'; readonly value: string }
  | { readonly kind: 'no-topology' }
  /** With `of`, it is that variant that the nodes fail in. */
  | ({ readonly kind: 'failure'; readonly of?: Variant } & WantedFailure);

type Forked = Result<QueueVariant, string>;

const COUNT = /^[1-9]\d{0,4}$/;

/** A plan's own commands can go to any partition. */
export const partitionsOfWork = ({ workload }: Pick<Plan, 'workload'>, cluster: Cluster): readonly Partition[] =>
  workload ? partitionsUsedBy(workload.kinds, cluster) : cluster.partitions;

function forkBlockSizes(plan: Plan, site: Site, value: string): Forked {
  const words = commaList(value.replace(/^\s*BlockSizes=/i, '').replace(/\s+/g, ','));
  if (words.length === 0 || !words.every((word) => COUNT.test(word)))
    return fail(`${quoted(value)} is not a list of block sizes, such as 18,36.`);
  const topologies = blockTopologiesOf(partitionsOfWork(plan, site.cluster));
  if (topologies.length === 0)
    return fail('No partition that the jobs use has topology/block, which BlockSizes is for.');
  const cluster = withBlockSizes(site.source, topologies, words.map(Number));
  if (!cluster.ok) return cluster;
  const variant = variantOf(plan, { name: `BlockSizes=${words.join()}` }, { ...plan, cluster: cluster.value });
  return succeed({ variant, cautions: [] });
}

function forkFlag(plan: Plan, site: Site, rule: FlagRule, value: string, cautions: readonly string[]): Forked {
  const changed = reflagJobs(plan, site, rule);
  if (!changed.ok) return changed;
  const { plan: own, spared } = changed.value;
  const name = value === 'none' ? `No --${rule.option}` : `--${rule.option}=${value}`;
  const left = spared
    ? [`Jobs of ${spared} nodes stay as they are: ${value} does not divide them, so Slurm would refuse them.`]
    : [];
  const variant = variantOf(plan, { name }, own);
  const idle = variant.edits ? [] : ['It changes no job.'];
  return succeed({ variant, cautions: [...idle, ...left, ...cautions] });
}

/** A job that fits into one segment needs no flag. */
function forkSegment(plan: Plan, site: Site, value: string): Forked {
  const lack = value === 'none' ? null : lacking(site.cluster.settings, 'sbatch', 'segment');
  if (lack !== null) return fail(lack);
  if (value !== 'none' && !COUNT.test(value)) return fail(`${quoted(value)} is not a count of nodes, or "none".`);
  const size = value === 'none' ? Infinity : Number(value);
  const valueFor = (nodes: number): string | null | undefined =>
    nodes <= size ? null : nodes % size === 0 ? value : undefined;
  return forkFlag(plan, site, { option: 'segment', plugin: 'block', valueFor }, value, []);
}

function forkSwitches(plan: Plan, site: Site, value: string): Forked {
  const [count = '', time, extra] = value.split('@');
  const wait = time === undefined ? Infinity : parseDuration(time);
  if (value !== 'none' && (!COUNT.test(count) || wait === null || extra !== undefined))
    return fail(`${quoted(value)} is not a count of switches such as 2 or 2@30:00, or "none".`);
  const { maxSwitchWait } = site.cluster.settings.topology;
  const isCapped = value !== 'none' && (wait ?? 0) > maxSwitchWait;
  const cautions = isCapped ? [`After ${formatSpan(maxSwitchWait)} (max_switch_wait) a job takes any switches.`] : [];
  const rule: FlagRule = { option: 'switches', plugin: 'tree', valueFor: () => (value === 'none' ? null : value) };
  return forkFlag(plan, site, rule, value, cautions);
}

function forkFlat(plan: Plan, site: Site): Forked {
  if (rackedTopologies(site.cluster).length === 0) return fail('The cluster has no blocks or switches to do without.');
  const variant = variantOf(plan, { name: 'No topology' }, { ...plan, cluster: withoutTopology(site) });
  return succeed({ variant, cautions: [] });
}

/** The same nodes fail in every variant on the plan's cluster, whatever it does to the topology. */
function forkFailure(plan: Plan, wanted: WantedFailure, of: Variant | undefined): Forked {
  const loaded = loadAccepted(of?.cluster ?? plan.cluster);
  if (!loaded.ok) return loaded;
  const { cluster } = loaded.value;
  const failure = readFailure(wanted, cluster, partitionsOfWork(plan, cluster));
  if (!failure.ok) return failure;
  const name = [of?.name, describeFailure(failure.value)].filter(Boolean).join(', ');
  const earlier = of ? failuresOf(of) : [];
  return succeed({ variant: withOtherFailures({ ...of, name }, [...earlier, failure.value]), cautions: [] });
}

/** Flags change in the workload or, where the plan has none, in its own jobs. */
export function topologyVariant(plan: Plan, fork: TopologyFork): Forked {
  if (fork.kind === 'failure') return forkFailure(plan, fork, fork.of);
  const loaded = loadAccepted(plan.cluster);
  if (!loaded.ok) return loaded;
  const site = { ...loaded.value, source: plan.cluster };
  if (fork.kind === 'no-topology') return forkFlat(plan, site);
  if (fork.kind === 'block-sizes') return forkBlockSizes(plan, site, fork.value);
  const value = fork.value.trim().toLowerCase().replace(`--${fork.kind}=`, '');
  return (fork.kind === 'segment' ? forkSegment : forkSwitches)(plan, site, value);
}
