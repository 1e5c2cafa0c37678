import { formatHostlist } from '../../base/hostlist';
import { at, groupBy, sumBy, upTo } from '../../base/lists';
import { counted } from '../../base/units';
import type { TextEdit } from '../../model/diagnostic';
import { formatGresList, parseGresList, type DeclaredGres } from '../../syntax/config/gres-list';
import type { Pair } from '../../syntax/config/statements';
import { writeLine } from '../../syntax/config/text-edits';
import { modernising, type NodeFix } from './findings';
import type { GresLine } from './gres-lines';
import { declarationFix, lineEdits, report, type GresSite } from './gres-site';
import { appendTo } from './line-fixes';

/** GPUs that need a line, or a line that needs their files. */
interface Unlisted {
  readonly type: string | null;
  readonly count: number;
  readonly line?: GresLine;
}

const isOfType = (line: GresLine, type: string | null): boolean =>
  type === null || line.type?.toLowerCase() === type.toLowerCase();

/** The usual device files of a node's GPUs, leaving out those that gres.conf has given away. */
function usualFiles({ lines }: GresSite, gpus: readonly Unlisted[]): string[] {
  const isNvidia = !gpus.some(({ type }) => /^mi\d|amd|radeon|instinct|intel|pvc/i.test(type ?? ''));
  const taken = new Set(lines.flatMap(({ name, devices }) => (name === 'gpu' ? devices.flat() : [])));
  const wanted = sumBy(gpus, ({ count }) => count);
  return upTo(wanted + taken.size)
    .map((index) => (isNvidia ? `/dev/nvidia${index}` : `/dev/dri/renderD${128 + index}`))
    .filter((file) => !taken.has(file))
    .slice(0, wanted);
}

/** Gives each its files, on its line or on a new one, and takes the `spare` lines away. */
function listingFix(site: GresSite, gpus: readonly Unlisted[], spare: readonly GresLine[] = []): NodeFix {
  const files = usualFiles(site, gpus);
  const assumes = `the device files are ${formatHostlist(files)}${gpus.length > 1 ? ', in the order of their types' : ''}`;
  const listed = gpus.map(({ type, count, line }) => ({
    line,
    values: { Type: type ?? line?.type ?? null, File: formatHostlist(files.splice(0, count)) },
  }));
  function newLines(file: string, nodes: readonly string[]): TextEdit[] {
    const lines = listed.flatMap(({ line, values }) =>
      line ? [] : writeLine({ NodeName: formatHostlist(nodes), Name: 'gpu', ...values }),
    );
    return lines.length > 0 ? [appendTo(site.files, file, `# Assumes that ${assumes}.\n${lines.join('')}`)] : [];
  }
  return {
    label: listed.some(({ line }) => line) ? 'Add File' : 'List them in gres.conf',
    assumes,
    lines: [...spare, ...gpus.flatMap(({ line }) => line ?? [])].map(({ statement }) => statement),
    editsFor: (nodes) => [
      ...spare.flatMap((line) => lineEdits(site, nodes, line, null)),
      ...listed.flatMap(({ line, values }) => (line ? lineEdits(site, nodes, line, values) : [])),
      ...[...groupBy(nodes, site.gresFileOf)].flatMap(([file, own]) => newLines(file, own)),
    ],
  };
}

/** Older releases took a count of GPUs without their files. Lines that add up to the declaration keep their places. */
function filesFix(site: GresSite, declared: readonly DeclaredGres[], lines: readonly GresLine[]): NodeFix {
  const linesOf = ({ type }: DeclaredGres): GresLine[] =>
    lines.filter((line) => isOfType(line, type) || (declared.length === 1 && line.type === null));
  const matched = declared.flatMap((item) => linesOf(item).map((line) => ({ ...item, count: line.count, line })));
  const addsUp = declared.every((item) => sumBy(linesOf(item), ({ count }) => count) === item.count);
  if (addsUp && matched.length === lines.length) return modernising(listingFix(site, matched));
  const fix = listingFix(site, declared, lines);
  const [only, another] = lines;
  const isBareTotal =
    !another && only?.type === null && !only.cores && only.count === sumBy(declared, ({ count }) => count);
  return !only || isBareTotal ? modernising(fix) : fix;
}

function fixFor(site: GresSite, declaration: Pair, item: DeclaredGres, found: number): NodeFix | undefined {
  const all = parseGresList(declaration.value);
  const declared = [...groupBy(all, ({ name, type }) => (name === 'gpu' ? type : undefined))].flatMap(([type, same]) =>
    type === undefined ? [] : { ...at(same, 0), count: sumBy(same, ({ count }) => count) },
  );
  const redeclare = (gpus: readonly DeclaredGres[]): NodeFix =>
    declarationFix(site, formatGresList([...gpus, ...all.filter(({ name }) => name !== 'gpu')]));
  const lines = site.lines.filter(({ name }) => name === 'gpu');
  const listed = sumBy(lines, ({ devices }) => devices.length);
  if (listed === 0)
    return filesFix(
      site,
      declared.filter(({ count }) => count > 0),
      lines,
    );
  if (found > 0) return redeclare(declared.map((own) => (own.type === item.type ? { ...own, count: found } : own)));
  if (declared.length > 1) {
    // Which of the listed devices is of which type is for the admin to say.
    const allClaimed = lines.every((line) => declared.some(({ type }) => isOfType(line, type)));
    return allClaimed ? listingFix(site, [item]) : undefined;
  }
  if (listed >= item.count && lines.every(({ type }) => type === null))
    return modernising({
      label: `Add Type=${item.type} in gres.conf`,
      lines: lines.map(({ statement }) => statement),
      editsFor: (nodes) => lines.flatMap((line) => lineEdits(site, nodes, line, { Type: item.type })),
    });
  const byType = [...groupBy(lines, ({ type }) => type)];
  return {
    ...redeclare(byType.map(([type, same]) => ({ ...item, type, count: sumBy(same, ({ count }) => count) }))),
    assumes: 'gres.conf is right about these nodes, and slurm.conf wrong',
  };
}

/** slurm.conf declares more GPUs of a type than gres.conf has files for. */
export function reportMissingGpus(site: GresSite, declaration: Pair, item: DeclaredGres, found: number): void {
  const gpus = counted(item.count, `${item.type ?? ''} GPU`.trim());
  const message = (nodes: string): string =>
    `${nodes} declares ${gpus}, and gres.conf gives a File for ${found}. Slurm marks the node invalid.`;
  report(site, 'error', 'gres-count-low', declaration, message, fixFor(site, declaration, item, found));
}
