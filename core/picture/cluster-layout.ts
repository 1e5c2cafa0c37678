import { bisector } from 'd3-array';
import { at, maxBy, sumBy } from '../base/lists';
import type { ClusterView } from '../service/views/cluster-view';
import { layOutNode, type NodeLayout } from './node-layout';
import { contains, type Box, type Point } from './surface';

export interface PlacedNode extends Box {
  readonly index: number;
  readonly name: string;
  readonly layout: NodeLayout;
}

interface Row {
  readonly y: number;
  readonly bottom: number;
  readonly nodes: readonly PlacedNode[];
}

export interface ClusterLayout {
  readonly width: number;
  readonly height: number;
  /** Between neighbouring nodes. */
  readonly gap: number;
  readonly nodes: readonly PlacedNode[];
  readonly rows: readonly Row[];
}

function flow(cluster: ClusterView, layouts: readonly NodeLayout[], room: number, gap: number): ClusterLayout {
  const rows: { y: number; bottom: number; nodes: PlacedNode[] }[] = [];
  let x = Infinity;
  const nodes = cluster.nodes.flatMap(({ name, type }, index) => {
    const layout = layouts[type];
    if (!layout) return [];
    let row = rows.at(-1);
    if (!row || x + layout.width > room) {
      const y = row ? row.bottom + gap : 0;
      row = { y, bottom: y, nodes: [] };
      rows.push(row);
      x = 0;
    }
    const placed = { index, name, layout, x, y: row.y, width: layout.width, height: layout.height };
    row.nodes.push(placed);
    row.bottom = Math.max(row.bottom, row.y + layout.height);
    x += layout.width + gap;
    return [placed];
  });
  return { nodes, rows, gap, width: maxBy(nodes, (node) => node.x + node.width, 1), height: rows.at(-1)?.bottom ?? 1 };
}

/** Nodes in Slurm's order, in the rows that show them largest in a view of this shape. */
export function layOutCluster(cluster: ClusterView, aspect: number): ClusterLayout {
  const layouts = cluster.types.map(layOutNode);
  // Whole numbers are stored in the node itself, which halves the time of a pass over thousands.
  const gap = Math.round(maxBy(layouts, ({ width }) => width) * (cluster.nodes.length > 64 ? 0.08 : 0.02) + 10);
  const area = sumBy(
    cluster.nodes,
    ({ type }) => ((layouts[type]?.width ?? 0) + gap) * ((layouts[type]?.height ?? 0) + gap),
  );
  const stretches = cluster.nodes.length > 500 ? [1] : [1, 0.6, 0.8, 1.2, 1.45, 1.8];
  const extent = ({ width, height }: ClusterLayout): number => Math.max(width, height * aspect);
  return stretches
    .map((stretch) => flow(cluster, layouts, Math.sqrt(area * aspect) * stretch, gap))
    .reduce((best, next) => (extent(next) < extent(best) ? next : best));
}

const rowTops = bisector((row: Row) => row.y);
const rowBottoms = bisector((row: Row) => row.bottom);
const nodeLefts = bisector((node: PlacedNode) => node.x);
const nodeRights = bisector((node: PlacedNode) => node.x + node.width);

/** Costs what is in view, however large the cluster. */
export function nodesIn({ rows }: ClusterLayout, view: Box): PlacedNode[] {
  const found: PlacedNode[] = [];
  for (const { nodes } of rows.slice(rowBottoms.left(rows, view.y), rowTops.right(rows, view.y + view.height))) {
    const end = nodeLefts.right(nodes, view.x + view.width);
    for (let place = nodeRights.left(nodes, view.x); place < end; place++) found.push(at(nodes, place));
  }
  return found;
}

export const nodeAt = (layout: ClusterLayout, point: Point): PlacedNode | undefined =>
  nodesIn(layout, { ...point, width: 0, height: 0 }).findLast((node) => contains(node, point));
