import { formatHostlist } from '../../base/hostlist';
import { at } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { quoted } from '../../base/spelling';
import type { TextEdit } from '../../model/diagnostic';
import { nodesOfFunction } from '../../model/host-functions';
import { addNames, namesIn, replaceNames } from '../../syntax/config/name-lists';
import { findPair, subjectOf, type Pair } from '../../syntax/config/statements';
import { dropLine, insertAfter, replaceValue, setPairs, writeLine } from '../../syntax/config/text-edits';
import { settingsOf } from '../load/config-files';
import { Findings } from '../load/findings';
import { appendTo } from '../load/line-fixes';
import { NodeLists } from '../load/node-lists';
import { recordsOf, type ConfigRecord } from '../load/records';
import { nameProblem } from './check-draft';
import type { Site } from './site';

/** `type` is a node type's id. Joining a partition that does not exist makes it. */
export type PartitionEdit =
  | { readonly kind: 'join' | 'leave'; readonly type: string }
  | { readonly kind: 'rename'; readonly to: string }
  /** With null, the partition follows the cluster's default. */
  | { readonly kind: 'topology'; readonly topology: string | null }
  | { readonly kind: 'make-default' }
  | { readonly kind: 'remove' };

const partitionsOf = ({ statements }: Site): ConfigRecord[] => recordsOf(statements, 'partitionname');

const isYes = (pair: Pair | undefined): boolean => new Findings().boolean(pair) === true;

function membersOf({ cluster }: Site, name: string): Set<string> {
  const nodes = cluster.partitions.find((partition) => partition.name === name)?.nodes ?? [];
  return new Set(nodes.map((node) => at(cluster.nodes, node).name));
}

function newPartition(site: Site, name: string, names: readonly string[]): TextEdit {
  const lines = site.statements.filter((statement) => subjectOf(statement) === 'partitionname');
  const templates = lines.filter(({ pairs }) => at(pairs, 0).value.toUpperCase() === 'DEFAULT');
  const inheritsDefault = isYes(
    findPair(
      templates.flatMap(({ pairs }) => pairs),
      'default',
    ),
  );
  const Default = site.cluster.partitions.length === 0 ? 'YES' : inheritsDefault ? 'NO' : null;
  const line = writeLine({ PartitionName: name, Nodes: formatHostlist(names), Default });
  const last = lines.at(-1);
  return last ? insertAfter(last, line) : appendTo(site.source.files, 'slurm.conf', line);
}

/** Adds those of the nodes that the partition lacks to its own list, which a DEFAULT line's list is the start of. */
export function joinPartition(site: Site, name: string, names: readonly string[]): TextEdit[] {
  const record = partitionsOf(site).find(({ head }) => head.value === name);
  if (!record) return [newPartition(site, name, names)];
  const members = membersOf(site, name);
  const missing = names.filter((node) => !members.has(node));
  const list = findPair(record.pairs, 'nodes')?.value ?? '';
  return missing.length === 0 ? [] : setPairs(record.statement, { Nodes: addNames(list, missing) });
}

/** ALL, or a NodeSet or `block{b1}` that holds some of the nodes, is spelt out. An empty partition stays, as Slurm allows. */
function leavePartition(site: Site, { head, pairs, statement }: ConfigRecord, names: readonly string[]): TextEdit[] {
  const { cluster, statements } = site;
  const members = membersOf(site, head.value);
  if (!names.some((name) => members.has(name))) return [];
  const leaving = new Set(names);
  const sets = new NodeLists(statements, cluster.nodesByName, cluster.settings.rules, new Findings());
  const Nodes = replaceNames(findPair(pairs, 'nodes')?.value ?? '', (item) => {
    const set =
      item.toUpperCase() === 'ALL'
        ? cluster.nodes.map(({ index }) => index)
        : (sets.nodesOfSet(item) ?? nodesOfFunction(item, cluster));
    const held = set?.toSorted((a, b) => a - b).map((node) => at(cluster.nodes, node).name) ?? [item];
    return held.some((name) => leaving.has(name)) ? held.filter((name) => !leaving.has(name)) : undefined;
  });
  return setPairs(statement, { Nodes });
}

/** The pairs that name a partition from elsewhere. */
function mentionsOf({ statements }: Site, name: string): Pair[] {
  const ofPartitions = statements.flatMap((statement) =>
    subjectOf(statement) === 'partitionname' ? statement.pairs : [],
  );
  return [...ofPartitions, ...settingsOf(statements)].filter(
    (pair) => ['alternate', 'suspendexcparts'].includes(pair.name) && namesIn(pair.value).includes(name),
  );
}

function rename(site: Site, own: ConfigRecord, to: string): Result<TextEdit[], string> {
  const name = own.head.value;
  if (to === name) return succeed([]);
  const taken = partitionsOf(site).some(({ head }) => head.value === to);
  const problem = taken ? `There is a partition ${to} already.` : nameProblem(to);
  if (problem !== null) return fail(problem);
  const renamed = (pair: Pair): TextEdit =>
    replaceValue(
      pair,
      replaceNames(pair.value, (item) => (item === name ? [to] : undefined)),
    );
  return succeed([replaceValue(own.head, to), ...mentionsOf(site, name).map(renamed)]);
}

/** What a DEFAULT line says cannot be taken away, so there the default is named. */
function setTopology({ cluster }: Site, own: ConfigRecord, name: string | null): Result<TextEdit[], string> {
  if (name !== null && !cluster.topologies.some((topology) => topology.name === name))
    return fail(`There is no topology ${quoted(name)}.`);
  const { pairs, statement } = own;
  const inherits = pairs.some((pair) => pair.name === 'topology' && !statement.pairs.includes(pair));
  const Topology = name ?? (inherits ? at(cluster.topologies, 0).name : null);
  return succeed(Topology === findPair(pairs, 'topology')?.value ? [] : setPairs(statement, { Topology }));
}

export function editPartition(site: Site, name: string, edit: PartitionEdit): Result<TextEdit[], string> {
  const records = partitionsOf(site);
  const own = records.find(({ head }) => head.value === name);
  const names = 'type' in edit ? site.types.find(({ id }) => id === edit.type)?.names : [];
  if (!names) return fail('That node type is no longer in the cluster.');
  if (edit.kind === 'join') {
    const problem = own ? null : nameProblem(name);
    return problem === null ? succeed(joinPartition(site, name, names)) : fail(problem);
  }
  if (!own) return fail(`There is no partition ${name}.`);
  switch (edit.kind) {
    case 'leave':
      return succeed(leavePartition(site, own, names));
    case 'rename':
      return rename(site, own, edit.to);
    case 'topology':
      return setTopology(site, own, edit.topology);
    case 'make-default': {
      if (site.cluster.partitions.find(({ isDefault }) => isDefault)?.name === name) return succeed([]);
      const wrong = records.filter((record) => isYes(findPair(record.pairs, 'default')) !== (record === own));
      return succeed(wrong.flatMap((record) => setPairs(record.statement, { Default: record === own ? 'YES' : 'NO' })));
    }
    case 'remove': {
      const [mention] = mentionsOf(site, name);
      if (mention)
        return fail(`${mention.key}= on line ${mention.line} of ${mention.file} names ${name}. Change that first.`);
      if (records.length < 2) return fail('A cluster needs at least one partition.');
      return succeed([dropLine(site.source.files, own.statement)]);
    }
  }
}
