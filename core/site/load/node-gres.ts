import * as Bits from '../../base/bitmap';
import { deviceIndex } from '../../base/indexes';
import { LIMITS } from '../../base/limits';
import { filled, groupBy, sumBy, upTo } from '../../base/lists';
import { counted } from '../../base/units';
import { isSharedGres, type GpuVendor, type GresDevice, type GresGroup, type NodeGres } from '../../model/gres';
import type { NodeHardware } from '../../model/hardware';
import type { Settings } from '../../model/settings';
import { formatGresList, parseGresList, type DeclaredGres } from '../../syntax/config/gres-list';
import type { Pair } from '../../syntax/config/statements';
import { insertAt, replaceValue, setPairs, writeLine } from '../../syntax/config/text-edits';
import { fixWith, type Findings } from './findings';
import { readAffinity, widenToSocket } from './gres-affinity';
import { checkGresLines, checkLinks, checkNameCase } from './gres-checks';
import type { GresLine } from './gres-lines';
import type { NodeShape } from './node-shape';
import { shareGpus } from './shared-gres';

/** One kind of node, as slurmd meets it at start-up. */
export interface GresSite {
  readonly hostlist: string;
  readonly shape: NodeShape;
  readonly hardware: NodeHardware;
  /** The node's `Gres=` in slurm.conf. */
  readonly declaration: Pair | undefined;
  readonly lines: readonly GresLine[];
  readonly settings: Settings;
  readonly findings: Findings;
}

/** The devices that one line of gres.conf contributes. */
type Batch = Pick<GresDevice, 'type' | 'cores' | 'links'> & {
  readonly files: GresLine['devices'];
  readonly line: GresLine | null;
};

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

function autoDetectOf({ lines }: GresSite): string | null {
  const setting = lines.filter((line) => line.autoDetect !== null);
  const mode = (setting.findLast((line) => line.nodes !== null) ?? setting.at(-1))?.autoDetect ?? null;
  return mode === 'off' ? null : mode;
}

function vendorsOf(site: GresSite): GpuVendor[] {
  const all = Object.keys(VENDOR_FLAGS) as GpuVendor[];
  const flags = site.lines.flatMap((line) => (line.name === 'gpu' ? (line.flags ?? []) : []));
  if (flags.some((flag) => flag.endsWith('_env'))) return all.filter((vendor) => flags.includes(VENDOR_FLAGS[vendor]));
  const detected = DETECTED_VENDOR.get(autoDetectOf(site));
  return detected ? [detected] : all;
}

/** GPUs that gres.conf does not list: found by AutoDetect, or else missing, and drawn all the same. */
function unlistedGpus(
  site: GresSite,
  declaration: Pair,
  { type, count }: DeclaredGres,
  found: number,
  first: number,
): Batch[] {
  const detected = autoDetectOf(site) !== null;
  const indexes = upTo(Math.min(count - found, LIMITS.devicesPerNode)).map((offset) => first + offset);
  if (!detected) {
    const range = indexes.length > 1 ? `[${first}-${first + indexes.length - 1}]` : String(first);
    const listed = site.lines.find((line) => line.name === 'gpu' && line.devices.length > 0);
    const fewer = parseGresList(declaration.value).map((item) =>
      item.name === 'gpu' && item.type === type ? { ...item, count: found } : item,
    );
    const line = writeLine({ NodeName: site.hostlist, Name: 'gpu', Type: type, File: `/dev/nvidia${range}` });
    const fileless = site.lines.find(({ name }) => name === 'gpu');
    const addFiles = fileless
      ? fixWith('Add File', ...setPairs(fileless.statement, { Type: type, File: `/dev/nvidia${range}`, Count: null }))
      : fixWith('List them in gres.conf', insertAt('gres.conf', 0, line));
    const declareFewer = fixWith(`Declare ${found}`, replaceValue(declaration, formatGresList(fewer)));
    const fix = !listed ? addFiles : found > 0 ? declareFewer : retype(site, declaration, listed);
    const message = `${site.hostlist} declares ${counted(count, `${type ?? ''} GPU`.trim())}, and gres.conf gives a File for ${found}. Slurm marks the node invalid.`;
    site.findings.error('gres-count-low', declaration, message, fix);
  }
  return indexes.map((index) => {
    const near = detected ? site.hardware.gpuCores[index] : null;
    if (detected && !near && site.shape.sockets > 1) {
      const message = `AutoDetect finds the GPUs’ sockets on the node itself, so they are unknown for ${site.hostlist}. Import nvidia-smi topo -m, or drag each GPU to its socket.`;
      site.findings.add('not-modelled', 'affinity-unknown', declaration, message);
    }
    return {
      type,
      cores: near ? widenToSocket(near, site.shape) : null,
      links: null,
      files: [[`/dev/nvidia${index}`]],
      line: null,
    };
  });
}

function retype(site: GresSite, declaration: Pair, listed: GresLine): ReturnType<typeof fixWith> {
  const byType = groupBy(
    site.lines.filter(({ name }) => name === listed.name),
    (line) => line.type,
  );
  const gpus = [...byType].map(([type, lines]) => ({
    name: 'gpu',
    type,
    count: sumBy(lines, (line) => line.count),
    noConsume: false,
  }));
  const text = formatGresList([...gpus, ...parseGresList(declaration.value).filter(({ name }) => name !== 'gpu')]);
  return fixWith(`Set Gres=${text}`, replaceValue(declaration, text));
}

/** slurm.conf decides how many there are and in which order the types come; gres.conf says which. */
function matchLines(site: GresSite, declaration: Pair, name: string, declared: readonly DeclaredGres[]): Batch[] {
  const unused = site.lines.filter((line) => line.name === name && line.devices.length > 0);
  const hasFiles = unused.length > 0;
  const batches: Batch[] = [];
  for (const item of declared) {
    let found = 0;
    for (const line of unused.filter(
      ({ type }) => item.type === null || type?.toLowerCase() === item.type.toLowerCase(),
    )) {
      if (found === item.count) break;
      unused.splice(unused.indexOf(line), 1);
      const files = line.devices.slice(0, item.count - found);
      checkNameCase(line, site.findings);
      if (item.type !== null && line.type !== item.type && autoDetectOf(site) === null)
        reportTypeCase(site, line, item.type);
      if (files.length < line.devices.length) warnUnused(site, line);
      found += files.length;
      const cores = line.cores && readAffinity(line.cores, site.shape, site.hardware, site.findings);
      batches.push({ type: item.type, cores, links: line.links, files, line });
    }
    if (found === item.count) continue;
    if (name === 'gpu')
      batches.push(
        ...unlistedGpus(
          site,
          declaration,
          item,
          found,
          sumBy(batches, ({ files }) => files.length),
        ),
      );
    else if (hasFiles)
      site.findings.warn(
        'devices-missing',
        declaration,
        `${site.hostlist} declares ${item.count} of ${name}, and gres.conf gives a File for ${found}.`,
      );
  }
  for (const line of unused) warnUnused(site, line);
  return batches;
}

function reportTypeCase({ findings }: GresSite, { statement, type }: GresLine, declared: string): void {
  const fix = fixWith(`Set Type=${declared}`, ...setPairs(statement, { Type: declared }));
  findings.error(
    'type-case',
    statement,
    `Type=${type} must match ${declared} in slurm.conf in letter case too, or Slurm marks the node invalid.`,
    fix,
  );
}

function warnUnused({ findings, hostlist }: GresSite, line: GresLine): void {
  findings.warn(
    'devices-unused',
    line.statement,
    `Gres= in slurm.conf does not count all of these devices for ${hostlist}, so some are never given to a job.`,
  );
}

function describeGres(
  site: GresSite,
  declaration: Pair,
  name: string,
  declared: readonly DeclaredGres[],
  perDevice: boolean,
): NodeGres {
  const lines = site.lines.filter((line) => line.name === name);
  const countOnly =
    name !== 'gpu' ? false : lines.some((line) => line.flags?.includes('countonly') && line.devices.length === 0);
  const batches = isSharedGres(name) || countOnly ? [] : matchLines(site, declaration, name, declared);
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
  for (const { line } of batches) if (line) checkLinks(line, devices.length, site.findings);
  const hasTopology = perDevice || someHaveCores || batches.some(({ type }) => type !== null);
  return {
    name,
    count: name === 'gpu' && !countOnly ? devices.length : sumBy(declared, ({ count }) => count),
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

function declaredOf(site: GresSite, declaration: Pair, name: string): DeclaredGres[] {
  const items = parseGresList(declaration.value).filter((item) => item.name === name && item.count > 0);
  const merged = [...groupBy(items, ({ type }) => type).values()].map((same) => ({
    ...(same[0] as DeclaredGres),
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

/** What slurmctld knows of a node's GRES once it has registered. */
export function buildNodeGres(site: GresSite): NodeGres[] {
  const { declaration, settings, lines, findings } = site;
  for (const name of settings.gresTypes)
    checkGresLines(
      name,
      lines.filter((line) => line.name === name),
      findings,
    );
  if (!declaration) return [];
  const declared = settings.gresTypes
    .map((name) => ({ name, items: declaredOf(site, declaration, name) }))
    .filter(({ items }) => items.length > 0);
  const sharesGpus = declared.some(({ name }) => isSharedGres(name));
  const all = declared.map(({ name, items }) =>
    describeGres(site, declaration, name, items, sharesGpus && name === 'gpu'),
  );
  const gpus = all.find(({ name }) => name === 'gpu');
  return all.flatMap((gres) =>
    isSharedGres(gres.name) ? shareGpus(gres, gpus, lines, declaration, findings) : [gres],
  );
}
