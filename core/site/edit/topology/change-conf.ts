import type { TextEdit } from '../../../model/diagnostic';
import type { Files } from '../../../plan/plan';
import { subjectOf, type Statement } from '../../../syntax/config/statements';
import { applyEdits, dropLine, insertAfter, setPairs, writeLine } from '../../../syntax/config/text-edits';
import { TOPOLOGY_CONF, type TopologyPlugin, type WrittenTopology } from '../../../syntax/config/topology-written';
import { fileText, statementsOf } from '../../load/config-files';
import { appendTo, renameKey } from '../../load/line-fixes';
import { additionsIn, type TextChange } from './text-change';

const nameKeyOf = (plugin: TopologyPlugin): string =>
  plugin === 'tree' ? 'SwitchName' : plugin === 'block' ? 'BlockName' : 'RingName';

const linesOf = (files: Files, key: string): Statement[] =>
  statementsOf(files, TOPOLOGY_CONF).filter((statement) => subjectOf(statement) === key);

const without = (files: Files, key: string): Files =>
  applyEdits(
    files,
    linesOf(files, key).map((line) => dropLine(files, line)),
  );

function setSizes(given: Files, sizes: readonly number[]): Files {
  const files = without(given, 'blocklevels');
  const lines = linesOf(files, 'blocksizes');
  const [last, BlockSizes] = [lines.at(-1), sizes.join(',')];
  if (sizes.length === 0) return without(files, 'blocksizes');
  return applyEdits(
    files,
    last ? setPairs(last, { BlockSizes }) : [appendTo(files, TOPOLOGY_CONF, writeLine({ BlockSizes }))],
  );
}

/** A key that is taken from a line of its own takes along the backslash that led there. */
function withContinuation(files: Files, line: Statement, edit: TextEdit): TextEdit {
  const before = fileText(files, line.file)?.slice(line.span.start, edit.span.start) ?? '';
  const isLast = edit.text === '' && edit.span.end === line.pairs.at(-1)?.span.end;
  const lead = isLast && !before.includes('#') ? before.length - before.replace(/[ \t]?\\\r?\n[ \t]*$/, '').length : 0;
  return { ...edit, span: { ...edit.span, start: edit.span.start - lead } };
}

export function changeConf(files: Files, written: WrittenTopology, change: TextChange): Files {
  const key = nameKeyOf(change.plugin);
  const kept = new Map(change.units.map((unit) => [unit.from, unit]));
  const lineAt = (place: number): Statement | undefined => {
    const source = written.units[place]?.source;
    return source && 'pairs' in source ? source : undefined;
  };
  const changed = written.units.flatMap(({ name }, place): TextEdit[] => {
    const [line, unit] = [lineAt(place), kept.get(place)];
    if (!line || !unit) return line ? [dropLine(files, line)] : [];
    const edits = setPairs(line, { [name.key]: unit.name, Nodes: unit.nodes, Switches: unit.children }).map((edit) =>
      withContinuation(files, line, edit),
    );
    if (change.plugin === written.plugin) return edits;
    return [...edits, renameKey(name, key), ...setPairs(line, { LinkSpeed: null })];
  });
  const added = [...additionsIn(change, written.units.length)].map(([after, units]) => {
    const lines = units.map(({ name, nodes, children }) =>
      writeLine({ [key]: name, Nodes: nodes, Switches: children }),
    );
    const line = lineAt(after);
    return line ? insertAfter(line, lines.join('')) : appendTo(files, TOPOLOGY_CONF, lines.join(''));
  });
  const edited = applyEdits(files, [...changed, ...added]);
  return change.sizes ? setSizes(edited, change.sizes) : edited;
}
