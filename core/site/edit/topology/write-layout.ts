import { sameData } from '../../../base/data';
import { compareNames } from '../../../base/hostlist';
import { at } from '../../../base/lists';
import { fail, succeed, type Result } from '../../../base/result';
import type { Files } from '../../../plan/plan';
import { addNames, keepNames, namesIn, replaceNames } from '../../../syntax/config/name-lists';
import type { WrittenTopology } from '../../../syntax/config/topology-written';
import { setSetting } from '../set-setting';
import { withEdits, type Edited, type Site } from '../site';
import { changeConf } from './change-conf';
import { changeYaml } from './change-yaml';
import { isLeaf, layoutOf, type Layout, type Unit } from './layout';
import { nodeNamedIn, type NodeNamed } from './node-named';
import { ownTopologies, pathEdits, type Relaid } from './node-paths';
import { callEdits } from './partition-calls';
import { unitText, type TextChange, type UnitText } from './text-change';

/** `place` is a topology's among the cluster's. */
export function layoutAt({ cluster, topologyFile }: Site, place: number): Layout {
  const { plugin, sizes } = at(topologyFile.topologies, place);
  const given = sizes?.map(({ nodes }) => nodes) ?? [];
  return { ...layoutOf(cluster, at(cluster.topologies, place), given), plugin };
}

/** The switches that only nodes' paths make stay so, unless one of them now needs a line. Then each gets one. */
function impliedAfter(written: WrittenTopology, after: Layout, own: ReadonlyMap<string, string>): Set<string> {
  const listed = new Set(written.units.map(({ name }) => name.value));
  const implied = after.units.filter(({ was }) => was !== null && !listed.has(was));
  const names = new Set(implied.map(({ name }) => name));
  const links = after.units.flatMap(({ children }) => children.filter((child) => names.has(child)));
  const needsLine = (unit: Unit): boolean =>
    isLeaf(unit)
      ? unit.nodes.length === 0 || !unit.nodes.every((node) => own.has(node))
      : !unit.children.every((child) => names.has(child));
  const hasOneParent = links.length === names.size && new Set(links).size === names.size;
  return hasOneParent && !implied.some(needsLine) ? names : new Set();
}

/** The nodes that are not in the same leaves or blocks as before. */
function movedNodes({ before, after }: Relaid): Set<string> {
  const pairsIn = ({ units }: Layout): Set<string> =>
    new Set(units.flatMap(({ was, name, nodes }) => nodes.map((node) => `${node} ${was ?? `+${name}`}`)));
  const [old, now] = [pairsIn(before), pairsIn(after)];
  const differing = [...[...old].filter((pair) => !now.has(pair)), ...[...now].filter((pair) => !old.has(pair))];
  return new Set(differing.map((pair) => pair.slice(0, pair.indexOf(' '))));
}

const withNames = (list: string, names: readonly string[]): string => addNames(list, names.toSorted(compareNames));

/** What the file is to say. Names that stay, or that are no node's, stay in their lists as they are spelt. */
function unitTexts(
  written: WrittenTopology,
  relaid: Relaid,
  own: ReadonlyMap<string, string>,
  nodeNamed: NodeNamed,
): UnitText[] {
  const { before, after, implied } = relaid;
  const old = new Map(written.units.map((unit, place) => [unit.name.value, unitText(unit, place)]));
  const oldChildren = new Map(before.units.map(({ name, children }) => [name, children]));
  const names = new Map(after.units.map(({ was, name }) => [was, name]));
  const moved = movedNodes(relaid);
  const listed = new Set([...old.values()].flatMap(({ nodes }) => namesIn(nodes ?? '').map(nodeNamed)));
  function textOf(unit: Unit): UnitText {
    const text = old.get(unit.was ?? (names.has(unit.name) ? '' : unit.name));
    const held = new Set(unit.nodes);
    const named = new Set(namesIn(text?.nodes ?? '').map(nodeNamed));
    const arrivals = unit.nodes.filter(
      (node) => moved.has(node) && !named.has(node) && (listed.has(node) || !own.has(node)),
    );
    const nodes = withNames(
      keepNames(text?.nodes ?? '', (name) => !moved.has(nodeNamed(name)) || held.has(nodeNamed(name))),
      arrivals,
    );
    const had = new Set(oldChildren.get(text?.name ?? ''));
    const has = new Set(unit.children);
    const followed = replaceNames(text?.children ?? '', (child) => {
      const name = names.get(child);
      if (!had.has(child) || (name === child && has.has(child))) return undefined;
      return name !== undefined && has.has(name) ? [name] : [];
    });
    const newChildren = unit.children.filter((child) => !implied.has(child));
    const children = after.plugin === 'tree' ? withNames(followed, newChildren) : '';
    // In YAML, `nodes` makes a leaf of a switch that has children too.
    const keepsKey = isLeaf(unit) && (text?.nodes === '' || children !== '');
    return {
      from: text?.from ?? null,
      name: unit.name,
      nodes: nodes || (keepsKey ? '' : null),
      children: children || null,
    };
  }
  return after.units.filter(({ name }) => !implied.has(name)).map(textOf);
}

function changeOf(
  site: Site,
  place: number,
  relaid: Relaid,
  own: ReadonlyMap<string, string>,
): Result<TextChange, string> {
  const { before, after } = relaid;
  const nodeNamed = nodeNamedIn(site);
  const units = unitTexts(at(site.topologyFile.topologies, place), relaid, own, nodeNamed);
  const spines = new Set(after.units.flatMap((unit) => (isLeaf(unit) ? [] : unit.name)));
  const mixed = units.find(({ name, nodes, children }) => spines.has(name) && nodes !== null && children !== null);
  if (mixed)
    return fail(`${mixed.name} lists the nodes ${mixed.nodes ?? ''}, so it cannot have switches below it too.`);
  // Slurm takes the sizes from the first block of the file that has nodes, and stops where there is none.
  const hasNodes = units.some(({ nodes }) =>
    namesIn(nodes ?? '').some((name) => site.cluster.nodesByName.has(nodeNamed(name))),
  );
  const base = [...after.units, ...before.units].find(({ nodes }) => nodes.length > 0)?.nodes.length ?? 1;
  const sizes = after.plugin === 'block' && after.sizes.length === 0 && !hasNodes ? [base] : after.sizes;
  return succeed({ plugin: after.plugin, units, ...(!sameData(sizes, before.sizes) && { sizes }) });
}

export function changeText(
  site: Site,
  files: Files,
  written: WrittenTopology,
  change: TextChange,
): Result<Files, string> {
  if (written.yaml) {
    const earlier = site.topologyFile.topologies.filter(({ place }) => place.span.start < written.place.span.start);
    return changeYaml(files, earlier.length, change, site.cluster.settings.rules);
  }
  const changed = changeConf(files, written, change);
  if (change.plugin === written.plugin) return succeed(changed);
  return succeed(setSetting(changed, 'slurm.conf', 'TopologyPlugin', `topology/${change.plugin}`));
}

/** Writes what differs from these layouts, by their topologies' places: in the file, and on the nodes' own lines. */
export function writeLayouts(site: Site, layouts: ReadonlyMap<number, Layout>): Edited {
  const own = ownTopologies(site);
  const changes = [...layouts].map(([place, after]) => {
    const written = at(site.topologyFile.topologies, place);
    return { place, written, before: layoutAt(site, place), after, implied: impliedAfter(written, after, own) };
  });
  const calls = changes.flatMap(({ place, before, after }) => (place === 0 ? callEdits(site, before, after) : []));
  let { files } = withEdits(site.source, [...pathEdits(site, own, changes), ...calls]);
  for (const relaid of changes) {
    const change = changeOf(site, relaid.place, relaid, own);
    const changed = change.ok ? changeText(site, files, relaid.written, change.value) : change;
    if (!changed.ok) return changed;
    files = changed.value;
  }
  return succeed({ ...site.source, files });
}
