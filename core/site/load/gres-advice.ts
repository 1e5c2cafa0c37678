import * as Bits from '../../base/bitmap';
import { at, groupBy, sumBy, unique } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import { gpusOf, type NodeType } from '../../model/cluster';
import type { TextEdit } from '../../model/diagnostic';
import { formatGresList, parseGresList } from '../../syntax/config/gres-list';
import type { Pair } from '../../syntax/config/statements';
import { replaceValue, writeLine } from '../../syntax/config/text-edits';
import { fixWith } from './findings';
import { widenToSocket } from './gres-affinity';
import { detectorOf, declarationFix, lineFix, report, type GresSite } from './gres-site';
import { appendTo } from './line-fixes';

/** What the advice needs to know of the whole cluster. */
export interface GresContext {
  readonly gresTypes: Pair | undefined;
  /** Some node's `Gres=` names GPUs. */
  readonly declaresGpus: boolean;
}

const setGresTypes = ({ files }: GresSite, { gresTypes }: GresContext, all: string): TextEdit =>
  gresTypes ? replaceValue(gresTypes, all) : appendTo(files, 'slurm.conf', writeLine({ GresTypes: all }));

function adviseOnGresTypes(site: GresSite, context: GresContext): void {
  const { declaration, settings, findings } = site;
  const declared = unique(parseGresList(declaration?.value ?? '').map(({ name }) => name));
  const missing = declared.filter((name) => !settings.gresTypes.includes(name));
  if (!declaration || missing.length === 0) return;
  const all = [...settings.gresTypes, ...missing].join(',');
  findings.warn(
    'grestypes-missing',
    declaration,
    `GresTypes does not list ${missing.join(' or ')}, so no job can ask for it.`,
    fixWith(`Set GresTypes=${all}`, setGresTypes(site, context, all)),
  );
}

/** A line that names no nodes is meant for those with GPUs, as long as there are any. */
function adviseOnUndeclaredGpus(site: GresSite, context: GresContext): void {
  const { declaration, settings } = site;
  const lines = site.lines.filter(({ name, devices }) => name === 'gpu' && devices.length > 0);
  const declared = parseGresList(declaration?.value ?? '');
  if (declared.some(({ name }) => name === 'gpu')) return;
  const meant = lines.find(({ nodes }) => nodes !== null || !context.declaresGpus);
  if (!meant) return;
  const gpus = [...groupBy(lines, ({ type }) => type)].map(([type, same]) => ({
    name: 'gpu',
    type,
    count: sumBy(same, ({ count }) => count),
    noConsume: false,
  }));
  const declare = declarationFix(site, [declaration?.value, formatGresList(gpus)].filter(Boolean).join(','));
  const types = settings.gresTypes.includes('gpu') ? null : [...settings.gresTypes, 'gpu'].join(',');
  report(
    site,
    'warning',
    'gpus-undeclared',
    meant.statement,
    (nodes) => `slurm.conf declares no GPUs on ${nodes}, so Slurm ignores those of gres.conf and no job gets them.`,
    {
      label: types === null ? declare.label : `${declare.label} and GresTypes=${types}`,
      ...(meant.nodes === null && { assumes: 'each of these nodes has the GPUs' }),
      editsFor: (nodes) => [
        ...declare.editsFor(nodes),
        ...(types === null ? [] : [setGresTypes(site, context, types)]),
      ],
    },
  );
}

function adviseOnAffinity(site: GresSite, type: NodeType): void {
  const gpus = gpusOf(type);
  for (const gresLine of type.sockets > 1 ? site.lines : []) {
    const { statement } = gresLine;
    const own = gpus.filter(({ line }) => line?.file === statement.file && line.line === statement.line);
    if (own.length === 0) continue;
    const real = unique(
      own.flatMap(({ index }) => type.hardware.gpuCores[index] ?? []).map((near) => widenToSocket(near, type)),
    );
    const range = real.length === 1 ? formatRanges(Bits.members(at(real, 0))) : null;
    const fix = range === null ? undefined : lineFix(site, `Set Cores=${range}`, gresLine, { Cores: range });
    const { cores } = at(own, 0);
    if (cores === null && detectorOf(site) === null) {
      const message = 'Without Cores=, Slurm does not know which socket these GPUs sit on, and gives a job any cores.';
      report(site, 'warning', 'affinity-missing', statement, message, fix);
    } else if (cores !== null && cores !== Bits.EMPTY && real.some((near) => !Bits.overlaps(near, cores))) {
      const message = (nodes: string): string =>
        `On ${nodes} a GPU of this line sits on another socket than Cores= says.`;
      report(site, 'warning', 'affinity-wrong', statement, message, fix);
    }
  }
}

/** What Slurm accepts of some nodes' GRES and an admin will regret. */
export function adviseOnGres(site: GresSite, type: NodeType, context: GresContext): void {
  adviseOnGresTypes(site, context);
  adviseOnUndeclaredGpus(site, context);
  adviseOnAffinity(site, type);
}
