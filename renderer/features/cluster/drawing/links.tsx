import { useEffect, useRef, useState, type ReactElement } from 'react';
import type { DeviceDraft } from '../../../../core/app';
import { linkCount } from './localities';
import type { Point } from './use-drag';

interface LinksProps {
  readonly devices: readonly DeviceDraft[];
  readonly selected: number | null;
  /** A link that is being drawn, to a point of the window. */
  readonly pending: { readonly from: number; readonly to: Point } | null;
}

interface Measured {
  readonly fromWindow: (point: Point) => Point;
  readonly anchors: ReadonlyMap<number, Point>;
}

/** Beyond this many devices, only the selected one's links are drawn. */
const MOST_MESHED = 16;

/** From a point of the window to the drawing's own pixels, which the paper scales. */
function toDrawing(svg: SVGSVGElement): (point: Point) => Point {
  const { left, top, width } = svg.getBoundingClientRect();
  const scale = width / svg.clientWidth || 1;
  return ({ x, y }) => ({ x: (x - left) / scale, y: (y - top) / scale });
}

function measure(svg: SVGSVGElement): Measured {
  const fromWindow = toDrawing(svg);
  const anchors = new Map<number, Point>();
  for (const chip of svg.parentElement?.querySelectorAll<HTMLElement>('[data-device]') ?? []) {
    const { left, width, bottom } = chip.getBoundingClientRect();
    anchors.set(Number(chip.dataset.device), fromWindow({ x: left + width / 2, y: bottom }));
  }
  return { fromWindow, anchors };
}

/** Longer links hang lower, so that they do not hide one another. */
function sag(a: Point, b: Point): string {
  const depth = Math.min(44, 10 + Math.abs(a.x - b.x) / 10);
  return `M${a.x},${a.y} C${a.x},${a.y + depth} ${b.x},${b.y + depth} ${b.x},${b.y}`;
}

/** Lies over the node, and joins the devices wherever the browser has laid them out. */
export function Links({ devices, selected, pending }: LinksProps): ReactElement {
  const svg = useRef<SVGSVGElement>(null);
  const [{ fromWindow, anchors }, setMeasured] = useState<Measured>({
    fromWindow: (point) => point,
    anchors: new Map(),
  });
  const drawing = pending !== null;
  useEffect(() => {
    const element = svg.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setMeasured(measure(element)));
    observer.observe(element);
    return () => observer.disconnect();
  }, [devices, drawing]);

  const sources = [...anchors].filter(([device]) => devices.length <= MOST_MESHED || device === selected);
  const links = sources.flatMap(([from, a]) =>
    [...anchors].flatMap(([to, b]) => {
      const isDrawn =
        (from < to || devices.length > MOST_MESHED) && linkCount(devices, from, to) + linkCount(devices, to, from) > 0;
      return isDrawn ? [{ key: `${from}-${to}`, path: sag(a, b), selected: from === selected || to === selected }] : [];
    }),
  );
  const loose = pending && anchors.get(pending.from);
  return (
    <svg ref={svg} className="cluster-links" data-many={links.length > 6} aria-hidden>
      {links.map((link) => (
        <path key={link.key} d={link.path} data-selected={link.selected} />
      ))}
      {pending && loose && <path d={sag(loose, fromWindow(pending.to))} data-selected strokeDasharray="4 3" />}
    </svg>
  );
}
