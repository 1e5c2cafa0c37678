import { sameData } from '../../base/data';
import { formatHostlist } from '../../base/hostlist';
import { at, cached, groupBy } from '../../base/lists';
import type { TextEdit } from '../../model/diagnostic';
import { parseGresList } from '../../syntax/config/gres-list';
import { keepNames, namesIn } from '../../syntax/config/name-lists';
import { findPair } from '../../syntax/config/statements';
import {
  copyLine,
  dropLine,
  insertAfter,
  insertAt,
  setPairs,
  writeLine,
  type Values,
} from '../../syntax/config/text-edits';
import type { GresLine } from '../load/gres-lines';
import { appendTo } from '../load/line-fixes';
import type { LoadedType } from '../load/nodes';
import type { Site } from './site';

/** What becomes of one line for some nodes: each entry is a line like it, but for these values. None deletes it. */
export type Rewrite = readonly Values[];

/** What a node type needs of gres.conf. */
export interface GresChange {
  /** By the lines of the type's first group. */
  readonly rewrites: ReadonlyMap<GresLine, Rewrite>;
  readonly added: readonly Values[];
}

const UNCHANGED: Rewrite = [{}];

const isUnchanged = (rewrite: Rewrite): boolean => sameData(rewrite, UNCHANGED);

export const declares = ({ record }: LoadedType, name: string | null): boolean =>
  parseGresList(findPair(record.pairs, 'gres')?.value ?? '').some((item) => item.name === name && item.count > 0);

/** A line without NodeName is there for the nodes that declare its GRES. */
function nodesOf({ types }: Site, line: GresLine, rewrites: ReadonlyMap<string, Rewrite>): string[] {
  const list = findPair(line.statement.pairs, 'nodename');
  if (list) return namesIn(list.value);
  return types.flatMap((type) => (declares(type, line.name) || rewrites.has(at(type.names, 0)) ? type.names : []));
}

interface Part {
  readonly names: readonly string[];
  readonly rewrite: Rewrite;
}

/** The nodes of a line by what becomes of it for them. Those for which it stays come first. */
function partsOf(site: Site, line: GresLine, rewrites: ReadonlyMap<string, Rewrite>): Part[] {
  const texts = new Map<Rewrite, string>();
  const rewriteOf = (name: string): Rewrite => rewrites.get(name) ?? UNCHANGED;
  const textOf = (name: string): string => cached(texts, rewriteOf(name), () => JSON.stringify(rewriteOf(name)));
  return [...groupBy(nodesOf(site, line, rewrites), textOf).values()]
    .map((names) => ({ names, rewrite: rewriteOf(at(names, 0)) }))
    .sort((a, b) => Number(isUnchanged(b.rewrite)) - Number(isUnchanged(a.rewrite)));
}

function lineEdits({ source: { files } }: Site, line: GresLine, parts: readonly Part[], naming: boolean): TextEdit[] {
  const { statement } = line;
  const list = findPair(statement.pairs, 'nodename');
  const [first, ...others] = parts.flatMap(({ names, rewrite }) => {
    const kept = new Set(names);
    const NodeName = list ? keepNames(list.value, (name) => kept.has(name)) : formatHostlist(names);
    return rewrite.map((values): Values => (naming ? { NodeName, ...values } : values));
  });
  if (!first) return [dropLine(files, statement)];
  const { NodeName, ...rest } = first;
  const opening = at(statement.pairs, 0).span.start;
  const inPlace =
    NodeName && !list
      ? [insertAt(statement.file, opening, `NodeName=${NodeName} `), ...setPairs(statement, rest)]
      : setPairs(statement, first);
  return [...inPlace, insertAfter(statement, others.map((values) => copyLine(files, statement, values)).join(''))];
}

function addedLines({ source }: Site, type: LoadedType, added: readonly Values[]): TextEdit {
  const text = added.map((values) => writeLine({ NodeName: formatHostlist(type.names), ...values })).join('');
  const last = type.groups.at(-1)?.gresLines.findLast(({ name, nodes }) => name !== null && nodes !== null);
  return last ? insertAfter(last.statement, text) : appendTo(source.files, 'gres.conf', text);
}

/** Changes the lines of gres.conf for some node types. A line is divided only where its nodes no longer agree on it. */
export function gresConfEdits(site: Site, changes: ReadonlyMap<LoadedType, GresChange>): TextEdit[] {
  const byLine = new Map<GresLine, Map<string, Rewrite>>();
  for (const [type, { rewrites }] of changes) {
    for (const [line, rewrite] of rewrites) {
      if (isUnchanged(rewrite)) continue;
      const place = type.gresLines.indexOf(line);
      for (const { names, gresLines } of type.groups) {
        const byNode = cached(byLine, at(gresLines, place), () => new Map<string, Rewrite>());
        for (const name of names) byNode.set(name, rewrite);
      }
    }
  }
  // Once a line names its nodes it is read after those that do not, so the later ones have to name theirs too.
  const narrowed = new Set<string | null>();
  const edits = site.gresLines.flatMap((line) => {
    const rewrites = byLine.get(line);
    const follows = line.nodes === null && narrowed.has(line.name);
    if (!rewrites && !follows) return [];
    const parts = partsOf(site, line, rewrites ?? new Map());
    if (line.nodes === null && parts.length > 1) narrowed.add(line.name);
    return lineEdits(site, line, parts, parts.length > 1 || follows);
  });
  const added = [...changes].flatMap(([type, change]) =>
    change.added.length > 0 ? [addedLines(site, type, change.added)] : [],
  );
  return [...edits, ...added];
}
