import type { NodeIndex } from '../../../base/indexes';
import { LIMITS } from '../../../base/limits';
import { at, maxBy, unique } from '../../../base/lists';
import { quoted } from '../../../base/spelling';
import type { TreeTopology } from '../../../model/topology';
import type { Pair, Place } from '../../../syntax/config/statements';
import type { WrittenTopology, WrittenUnit } from '../../../syntax/config/topology-written';
import type { Findings } from '../findings';
import { readHostlist } from '../records';
import type { TopologyDraft } from './draft';
import { ascending, homesOf, membersOf, type TopologySite } from './members';

const LONGEST_NAME = 64;
/** Slurm settles the levels by going through the list again and again, and gives up after so many times. */
const MOST_PASSES = 21;

interface DraftSwitch {
  readonly name: string;
  readonly nodes: Set<NodeIndex>;
  readonly linkSpeed: number;
  children: number[];
  childList?: string;
  level: number;
  parent: number | null;
}

/** topology.conf holds a switch to more rules than topology.yaml does. */
function checkSwitch({ name, nodes, children, source }: WrittenUnit, { slurm, findings }: TopologySite): void {
  const isLine = 'pairs' in source;
  if (isLine && slurm.rules.checksNamesOfSwitchesAndBlocks && name.value.length > LONGEST_NAME)
    findings.error('bad-value', name, `A switch’s name has at most ${LONGEST_NAME} characters.`);
  if (!nodes || !children) return;
  const both = `Switch ${quoted(name.value)} has both nodes and switches below it`;
  if (isLine) findings.error('switch-mixed', children, `${both}. Give the nodes a leaf switch of their own.`);
  else if (children.value) findings.warn('switch-mixed', children, `${both}, so Slurm ignores its children.`);
}

export class TreeDraft implements TopologyDraft {
  readonly name: string;
  private readonly switches: DraftSwitch[];
  private readonly places: Map<string, number>;
  private readonly findings: Findings;
  private readonly place: Place;
  private leavesOf: Map<NodeIndex, number[]> | undefined;

  constructor({ name, units, yaml, place: where }: WrittenTopology, site: TopologySite) {
    const { findings } = site;
    this.name = name;
    this.findings = findings;
    this.place = where;
    this.places = new Map(units.map((unit, place) => [unit.name.value, place]));
    this.switches = units.map((unit) => {
      checkSwitch(unit, site);
      return {
        name: unit.name.value,
        nodes: membersOf(unit.nodes, site),
        linkSpeed: findings.number(unit.linkSpeed) ?? (yaml ? 0 : 1),
        children: unit.children && !unit.nodes ? this.childrenIn(unit.children) : [],
        ...(unit.children && !unit.nodes && { childList: unit.children.value }),
        level: 0,
        parent: null,
      };
    });
    this.settle(units);
    for (const [place, { children }] of this.switches.entries())
      for (const child of children) at(this.switches, child).parent = place;
  }

  private childrenIn(pair: Pair): number[] {
    const { findings } = this;
    const names = unique(readHostlist(pair, findings));
    const unknown = names.find((child) => !this.places.has(child));
    if (unknown !== undefined) findings.lacking('unknown-switch', pair, `No switch is named ${quoted(unknown)}.`);
    else if (names.length === 0 && !findings.hasErrorAt(pair))
      findings.error('bad-value', pair, `${pair.key} names no switch. Leave it out for an empty leaf switch.`);
    return names.flatMap((child) => this.places.get(child) ?? []);
  }

  /** Gives each switch its level and nodes once all of its children have theirs. Those left over lie on or above a loop. */
  private settle(units: readonly WrittenUnit[]): void {
    const { switches, findings } = this;
    const waiting = switches.map(({ children }) => children.length);
    const parents = switches.map((): number[] => []);
    const passes = switches.map(() => 1);
    for (const [place, { children }] of switches.entries())
      for (const child of children) at(parents, child).push(place);
    const ready = [...switches.keys()].filter((place) => waiting[place] === 0);
    for (const place of ready) {
      const own = at(switches, place);
      const { name } = at(units, place);
      for (const child of own.children) {
        const { level, nodes } = at(switches, child);
        own.level = Math.max(own.level, level + 1);
        if (findings.countNames(name, nodes.size)) for (const node of nodes) own.nodes.add(node);
      }
      if (!this.isWithinLimit(own, name)) own.children = [];
      const passAfter = (child: number): number =>
        at(passes, child) + Number(child > place && at(switches, child).level > 0);
      passes[place] = maxBy(own.children, passAfter, 1);
      if (passes[place] === MOST_PASSES + 1)
        findings.error(
          'switch-depth',
          name,
          `Slurm gives up on over ${MOST_PASSES} levels that are listed from the top.`,
        );
      for (const parent of at(parents, place)) {
        waiting[parent] = at(waiting, parent) - 1;
        if (waiting[parent] === 0) ready.push(parent);
      }
    }
    if (ready.length < switches.length) this.refuseLoop(units, (place) => at(waiting, place) > 0);
  }

  private isWithinLimit({ level }: DraftSwitch, place: Place): boolean {
    const message = `The switches have more levels than Stepscope’s limit of ${LIMITS.switchLevels}.`;
    if (level > LIMITS.switchLevels) this.findings.error('too-many-levels', place, message);
    return level <= LIMITS.switchLevels;
  }

  private refuseLoop(units: readonly WrittenUnit[], isLeft: (place: number) => boolean): void {
    const path = new Set<number>();
    let place = this.switches.findIndex((_, own) => isLeft(own));
    while (!path.has(place)) {
      path.add(place);
      place = at(this.switches, place).children.find(isLeft) ?? place;
    }
    const loop = [...path].slice([...path].indexOf(place));
    const names = [...loop, place].map((own) => at(this.switches, own).name).join(' > ');
    const { children, name } = at(units, place);
    this.findings.error(
      'switch-loop',
      children ?? name,
      `Switch ${quoted(name.value)} is below itself: ${quoted(names)}.`,
    );
    for (const [own, left] of this.switches.entries()) if (isLeft(own)) left.children = [];
  }

  /** A switch, and the parent of each in turn. */
  private *upFrom(start: number): Generator<DraftSwitch> {
    for (let place: number | null = start; place !== null; place = at(this.switches, place).parent)
      yield at(this.switches, place);
  }

  private addBelow(parent: number, name: string): number {
    const place = this.switches.push({ name, nodes: new Set(), linkSpeed: 0, children: [], level: 0, parent }) - 1;
    this.places.set(name, place);
    const own = at(this.switches, parent);
    own.children.push(place);
    own.childList = own.childList === undefined ? name : `${own.childList},${name}`;
    let level = 0;
    for (const above of this.upFrom(parent)) {
      above.level = Math.max(above.level, level + 1);
      level = above.level;
    }
    return place;
  }

  /** The leaf at the end of `top:middle:leaf`, or why there is none. A new name is made below the one before it. */
  private leafAt(path: readonly string[]): number | string {
    let place: number | undefined;
    for (const name of path) {
      const known = this.places.get(name);
      if (known !== undefined) place = known;
      else if (place === undefined) return `no switch is named ${quoted(name)}, and a new one needs a parent before it`;
      else if (at(this.switches, place).level === 0 && at(this.switches, place).nodes.size > 0)
        return `${quoted(name)} cannot go below ${quoted(at(this.switches, place).name)}, which has nodes`;
      else place = this.addBelow(place, name);
      if (![...this.upFrom(place)].every((above) => this.isWithinLimit(above, this.place))) return 'it is too deep';
    }
    const { level, name } = at(this.switches, place ?? 0);
    return level === 0 ? (place ?? 0) : `${quoted(name)} is not a leaf switch`;
  }

  /** Of a switch's several parents, only the last one follows the change. */
  move(node: NodeIndex, unit: string | null): string | null {
    const path = unit?.split(':').filter(Boolean) ?? [];
    const leaf = path.length > 0 ? this.leafAt(path) : null;
    if (typeof leaf === 'string') return leaf;
    this.leavesOf ??= homesOf(this.switches.map(({ level, nodes }, place) => [place, level === 0 ? nodes : []]));
    for (const old of this.leavesOf.get(node) ?? []) for (const { nodes } of this.upFrom(old)) nodes.delete(node);
    if (leaf !== null) for (const { nodes } of this.upFrom(leaf)) nodes.add(node);
    this.leavesOf.set(node, leaf === null ? [] : [leaf]);
    return null;
  }

  finish(): TreeTopology {
    const switches = this.switches.map((own) => ({ ...own, nodes: ascending(own.nodes), children: [...own.children] }));
    return { plugin: 'tree', name: this.name, switches };
  }
}
