import { filled } from '../../base/lists';
import type { GresDevice } from '../../model/gres';
import type { DeclaredGres } from '../../syntax/config/gres-list';
import type { Pair } from '../../syntax/config/statements';
import type { ConfiguredDevice } from './device-records';
import { modernising } from './findings';
import { readAffinity } from './gres-affinity';
import { checkNameCase } from './gres-checks';
import type { GresLine } from './gres-lines';
import { detectorOf, lineFix, report, type GresSite } from './gres-site';
import { reportMissingGpus } from './missing-gpus';

const isOfType = (line: GresLine, { type }: DeclaredGres): boolean =>
  type === null || line.type?.toLowerCase() === type.toLowerCase();

/** A line without File stands for as many devices as it counts. No line gives more than `most`. */
const filesOn = ({ devices, count }: GresLine, most: number): GresLine['devices'] =>
  devices.length > 0 ? devices.slice(0, most) : filled(Math.min(count, most), []);

function checkType(site: GresSite, line: GresLine, declared: string | null): void {
  if (declared === null || line.type === declared) return;
  const fix = modernising(lineFix(site, `Set Type=${declared}`, line, { Type: declared }));
  const message = `Type=${line.type} must match ${declared} in slurm.conf in letter case too, or Slurm marks the node invalid.`;
  report(site, 'error', 'type-case', line.statement, message, fix);
}

/** The first devices of the declared type, in the order of the lines and of each line's files. */
function listedFor(site: GresSite, lines: readonly GresLine[], item: DeclaredGres): ConfiguredDevice[] {
  const listed = lines
    .filter((line) => isOfType(line, item))
    .flatMap((line) => filesOn(line, item.count).map((files) => ({ line, files })))
    .slice(0, item.count);
  const affinities = new Map<GresLine, GresDevice['cores']>();
  for (const line of new Set(listed.map((device) => device.line))) {
    checkNameCase(line, site.findings);
    checkType(site, line, item.type);
    affinities.set(line, line.cores && readAffinity(site, line, line.cores));
  }
  return listed.map(({ line, files }) => ({
    type: item.type,
    cores: affinities.get(line) ?? null,
    links: line.links,
    files,
    line,
  }));
}

function warnOfUnused(site: GresSite, lines: readonly GresLine[], devices: readonly ConfiguredDevice[]): void {
  const used = new Set(devices.map(({ files }) => files));
  const message = (nodes: string): string =>
    `Gres= in slurm.conf does not count all of these devices for ${nodes}, so some are never given to a job.`;
  for (const line of lines.filter((one) => one.devices.some((files) => !used.has(files))))
    report(site, 'warning', 'devices-unused', line.statement, message);
}

/**
 * slurm.conf decides how many devices there are and in which order their types come; gres.conf says which they are.
 * GPUs that it does not list are left for AutoDetect to find. Without that they are missing, and drawn all the same.
 */
export function configuredDevices(
  site: GresSite,
  declaration: Pair,
  name: string,
  declared: readonly DeclaredGres[],
): ConfiguredDevice[] {
  const isDetected = name === 'gpu' && detectorOf(site) !== null;
  const lines = site.lines.filter((line) => line.name === name && (isDetected || line.devices.length > 0));
  const devices: ConfiguredDevice[] = [];
  for (const item of declared) {
    const taken = new Set(devices.map(({ line }) => line));
    const listed = listedFor(
      site,
      lines.filter((line) => !taken.has(line)),
      item,
    );
    const lacking = item.count - listed.length;
    devices.push(...listed);
    if (name === 'gpu') {
      if (lacking > 0 && !isDetected) reportMissingGpus(site, declaration, item, listed.length);
      devices.push(
        ...filled(lacking, item.type).map((type) => ({ type, cores: null, links: null, files: [], line: null })),
      );
    } else if (lacking > 0 && lines.length > 0) {
      const message = (nodes: string): string =>
        `${nodes} declares ${item.count} of ${name}, and gres.conf gives a File for ${listed.length}.`;
      report(site, 'warning', 'devices-missing', declaration, message);
    }
  }
  warnOfUnused(site, lines, devices);
  return devices;
}
