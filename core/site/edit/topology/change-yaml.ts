import { at } from '../../../base/lists';
import { fail, succeed, type Result } from '../../../base/result';
import type { TextEdit } from '../../../model/diagnostic';
import type { Files } from '../../../plan/plan';
import type { ReleaseRules } from '../../../releases/rules';
import { applyEdits } from '../../../syntax/config/text-edits';
import { TOPOLOGY_YAML, type TopologyPlugin, type WrittenTopology } from '../../../syntax/config/topology-written';
import { readTopologyYaml, YAML_UNITS } from '../../../syntax/config/topology-yaml';
import { entryOf, type YamlMap, type YamlNode } from '../../../syntax/config/yaml-tree';
import { additionsIn, type TextChange, type UnitText } from './text-change';
import { YamlEdits } from './yaml-edits';
import type { YamlValue } from './yaml-text';

/** A topology's own mapping, and the one under its plugin's key. */
interface Maps {
  readonly entry: YamlMap;
  readonly body: YamlMap;
}

/** Edits that cannot get in each other's way. The text is read again before the next round. */
type Round = (edits: YamlEdits, maps: Maps) => TextEdit[];

const keysOf = (plugin: TopologyPlugin): { list: string; name: string } =>
  plugin === 'flat' ? { list: '', name: '' } : { list: YAML_UNITS[plugin][0], name: YAML_UNITS[plugin][1] };

const unitValue = (plugin: TopologyPlugin, { name, nodes, children }: UnitText): YamlValue => ({
  [keysOf(plugin).name]: name,
  ...(children !== null && { children }),
  ...(nodes !== null && { nodes }),
});

/** What stands under the plugin's key. */
export function bodyValue({ plugin, units, sizes = [] }: TextChange): YamlValue {
  if (plugin === 'flat') return true;
  return {
    ...(sizes.length > 0 && { block_sizes: sizes }),
    [keysOf(plugin).list]: units.map((unit) => unitValue(plugin, unit)),
  };
}

export const unitListOf = ({ plugin, yaml }: WrittenTopology): YamlNode | undefined =>
  yaml?.body.kind === 'map' ? entryOf(yaml.body, keysOf(plugin).list)?.value : undefined;

export const notAList = ({ line }: YamlNode): string =>
  `Line ${line} of ${TOPOLOGY_YAML} has one entry in the place of a list. Put a dash before it first.`;

function sizeRounds(sizes: readonly number[]): Round[] {
  if (sizes.length === 0) return [(edits, { body }) => edits.dropKey(body, 'block_sizes')];
  const set: Round = (edits, { body }) => {
    const list = entryOf(body, 'block_sizes')?.value;
    if (list?.kind !== 'list')
      return edits.setKey(body, 'block_sizes', list && sizes.length === 1 ? at(sizes, 0) : sizes);
    const { items, flow } = list;
    const changed = items.flatMap((item, place) => {
      const size = sizes[place];
      return size === undefined || (item.kind === 'scalar' && Number(item.value) === size)
        ? []
        : edits.setValue(item, size, flow);
    });
    return sizes.length > items.length
      ? [...changed, ...edits.addItems(list, items.length - 1, sizes.slice(items.length))]
      : [...changed, ...edits.dropItems(list, (place) => place >= sizes.length)];
  };
  return [set];
}

function unitRounds(written: WrittenTopology, change: TextChange): Round[] {
  const [old, wanted] = [keysOf(written.plugin), keysOf(change.plugin)];
  const listIn = ({ body }: Maps): YamlNode | undefined => entryOf(body, old.list)?.value;
  const kept = new Map(change.units.map((unit) => [unit.from, unit]));
  const onUnits =
    (edit: (edits: YamlEdits, map: YamlMap, unit: UnitText) => TextEdit[]): Round =>
    (edits, maps) => {
      const list = listIn(maps);
      return (list?.kind === 'list' ? list.items : [list]).flatMap((map, place) => {
        const unit = kept.get(place);
        return unit && map?.kind === 'map' ? edit(edits, map, unit) : [];
      });
    };
  const onKey = (key: 'nodes' | 'children'): Round =>
    onUnits((edits, map, { [key]: value }) =>
      value === null ? edits.dropKey(map, key) : edits.setKey(map, key, value),
    );
  const additions = [...additionsIn(change, written.units.length)];
  // The list as it stands once the new units are in it.
  const stays = [-1, ...written.units.keys()].flatMap((place) => [
    ...(place < 0 ? [] : [kept.has(place)]),
    ...additions.flatMap(([after, units]) => (after === place ? units.map(() => true) : [])),
  ]);
  const add: Round = (edits, maps) => {
    const list = listIn(maps);
    return additions.flatMap(([after, units]) => {
      const values = units.map((unit) => unitValue(written.plugin, unit));
      return list?.kind === 'list' ? edits.addItems(list, after, values) : [];
    });
  };
  const drop: Round = (edits, maps) => {
    const list = listIn(maps);
    return list?.kind === 'list' ? edits.dropItems(list, (place) => !stays[place]) : [];
  };
  const renameKeys: Round = (edits, maps) => {
    const list = listIn(maps);
    const rename = (map: YamlNode | undefined, from: string, to: string): TextEdit[] =>
      map?.kind === 'map' ? map.entries.flatMap((own) => (own.key.value === from ? edits.renameKey(own, to) : [])) : [];
    return [
      ...rename(maps.entry, written.plugin, change.plugin),
      ...rename(maps.body, old.list, wanted.list),
      ...(list?.kind === 'list' ? list.items : [list]).flatMap((map) => rename(map, old.name, wanted.name)),
    ];
  };
  const names = onUnits((edits, map, { name }) => edits.setKey(map, old.name, name));
  const rounds = [names, onKey('nodes'), onKey('children'), add, drop];
  if (written.plugin === change.plugin) return rounds;
  // `scontrol show topoconf` writes an empty mapping for each of the other plugins.
  return [...rounds, ...sizeRounds([]), (edits, { entry }) => edits.dropKey(entry, change.plugin), renameKeys];
}

/** `place` counts the topologies in the order of the file. */
export function changeYaml(
  files: Files,
  place: number,
  change: TextChange,
  rules: ReleaseRules,
): Result<Files, string> {
  const read = (own: Files): WrittenTopology => at(readTopologyYaml(own[TOPOLOGY_YAML] ?? '', rules).topologies, place);
  let [changed, written] = [files, read(files)];
  const { plugin, units } = written;
  const list = unitListOf(written);
  const isResized = change.units.length !== units.length || change.units.some(({ from }) => from === null);
  if (list?.kind === 'map' && isResized) return fail(notAList(list));
  const whole: Round[] = [
    (edits, { entry }) => (plugin === change.plugin ? [] : edits.dropKey(entry, change.plugin)),
    (edits, { entry }) => {
      const own = entryOf(entry, plugin);
      return own ? [edits.replaceEntry(entry, own, change.plugin, bodyValue(change))] : [];
    },
  ];
  const rounds =
    units.length === 0 ? whole : [...unitRounds(written, change), ...(change.sizes ? sizeRounds(change.sizes) : [])];
  let isStale = false;
  for (const round of rounds) {
    if (isStale) written = read(changed);
    if (!written.yaml) break;
    const { entry, body } = written.yaml;
    const edits = round(new YamlEdits(changed[TOPOLOGY_YAML] ?? ''), {
      entry,
      body: body.kind === 'map' ? body : entry,
    });
    isStale = edits.length > 0;
    changed = applyEdits(changed, edits);
  }
  return succeed(changed);
}
