import { groupBy, unique } from '../../base/lists';
import type { Settings } from '../../model/settings';
import type { Files } from '../../plan/plan';
import type { Statement } from '../../syntax/config/statements';
import { statementsOf } from './config-files';
import type { Findings } from './findings';
import { readGresLines, type GresLine } from './gres-lines';
import type { NodeRecords } from './records';

/** A file that a site copies to some nodes as their gres.conf. */
export interface NodeGresFile {
  readonly file: string;
  readonly nodes: readonly string[];
}

interface GresSources {
  readonly files: Files;
  readonly gresFiles: readonly NodeGresFile[];
  readonly records: NodeRecords;
  readonly settings: Settings;
  readonly findings: Findings;
}

export interface GresFiles {
  readonly gresLines: readonly GresLine[];
  readonly gresFileOf: (name: string) => string;
}

/** Reads gres.conf, and the files that stand in for it on some nodes. Of two files for a node, the later counts. */
export function readGresFiles(
  { files, gresFiles, records, settings, findings }: GresSources,
  checked: (statements: readonly Statement[]) => readonly Statement[],
): GresFiles {
  const own = new Map(gresFiles.flatMap(({ file, nodes }) => nodes.map((name) => [name, file])));
  const gresFileOf = (name: string): string => own.get(name) ?? 'gres.conf';
  const readers = groupBy(own.size > 0 ? records.keys() : [], gresFileOf);
  function read(file: string): GresLine[] {
    const lines = readGresLines(checked(statementsOf(files, file, findings)), settings, findings);
    if (own.size === 0) return lines;
    return lines.map((line) => ({
      ...line,
      nodes: new Set((readers.get(file) ?? []).filter((name) => line.nodes?.has(name) ?? true)),
    }));
  }
  const readAll = (): GresLine[] => unique(['gres.conf', ...own.values()]).flatMap(read);
  // Without GresTypes, slurmd does not open the file.
  return { gresLines: settings.gresTypes.length > 0 ? readAll() : findings.asWarnings(readAll), gresFileOf };
}
