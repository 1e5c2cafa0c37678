import * as Bits from '../../base/bitmap';
import { deviceIndex } from '../../base/indexes';
import { LIMITS } from '../../base/limits';
import { at, groupBy, sumBy, unique, upTo } from '../../base/lists';
import { parseCount } from '../../base/quantities';
import { commaList, quoted } from '../../base/spelling';
import { coreCount } from '../../model/cluster';
import { isSharedGres, NO_VARIABLES, type GresGroup, type NodeGres } from '../../model/gres';
import { parseGresList, type DeclaredGres } from '../../syntax/config/gres-list';
import type { Pair } from '../../syntax/config/statements';
import { asConfigured, type RegisteredDevice } from './device-records';
import { configuredDevices } from './configured-devices';
import type { Findings } from './findings';
import { checkGresLines, checkLinks } from './gres-checks';
import { gpuVariablesOf } from './gres-flags';
import { detectorOf, type GresSite } from './gres-site';
import { checkBusOrder, registerGpus, type NodeGpus } from './node-gpus';
import { pciGpusOf } from './pci-gpus';
import { shareGpus } from './shared-gres';

/** A node's GRES, and the GPUs among them. */
export interface LoadedGres {
  readonly gres: readonly NodeGres[];
  readonly gpus: NodeGpus;
}

const NO_GPUS: NodeGpus = { devices: [], pciGpus: [], orderAssumed: false };

/**
 * The scheduler keeps a record for each line, or for each device where they are detected or shared out. Records without
 * Cores= count as near every core, but only if one of them follows a record that has it.
 */
function groupsOf(site: GresSite, devices: readonly RegisteredDevice[], perDevice: boolean): GresGroup[] {
  const firstTied = devices.findIndex(({ cores }) => cores !== null);
  const isFilled = firstTied >= 0 && devices.slice(firstTied).some(({ cores }) => cores === null);
  const everyCore = isFilled ? Bits.span<never>(0, coreCount(site.shape)) : null;
  const records = groupBy(upTo(devices.length), (index) => (perDevice ? index : (at(devices, index).line ?? index)));
  return [...records.values()].map((indexes) => {
    const { type, cores } = at(devices, at(indexes, 0));
    return { type, cores: cores ?? everyCore, devices: Bits.of(indexes.map(deviceIndex)), count: indexes.length };
  });
}

function describeGres(
  site: GresSite,
  name: string,
  declared: readonly DeclaredGres[],
  { devices, orderAssumed }: Omit<NodeGpus, 'pciGpus'>,
  isSharedOut: boolean,
): NodeGres {
  const detector = name === 'gpu' ? detectorOf(site) : null;
  const hasTopology = isSharedOut || devices.some(({ cores, type }) => cores !== null || type !== null);
  const linked = devices.flatMap(({ line, links }) => (line && links === line.links ? line : []));
  for (const line of unique(linked)) checkLinks(site, line, devices.length, hasTopology);
  return {
    name,
    count: name === 'gpu' ? devices.length : sumBy(declared, ({ count }) => count),
    types: declared.flatMap(({ type, count }) => (type === null ? [] : [{ name: type, count }])),
    devices: devices.map(({ type, files, cores, links, line, hasUuid }, index) => ({
      index: deviceIndex(index),
      type,
      files,
      cores,
      links: links && devices.map((_, other) => links[other] ?? 0),
      count: 1,
      hasUuid,
      line: line && { file: line.statement.file, line: line.statement.line },
    })),
    groups: hasTopology ? groupsOf(site, devices, isSharedOut || detector !== null) : [],
    sharing: null,
    noConsume: declared.some(({ noConsume }) => noConsume),
    explicit: site.lines.some((line) => line.name === name && line.flags?.includes('explicit')),
    ...(name === 'gpu' ? gpuVariablesOf(site, devices) : NO_VARIABLES),
    orderAssumed,
  };
}

/** What `Gres=` says of one name, with each type once. */
function mergeTypes(site: GresSite, declaration: Pair, name: string, items: readonly DeclaredGres[]): DeclaredGres[] {
  const merged = [...groupBy(items, ({ type }) => type).values()].map((same) => ({
    ...at(same, 0),
    count: sumBy(same, ({ count }) => count),
  }));
  if (merged.length > 1 && merged.some(({ type }) => type === null)) {
    site.findings.error('typed-and-untyped', declaration, `Either every ${name} in Gres= has a type, or none has.`);
  }
  if (name === 'gpu' && sumBy(merged, ({ count }) => count) > LIMITS.devicesPerNode) {
    site.findings.error(
      'too-many-devices',
      declaration,
      `Stepscope’s limit is ${LIMITS.devicesPerNode} GPUs on a node.`,
    );
    return [];
  }
  return merged;
}

/** Slurm takes a last part that starts with a digit for the count. Where it is none, it reads no more of that name. */
function readDeclaration(declaration: Pair, findings: Findings): DeclaredGres[] {
  const givenUp = new Set<string>();
  return commaList(declaration.value.replace(/\([^()]*\)/g, '')).flatMap((text) => {
    const [item] = parseGresList(text);
    const count = /:(\d[^:]*)$/.exec(text)?.[1];
    if (item && count !== undefined && parseCount(count) === null) {
      givenUp.add(item.name);
      const message = `Slurm ignores ${quoted(text)} and any ${item.name} after it: ${quoted(count)} is not a count.`;
      findings.warn('value-ignored', declaration, message);
    }
    return item && item.count > 0 && !givenUp.has(item.name) ? [item] : [];
  });
}

/** What slurmctld knows of a node's GRES once it has registered. */
export function buildNodeGres(site: GresSite): LoadedGres {
  const { declaration, settings, findings } = site;
  checkGresLines(site);
  if (!declaration) return { gres: [], gpus: { ...NO_GPUS, pciGpus: pciGpusOf(site, []) } };
  const written = groupBy(readDeclaration(declaration, findings), ({ name }) => name);
  const declared = settings.gresTypes
    .map((name) => ({ name, items: mergeTypes(site, declaration, name, written.get(name) ?? []) }))
    .filter(({ items }) => items.length > 0);
  const sharesGpus = declared.some(({ name }) => isSharedGres(name));
  const gpuItems = declared.find(({ name }) => name === 'gpu')?.items;
  const gpus = registerGpus(site, declaration, gpuItems ? configuredDevices(site, declaration, 'gpu', gpuItems) : []);
  const all = declared.map(({ name, items }) => {
    if (name === 'gpu') return describeGres(site, name, items, gpus, sharesGpus);
    const configured = isSharedGres(name) ? [] : configuredDevices(site, declaration, name, items);
    const devices = configured.map(asConfigured);
    return describeGres(site, name, items, { ...NO_GPUS, devices }, false);
  });
  const whole = all.find(({ name }) => name === 'gpu');
  if (whole && !(whole.namesByUuid && whole.devices.every(({ hasUuid }) => hasUuid)))
    checkBusOrder(site, declaration, gpus);
  const gres = all.flatMap((one) => (isSharedGres(one.name) ? shareGpus(site, one, whole, declaration) : [one]));
  return { gres, gpus };
}
