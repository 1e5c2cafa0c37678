import * as Bits from '../../base/bitmap';
import { deviceIndex } from '../../base/indexes';
import { LIMITS } from '../../base/limits';
import { at, filled, groupBy, sumBy } from '../../base/lists';
import { parseCount } from '../../base/quantities';
import { commaList, quoted } from '../../base/spelling';
import { isSharedGres, type GpuVendor, type GresDevice, type GresGroup, type NodeGres } from '../../model/gres';
import { parseGresList, type DeclaredGres } from '../../syntax/config/gres-list';
import type { Pair } from '../../syntax/config/statements';
import type { Findings } from './findings';
import { checkGresLines, checkLinks } from './gres-checks';
import { autoDetectOf, type GresSite } from './gres-site';
import { matchDevices } from './match-devices';
import { shareGpus } from './shared-gres';

const VENDOR_FLAGS: Readonly<Record<GpuVendor, string>> = {
  nvidia: 'nvidia_gpu_env',
  amd: 'amd_gpu_env',
  intel: 'intel_gpu_env',
  opencl: 'opencl_env',
};
const DETECTED_VENDOR = new Map<string | null, GpuVendor>([
  ['nvml', 'nvidia'],
  ['nvidia', 'nvidia'],
  ['rsmi', 'amd'],
  ['oneapi', 'intel'],
]);

function vendorsOf(site: GresSite): GpuVendor[] {
  const all = Object.keys(VENDOR_FLAGS) as GpuVendor[];
  const flags = site.lines.flatMap((line) => (line.name === 'gpu' ? (line.flags ?? []) : []));
  if (flags.some((flag) => flag.endsWith('_env'))) return all.filter((vendor) => flags.includes(VENDOR_FLAGS[vendor]));
  const detected = DETECTED_VENDOR.get(autoDetectOf(site));
  return detected ? [detected] : all;
}

function describeGres(
  site: GresSite,
  declaration: Pair,
  name: string,
  declared: readonly DeclaredGres[],
  perDevice: boolean,
): NodeGres {
  const lines = site.lines.filter((line) => line.name === name);
  const batches = isSharedGres(name) ? [] : matchDevices(site, declaration, name, declared);
  const someHaveCores = batches.some(({ cores }) => cores !== null);
  const devices: GresDevice[] = [];
  const groups: GresGroup[] = [];
  for (const { files, type, cores, links, line } of batches) {
    const own = files.map((paths, offset) => ({
      index: deviceIndex(devices.length + offset),
      type,
      files: paths,
      cores,
      links,
      count: 1,
      line: line && { file: line.statement.file, line: line.statement.line },
    }));
    devices.push(...own);
    // A line without Cores= that follows one with it counts as near every core.
    const groupCores =
      cores ?? (someHaveCores ? Bits.span<never>(0, site.shape.sockets * site.shape.coresPerSocket) : null);
    for (const members of perDevice || autoDetectOf(site) !== null ? own.map((device) => [device]) : [own]) {
      groups.push({
        type,
        cores: groupCores,
        devices: Bits.of(members.map(({ index }) => index)),
        count: members.length,
      });
    }
  }
  const hasTopology = perDevice || someHaveCores || batches.some(({ type }) => type !== null);
  for (const { line } of batches) if (line) checkLinks(site, line, devices.length, hasTopology);
  return {
    name,
    count: name === 'gpu' ? devices.length : sumBy(declared, ({ count }) => count),
    types: declared.flatMap(({ type, count }) => (type === null ? [] : [{ name: type, count }])),
    devices: devices.map((device) => ({
      ...device,
      links: device.links && [...device.links, ...filled(devices.length, 0)].slice(0, devices.length),
    })),
    groups: hasTopology ? groups : [],
    sharing: null,
    noConsume: declared.some(({ noConsume }) => noConsume),
    explicit: lines.some((line) => line.flags?.includes('explicit')),
    vendors: name === 'gpu' ? vendorsOf(site) : [],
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
export function buildNodeGres(site: GresSite): NodeGres[] {
  const { declaration, settings, findings } = site;
  checkGresLines(site);
  if (!declaration) return [];
  const written = groupBy(readDeclaration(declaration, findings), ({ name }) => name);
  const declared = settings.gresTypes
    .map((name) => ({ name, items: mergeTypes(site, declaration, name, written.get(name) ?? []) }))
    .filter(({ items }) => items.length > 0);
  const sharesGpus = declared.some(({ name }) => isSharedGres(name));
  const all = declared.map(({ name, items }) =>
    describeGres(site, declaration, name, items, sharesGpus && name === 'gpu'),
  );
  const gpus = all.find(({ name }) => name === 'gpu');
  return all.flatMap((gres) => (isSharedGres(gres.name) ? shareGpus(site, gres, gpus, declaration) : [gres]));
}
