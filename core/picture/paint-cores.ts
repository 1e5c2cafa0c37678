import { cached } from '../base/lists';
import type { TaskView } from '../service/views/task-view';
import { emptySlot, labelOf, LETTERED_FROM, paintSlot, slotRadius, type Slot } from './paint-slot';
import type { NodeFrame } from './scene';
import { centreOf, hatch, inset, type Box } from './surface';

const NUMBERED_FROM = 0.72;

const FREE = emptySlot();

interface PaintedCore {
  readonly core: number;
  readonly box: Box;
  readonly slot: Slot;
  /** The ink that reads on it. */
  readonly colour: string;
}

type Ranks = ReadonlyMap<number, ReadonlySet<number>>;

function paintNumbers({ surface, scene, node, k }: NodeFrame, cores: readonly PaintedCore[]): void {
  const { threadsPerCore, osCpus } = node.layout.type;
  const shown = Math.min(threadsPerCore, osCpus.length > 100 ? 1 : 2);
  for (const { core, box, colour } of cores) {
    const first = core * threadsPerCore;
    const id = scene.osIds ? osCpus.slice(first, first + shown).join(',') : String(core);
    surface.text(id, { x: box.x + 3.5 * k, y: box.y + 7.5 * k }, { colour, size: 8 * k, alpha: 0.75 });
  }
}

/** Its rank, or else whose it is, where that is not plain from the node's title. */
function paintLabels({ surface, held, k }: NodeFrame, cores: readonly PaintedCore[], ranks: Ranks): void {
  const isShared = held.filter(({ work }) => work.kind === 'job').length > 1;
  for (const { core, box, slot, colour } of cores) {
    const own = ranks.get(core);
    const owner = slot.steps.length > 0 || isShared ? labelOf(slot, 4) : '';
    const label = !own ? owner : own.size === 1 ? `r${[...own][0]}` : `${own.size}×`;
    if (label === '') continue;
    surface.text(
      label,
      { x: centreOf(box).x + (slot.steps.length > 1 ? -4 * k : 0), y: box.y + 19 * k },
      { colour, size: Math.max(8.5, 10.5 * k), weight: 620, align: 'center' },
    );
  }
}

function paintThreads({ surface, node, k }: NodeFrame, cores: readonly PaintedCore[], busy: ReadonlySet<number>): void {
  const { threadsPerCore } = node.layout.type;
  for (const { core, box, colour } of cores) {
    const first = core * threadsPerCore;
    if (threadsPerCore === 1 && !busy.has(first)) continue;
    const pitch = (box.width - 6 * k) / threadsPerCore;
    for (let thread = 0; thread < threadsPerCore; thread++)
      surface.box(
        { x: box.x + 4 * k + thread * pitch, y: box.y + box.height - 5.5 * k, width: pitch - 2 * k, height: 2.2 * k },
        { fill: colour, alpha: busy.has(first + thread) ? 0.95 : 0.16 },
      );
  }
}

/** A node's cores, one kind of mark at a time, as a change of font costs more than a mark. */
export function paintCores(
  frame: NodeFrame,
  slots: ReadonlyMap<number | string, Slot>,
  tasks: readonly TaskView[],
  lit: boolean,
): void {
  const { surface, scene, node, k, toScreen } = frame;
  const { theme, spotlight, selected } = scene;
  const { threadsPerCore, reservedCores } = node.layout.type;
  const ranks = new Map<number, Set<number>>();
  for (const { rank, threads } of tasks)
    for (const thread of threads) cached(ranks, Math.floor(thread / threadsPerCore), () => new Set()).add(rank);
  const painted: PaintedCore[] = [];
  node.layout.cores.forEach((place, core) => {
    const box = toScreen(place);
    if (!frame.isInView(box)) return;
    const slot = slots.get(core) ?? FREE;
    painted.push({ core, box, slot, colour: paintSlot(frame, box, slot) });
    if (reservedCores.includes(core)) hatch(surface, inset(box, 1.5), theme.edge, 5 * Math.max(1, k));
    const pointed = lit && spotlight?.cores?.includes(core);
    const marksSelection = !spotlight && (k < LETTERED_FROM || !ranks.has(core));
    if (pointed || (marksSelection && slot.steps.some(({ work }) => work.key === selected)))
      surface.box(inset(box, -0.5), {
        stroke: theme.text,
        strokeWidth: pointed ? 2.5 : Math.min(1.5, 2 * k),
        radius: slotRadius(k),
      });
  });
  if (k < LETTERED_FROM || frame.plain) return;
  if (k >= NUMBERED_FROM) paintNumbers(frame, painted);
  paintLabels(frame, painted, ranks);
  const busy = new Set([...tasks.flatMap(({ threads }) => threads), ...((lit && spotlight?.threads) || [])]);
  paintThreads(frame, painted, busy);
}
