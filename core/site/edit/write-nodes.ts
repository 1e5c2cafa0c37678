import { expandHostlist, formatHostlist } from '../../base/hostlist';
import { at, groupBy } from '../../base/lists';
import type { TextEdit } from '../../model/diagnostic';
import type { Files } from '../../plan/plan';
import { findPair, type Statement } from '../../syntax/config/statements';
import { insertAt, replaceText, replaceValue, setPairs, writeLine } from '../../syntax/config/text-edits';
import { fileText } from '../load/config-files';
import type { GresLine } from '../load/gres-lines';
import type { LoadedCluster } from '../load/load-cluster';
import { recordsOf } from '../load/records';
import type { Values } from './draft-lines';

/** One kind of node, before and after an edit. Either list of names may be empty. */
export interface Redrawing {
  readonly files: Files;
  readonly loaded: LoadedCluster;
  readonly before: ReadonlySet<string>;
  readonly after: readonly string[];
}

function namesIn(text: string): string[] {
  const names = expandHostlist(text);
  return names.ok ? names.value : [];
}

/** A comment at the end of the line stays. */
function dropLine(files: Files, statement: Statement): TextEdit {
  const text = (fileText(files, statement.file) ?? '').slice(statement.span.start, statement.span.end);
  return replaceText(statement, /#.*\r?\n?$/.exec(text)?.[0] ?? '');
}

const PER_NODE_KEYS: Values = { NodeAddr: null, NodeHostname: null, BcastAddr: null, Port: null };

/** Keys that would contradict new values of others. */
function supersededBy(changed: Values, statement: Statement, inherited: (name: string) => boolean): Values {
  const reshaped = ['Sockets', 'CoresPerSocket', 'ThreadsPerCore'].some((key) => key in changed);
  const cpus = Number(changed.Sockets) * Number(changed.CoresPerSocket) * Number(changed.ThreadsPerCore);
  return {
    ...(reshaped && {
      Boards: null,
      SocketsPerBoard: inherited('socketsperboard') ? (changed.Sockets ?? null) : null,
      Procs: null,
      CPUs: inherited('cpus') || findPair(statement.pairs, 'cpus') ? String(cpus) : null,
    }),
    ...('CpuSpecList' in changed && { CoreSpecCount: inherited('corespeccount') ? '0' : null }),
    ...('Features' in changed && { Feature: null }),
    // A key of a DEFAULT line cannot be taken away, only emptied.
    ...Object.fromEntries(
      Object.entries(changed).flatMap(([key, value]) =>
        value === null && inherited(key.toLowerCase()) ? [[key, key === 'Weight' ? '1' : '']] : [],
      ),
    ),
  };
}

/** `changed` holds only the keys that differ, and `all` is for a line that is new. */
export function nodeLineEdits({ files, loaded, before, after }: Redrawing, changed: Values, all: Values): TextEdit[] {
  const records = recordsOf(loaded.statements, 'nodename');
  const own = records.filter(({ head }) => namesIn(head.value).some((name) => before.has(name)));
  const renamed = after.length !== before.size || after.some((name) => !before.has(name));
  if (own.length === 0) {
    const last = records.at(-1)?.statement;
    const inheritsGres = records.some(
      ({ pairs, statement }) => findPair(pairs, 'gres') && !findPair(statement.pairs, 'gres'),
    );
    const line = writeLine({ NodeName: formatHostlist(after), ...all, Gres: all.Gres ?? (inheritsGres ? '' : null) });
    return [insertAt(last?.file ?? 'slurm.conf', last?.span.end ?? (files['slurm.conf'] ?? '').length, line)];
  }
  return own.flatMap(({ head, statement, pairs }, place) => {
    const listed = namesIn(head.value);
    const others = listed.filter((name) => !before.has(name));
    const names = renamed ? (place === 0 ? after : []) : listed.filter((name) => before.has(name));
    const inherited = (name: string): boolean =>
      pairs.some((pair) => pair.name === name && !statement.pairs.includes(pair));
    const values = {
      ...changed,
      ...supersededBy(changed, statement, inherited),
      ...((renamed || others.length > 0) && PER_NODE_KEYS),
    };
    if (others.length === 0)
      return names.length === 0
        ? [dropLine(files, statement)]
        : setPairs(statement, { ...(renamed && { NodeName: formatHostlist(names) }), ...values });
    const replaced = new Set(Object.keys(values).map((key) => key.toLowerCase()));
    const copied = Object.fromEntries(
      statement.pairs.slice(1).flatMap(({ key, name, value }) => (replaced.has(name) ? [] : [[key, value]])),
    );
    const split =
      names.length > 0
        ? [
            insertAt(
              statement.file,
              statement.span.end,
              writeLine({ NodeName: formatHostlist(names), ...copied, ...values }),
            ),
          ]
        : [];
    return [...setPairs(statement, { NodeName: formatHostlist(others), ...PER_NODE_KEYS }), ...split];
  });
}

/** The kind's own lines of gres.conf are rewritten in place, so that their flags and comments stay. */
export function gresLineEdits({ files, loaded, before, after }: Redrawing, wanted: readonly Values[]): TextEdit[] {
  const everyNode = loaded.cluster.nodes.map(({ name }) => name);
  const othersOn = ({ nodes }: GresLine): string[] => [...(nodes ?? everyNode)].filter((name) => !before.has(name));
  const applying = loaded.gresLines.filter(
    ({ name, nodes }) => name !== null && (nodes === null || [...before].some((own) => nodes.has(own))),
  );
  const shared = applying.filter((line) => othersOn(line).length > 0);
  const spare = groupBy(
    applying.filter((line) => !shared.includes(line)),
    ({ name }) => name,
  );
  const edits = shared.flatMap((line) => {
    const { statement, nodes } = line;
    const hosts = formatHostlist(othersOn(line));
    return nodes
      ? setPairs(statement, { NodeName: hosts })
      : [insertAt(statement.file, at(statement.pairs, 0).span.start, `NodeName=${hosts} `)];
  });
  let { file, end } = {
    file: applying.at(-1)?.statement.file ?? 'gres.conf',
    end: applying.at(-1)?.statement.span.end ?? (files['gres.conf'] ?? '').length,
  };
  for (const values of after.length > 0 ? wanted : []) {
    const line = spare.get(values.Name ?? '')?.shift();
    const flags =
      findPair((line ?? applying.find(({ name }) => name === values.Name))?.statement.pairs ?? [], 'flags')?.value ??
      values.Flags ??
      null;
    if (!line) edits.push(insertAt(file, end, writeLine({ NodeName: formatHostlist(after), ...values, Flags: flags })));
    else {
      edits.push(
        ...setPairs(line.statement, {
          ...(line.nodes && { NodeName: formatHostlist(after) }),
          ...values,
          Flags: flags,
          CPUs: null,
          Files: null,
          Link: null,
        }),
      );
      [file, end] = [line.statement.file, line.statement.span.end];
    }
  }
  return [...edits, ...[...spare.values()].flat().map(({ statement }) => dropLine(files, statement))];
}

export function partitionEdits({ files, loaded, before, after }: Redrawing, memberOf: readonly string[]): TextEdit[] {
  const { cluster, statements } = loaded;
  const records = recordsOf(statements, 'partitionname');
  const total = cluster.nodes.length - before.size + after.length;
  const edits = records.flatMap(({ head, statement, pairs }) => {
    const members =
      cluster.partitions.find(({ name }) => name === head.value)?.nodes.map((node) => at(cluster.nodes, node).name) ??
      [];
    const wanted = [...members.filter((name) => !before.has(name)), ...(memberOf.includes(head.value) ? after : [])];
    const known = new Set(members);
    const unchanged =
      findPair(pairs, 'nodes')?.value.toUpperCase() === 'ALL'
        ? wanted.length === total
        : wanted.length === members.length && wanted.every((name) => known.has(name));
    if (unchanged) return [];
    return wanted.length === 0 ? [dropLine(files, statement)] : setPairs(statement, { Nodes: formatHostlist(wanted) });
  });
  const fresh = memberOf.filter((name) => after.length > 0 && !records.some(({ head }) => head.value === name));
  const last = records.at(-1)?.statement;
  const lines = fresh.map((name, place) =>
    writeLine({
      PartitionName: name,
      Nodes: formatHostlist(after),
      Default: records.length + place === 0 ? 'YES' : null,
    }),
  );
  const sets = statements.flatMap(({ pairs }) => {
    const list =
      pairs[0]?.name === 'nodeset' ? findPair(pairs, 'nodes') : pairs[0]?.name === 'downnodes' ? pairs[0] : undefined;
    const [listed, remaining] = [namesIn(list?.value ?? ''), new Set(after)];
    const kept = listed.filter((name) => !before.has(name) || remaining.has(name));
    return list && kept.length < listed.length ? [replaceValue(list, formatHostlist(kept))] : [];
  });
  return [
    ...edits,
    ...sets,
    ...lines.map((line) =>
      insertAt(last?.file ?? 'slurm.conf', last?.span.end ?? (files['slurm.conf'] ?? '').length, line),
    ),
  ];
}
