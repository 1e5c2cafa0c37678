import { LIMITS } from '../../base/limits';
import { sumBy, upTo } from '../../base/lists';
import type { GresDevice } from '../../model/gres';
import type { DeclaredGres } from '../../syntax/config/gres-list';
import type { Pair } from '../../syntax/config/statements';
import { modernising } from './findings';
import { readAffinity, widenToSocket } from './gres-affinity';
import { checkNameCase } from './gres-checks';
import type { GresLine } from './gres-lines';
import { autoDetectOf, lineFix, report, type GresSite } from './gres-site';
import { reportMissingGpus } from './missing-gpus';

/** The devices that one line of gres.conf contributes. */
type Batch = Pick<GresDevice, 'type' | 'cores' | 'links'> & {
  readonly files: GresLine['devices'];
  readonly line: GresLine | null;
};

/** GPUs that gres.conf does not list: found by AutoDetect, or else missing, and drawn all the same. */
function unlistedGpus(site: GresSite, declaration: Pair, item: DeclaredGres, found: number, first: number): Batch[] {
  const { type, count } = item;
  const detected = autoDetectOf(site) !== null;
  const indexes = upTo(Math.min(count - found, LIMITS.devicesPerNode)).map((offset) => first + offset);
  if (!detected) reportMissingGpus(site, declaration, item, found);
  return indexes.map((index) => {
    const near = detected ? site.hardware.gpuCores[index] : null;
    if (detected && !near && site.shape.sockets > 1) {
      const message = (nodes: string): string =>
        `AutoDetect finds the GPUs’ sockets on the node itself, so they are unknown for ${nodes}. Import nvidia-smi topo -m, or drag each GPU to its socket.`;
      report(site, 'not-modelled', 'affinity-unknown', declaration, message);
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

/** slurm.conf decides how many there are and in which order the types come; gres.conf says which. */
export function matchDevices(
  site: GresSite,
  declaration: Pair,
  name: string,
  declared: readonly DeclaredGres[],
): Batch[] {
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
      const cores = line.cores && readAffinity(site, line, line.cores);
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
      report(
        site,
        'warning',
        'devices-missing',
        declaration,
        (nodes) => `${nodes} declares ${item.count} of ${name}, and gres.conf gives a File for ${found}.`,
      );
  }
  for (const line of unused) warnUnused(site, line);
  return batches;
}

function reportTypeCase(site: GresSite, line: GresLine, declared: string): void {
  const fix = modernising(lineFix(site, `Set Type=${declared}`, line, { Type: declared }));
  const message = `Type=${line.type} must match ${declared} in slurm.conf in letter case too, or Slurm marks the node invalid.`;
  report(site, 'error', 'type-case', line.statement, message, fix);
}

function warnUnused(site: GresSite, line: GresLine): void {
  const message = (nodes: string): string =>
    `Gres= in slurm.conf does not count all of these devices for ${nodes}, so some are never given to a job.`;
  report(site, 'warning', 'devices-unused', line.statement, message);
}
