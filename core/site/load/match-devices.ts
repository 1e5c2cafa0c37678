import { LIMITS } from '../../base/limits';
import { groupBy, sumBy, upTo } from '../../base/lists';
import { counted } from '../../base/units';
import type { ConfigFix } from '../../model/diagnostic';
import type { GresDevice } from '../../model/gres';
import { formatGresList, parseGresList, type DeclaredGres } from '../../syntax/config/gres-list';
import type { Pair } from '../../syntax/config/statements';
import { insertAt, replaceValue, setPairs, writeLine } from '../../syntax/config/text-edits';
import { fixWith } from './findings';
import { readAffinity, widenToSocket } from './gres-affinity';
import { checkNameCase } from './gres-checks';
import type { GresLine } from './gres-lines';
import { autoDetectOf, type GresSite } from './gres-site';

/** The devices that one line of gres.conf contributes. */
type Batch = Pick<GresDevice, 'type' | 'cores' | 'links'> & {
  readonly files: GresLine['devices'];
  readonly line: GresLine | null;
};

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

function retype(site: GresSite, declaration: Pair, listed: GresLine): ConfigFix {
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
