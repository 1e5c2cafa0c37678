import { useState, type DOMAttributes, type KeyboardEvent, type SyntheticEvent } from 'react';
import { upTo } from '../../../../core/app';

interface Stroke {
  readonly reserves: boolean;
  readonly cores: ReadonlySet<number>;
}

export interface CorePaint {
  readonly reserved: ReadonlySet<number>;
  /** The one core that Tab reaches; the arrow keys move it. */
  readonly cursor: number;
  /** For the element that holds the cores. */
  readonly handlers: DOMAttributes<HTMLElement>;
}

function coreOf(target: EventTarget | null): number | null {
  const core = target instanceof Element ? target.closest('[data-core]')?.getAttribute('data-core') : null;
  return core ? Number(core) : null;
}

/** How far apart two samples of a stroke are tested, so that a quick one skips no core. */
const STEP_PIXELS = 6;

/** A stroke shows as it is made, and becomes one edit when the pointer lifts. Its first core says whether it adds or rubs out. */
export function useCorePaint(
  saved: readonly number[],
  total: number,
  active: boolean,
  save: (cores: number[]) => Promise<unknown>,
): CorePaint {
  const [stroke, setStroke] = useState<Stroke | null>(null);
  const [cursor, setCursor] = useState(0);
  const painted = (by: Stroke | null): number[] => {
    const before = new Set(saved);
    return upTo(total).filter((core) => (by?.cores.has(core) ? by.reserves : before.has(core)));
  };

  function paintFrom(core: number, from: { clientX: number; clientY: number }): void {
    const listening = new AbortController();
    let current: Stroke = { reserves: !saved.includes(core), cores: new Set([core]) };
    let last = { x: from.clientX, y: from.clientY };
    setStroke(current);
    function move({ clientX: x, clientY: y }: PointerEvent): void {
      const steps = Math.ceil(Math.hypot(x - last.x, y - last.y) / STEP_PIXELS);
      const crossed = upTo(steps).flatMap(
        (step) =>
          coreOf(document.elementFromPoint(x + ((last.x - x) * step) / steps, y + ((last.y - y) * step) / steps)) ?? [],
      );
      last = { x, y };
      current = { ...current, cores: new Set([...current.cores, ...crossed]) };
      setStroke(current);
    }
    function lift(): void {
      listening.abort();
      void save(painted(current)).finally(() => setStroke((shown) => (shown === current ? null : shown)));
    }
    window.addEventListener('pointermove', move, listening);
    window.addEventListener('pointerup', lift, listening);
    window.addEventListener('pointercancel', lift, listening);
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const core = coreOf(event.target);
    if (core === null) return;
    const columns = Number((event.target as HTMLElement).parentElement?.dataset.columns ?? 1);
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (step !== undefined) event.currentTarget.querySelector<HTMLElement>(`[data-core="${core + step}"]`)?.focus();
    else if (event.key === ' ' || event.key === 'Enter')
      void save(painted({ reserves: !saved.includes(core), cores: new Set([core]) }));
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  return {
    reserved: new Set(painted(stroke)),
    cursor: Math.min(cursor, total - 1),
    handlers: {
      onKeyDown,
      onFocus: ({ target }: SyntheticEvent) => setCursor((old) => coreOf(target) ?? old),
      onPointerDown(event) {
        const core = coreOf(event.target);
        if (active && core !== null && event.button === 0) paintFrom(core, event);
      },
    },
  };
}
