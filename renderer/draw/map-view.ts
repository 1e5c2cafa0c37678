import {
  easeCubicOut,
  pointer,
  select,
  zoom,
  zoomIdentity,
  zoomTransform,
  type D3ZoomEvent,
  type ZoomTransform,
} from 'd3';
import {
  contains,
  FILL_MILLISECONDS,
  hitAt,
  layOutCluster,
  maxBy,
  type Box,
  type ClusterLayout,
  type ClusterView,
  type Hit,
  type Picture,
  type Scene,
} from '../../core/app';
import { CanvasPainter } from './canvas-painter';
import { isStill } from './motion';
import { Frames } from './frames';

export type MapScene = Omit<Scene, 'layout' | 'change'> & { readonly cluster: ClusterView };

const [MARGIN, LEGIBLE_FROM, LARGEST_FIT, LARGEST] = [20, 0.6, 2.8, 6];

const shapeOf = ({ types, nodes }: ClusterView): string => JSON.stringify([types, nodes]);

/** A scene on a canvas, with pan, zoom and the motion between pictures. */
export class MapView {
  private scene: MapScene | null = null;
  private layout: ClusterLayout | null = null;
  private shape = '';
  private change: { readonly from: Picture; readonly since: number } | null = null;
  private readonly frames: Frames;
  private size = { width: 0, height: 0 };
  /** Once the user has moved the map, a change of size leaves it where they put it. */
  private moved = false;
  /** The nodes that it was last fitted to, which a change of size keeps in view until the user moves it. */
  private fitted: readonly number[] | undefined;
  private readonly zoomer = zoom<HTMLCanvasElement, unknown>().clickDistance(4);
  private readonly painter: CanvasPainter;
  private readonly resizes = new ResizeObserver(() => this.resize());

  private readonly startAfresh = (): void => {
    this.painter.forget();
    this.repaint();
  };

  /** `onBusy` hears when painting starts and stops. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly onBusy: (busy: boolean) => void,
  ) {
    this.frames = new Frames(
      () => this.paint(),
      () => this.change !== null,
      onBusy,
    );
    this.painter = new CanvasPainter(canvas);
    this.zoomer.on('zoom', ({ sourceEvent }: D3ZoomEvent<HTMLCanvasElement, unknown>) => {
      if (sourceEvent) [this.moved, this.fitted] = [true, undefined];
      this.repaint();
    });
    select(canvas).call(this.zoomer).on('dblclick.zoom', null);
    this.resizes.observe(canvas);
    canvas.addEventListener('contextrestored', this.startAfresh);
    document.fonts.addEventListener('loadingdone', this.startAfresh);
  }

  show(scene: MapScene): void {
    const before = this.scene;
    this.scene = scene;
    const shape = before?.cluster === scene.cluster ? this.shape : shapeOf(scene.cluster);
    if (shape !== this.shape) {
      [this.shape, this.moved, this.change] = [shape, false, null];
      this.resize();
    } else if (before && before.picture !== scene.picture && !isStill())
      this.change = { from: before.picture, since: performance.now() };
    this.repaint();
  }

  /** Brings some nodes into view, or all of them. */
  fit(nodes?: readonly number[], animate = true): void {
    const { layout } = this;
    if (!layout) return;
    const boxes: Box[] = nodes?.length
      ? nodes.flatMap((node) => layout.nodes[node] ?? [])
      : [{ x: 0, y: 0, width: layout.width, height: layout.height }];
    const [left, top] = [-maxBy(boxes, ({ x }) => -x, -Infinity), -maxBy(boxes, ({ y }) => -y, -Infinity)];
    const [right, bottom] = [maxBy(boxes, ({ x, width }) => x + width), maxBy(boxes, ({ y, height }) => y + height)];
    const { width, height } = this.size;
    const margin = Math.min(MARGIN, height / 16);
    const k = Math.max(
      1e-4,
      Math.min(LARGEST_FIT, (width - 2 * margin) / (right - left), (height - 2 * margin) / (bottom - top)),
    );
    if (!nodes?.length) this.zoomer.scaleExtent([k * 0.6, LARGEST]);
    this.moved = Boolean(nodes?.length);
    this.fitted = nodes;
    this.moveTo(
      zoomIdentity.translate((width - k * (left + right)) / 2, (height - k * (top + bottom)) / 2).scale(k),
      animate,
    );
  }

  /** Goes to some nodes, unless the first of them can be read already. */
  reveal(nodes: readonly number[]): void {
    const first = this.layout?.nodes[nodes[0] ?? -1];
    if (!first) return;
    const transform = zoomTransform(this.canvas);
    const [x, y] = transform.apply([first.x + first.width / 2, first.y + first.height / 2]);
    if (transform.k < LEGIBLE_FROM || !contains({ x: 0, y: 0, ...this.size }, { x, y })) this.fit(nodes);
  }

  nudge(factor: number, right = 0, down = 0): void {
    const { x, y, k } = zoomTransform(this.canvas);
    const [least, most] = this.zoomer.scaleExtent();
    const by = Math.min(most, Math.max(least, k * factor)) / k;
    const [middle, centre] = [this.size.width / 2, this.size.height / 2];
    [this.moved, this.fitted] = [true, undefined];
    this.moveTo(
      zoomIdentity.translate(middle + (x - middle) * by - right, centre + (y - centre) * by - down).scale(k * by),
      true,
    );
  }

  hit(event: MouseEvent): Hit | null {
    const transform = zoomTransform(this.canvas);
    const [x, y] = transform.invert(pointer(event, this.canvas));
    return this.layout && this.scene && hitAt(this.layout, this.scene.picture, { x, y }, transform.k);
  }

  dispose(): void {
    this.resizes.disconnect();
    this.canvas.removeEventListener('contextrestored', this.startAfresh);
    document.fonts.removeEventListener('loadingdone', this.startAfresh);
    select(this.canvas).interrupt().on('.zoom', null);
    this.frames.cancel();
    this.scene = null;
  }

  private moveTo(transform: ZoomTransform, animate: boolean): void {
    const canvas = select(this.canvas).interrupt();
    if (!animate || isStill()) return this.zoomer.transform(canvas, transform);
    const glide = canvas.transition().duration(320).ease(easeCubicOut);
    this.zoomer.transform(glide, transform);
    // On a slow machine, the pause between two of its frames would pass for rest.
    const arrived = (): void => this.onBusy(false);
    this.onBusy(true);
    glide.end().then(arrived, arrived);
  }

  private resize(): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    this.size = { width, height };
    if (!this.scene || width === 0 || height === 0) return;
    if (!this.moved) {
      this.layout = layOutCluster(this.scene.cluster, width / height);
      this.fit(undefined, false);
    } else if (this.fitted) this.fit(this.fitted, false);
    // At once, as a canvas that waits for the next frame shows stretched in this one.
    this.paint();
  }

  private repaint(): void {
    if (this.scene) this.frames.ask();
  }

  private paint(): void {
    const { canvas, scene, layout, size } = this;
    const progress = this.change ? (performance.now() - this.change.since) / FILL_MILLISECONDS : 1;
    if (progress >= 1) this.change = null;
    if (!scene || !layout) return;
    const { x, y, k } = zoomTransform(canvas);
    this.painter.paint({
      scene: { ...scene, layout, change: this.change && { from: this.change.from, progress } },
      viewport: { x, y, k, ...size, density: devicePixelRatio },
    });
  }
}
