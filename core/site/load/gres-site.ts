import { commaList } from '../../base/spelling';
import type { Severity, TextEdit } from '../../model/diagnostic';
import type { NodeHardware } from '../../model/hardware';
import type { Settings } from '../../model/settings';
import type { Files, GpuFacts } from '../../plan/plan';
import { findPair, subjectOf, type Pair, type Place } from '../../syntax/config/statements';
import type { Values } from '../../syntax/config/text-edits';
import { DETECTORS, likelyDetector, type Detector } from './detectors';
import type { Findings, NodeFix, NodeMessage } from './findings';
import type { GresLine } from './gres-lines';
import { changeGresLine } from './line-fixes';
import { nodeLineEdits, type NodeLines } from './node-lines';
import type { NodeShape } from './node-shape';
import type { ConfigRecord } from './records';

/** Some nodes that read the same lines, as slurmd meets them at start-up. */
export interface GresSite {
  readonly names: readonly string[];
  readonly shape: NodeShape;
  readonly hardware: NodeHardware;
  readonly gpuFacts: readonly GpuFacts[] | undefined;
  /** The nodes' `Gres=` in slurm.conf. */
  readonly declaration: Pair | undefined;
  readonly lines: readonly GresLine[];
  /** The file that a node reads as its gres.conf. */
  readonly gresFileOf: (name: string) => string;
  readonly settings: Settings;
  readonly files: Files;
  /** Those of the whole cluster, since a fix must know whom else a line serves. */
  readonly nodeLines: () => NodeLines;
  readonly findings: Findings;
}

export const namesNodes = ({ statement }: GresLine): boolean => subjectOf(statement) === 'nodename';

/** What a node's own lines say of AutoDetect overrides the line that stands by itself. */
export function detectorOf({
  lines,
  declaration,
  gpuFacts = [],
}: Pick<GresSite, 'lines' | 'declaration' | 'gpuFacts'>): Detector | null {
  const setting = lines.filter((line) => line.autoDetect !== null);
  const mode = (setting.findLast(namesNodes) ?? setting.at(-1))?.autoDetect;
  if (mode !== 'full') return DETECTORS.find(({ name }) => name === mode) ?? null;
  const listed = lines.flatMap(({ name, devices }) => (name === 'gpu' ? devices.flat() : []));
  return likelyDetector([...gpuFacts.flatMap(({ file }) => file ?? []), ...listed], declaration?.value ?? '');
}

export const report = (
  { findings, names }: GresSite,
  severity: Severity,
  code: string,
  place: Place,
  message: NodeMessage,
  fix?: NodeFix,
): void => findings.addFor(names, severity, code, place, message, fix);

/** Changes a line for these nodes alone; null takes it from them. */
export function lineEdits(
  { files, nodeLines }: GresSite,
  nodes: readonly string[],
  line: GresLine,
  values: Values | null,
): TextEdit[] {
  const chosen = new Set(nodes);
  const hasGres = ({ pairs }: ConfigRecord): boolean =>
    commaList(findPair(pairs, 'gres')?.value).some((item) => item.split(':')[0] === line.name);
  // A line that names no nodes means nothing to those without its GRES.
  const readers = namesNodes(line)
    ? [...(line.nodes ?? [])]
    : [...nodeLines()].flatMap(([record, names]) => (hasGres(record) ? names : []));
  const others = readers.filter((name) => !chosen.has(name) && (line.nodes?.has(name) ?? true));
  return changeGresLine(files, line.statement, nodes, others, values);
}

export const lineFix = (site: GresSite, label: string, line: GresLine, values: Values | null): NodeFix => ({
  label,
  editsFor: (nodes) => lineEdits(site, nodes, line, values),
});

/** Sets the nodes' `Gres=`. */
export const declarationFix = ({ files, nodeLines }: GresSite, value: string): NodeFix => ({
  label: value === '' ? 'Declare no GRES' : `Set Gres=${value}`,
  editsFor: (nodes) => {
    const values = { Gres: value };
    return nodeLineEdits(files, nodeLines(), new Map(nodes.map((name) => [name, values])));
  },
});
