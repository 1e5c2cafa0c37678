import {
  Boxes,
  Cpu,
  EthernetPort,
  Gpu,
  MousePointer2,
  Paintbrush,
  Server,
  Spline,
  type LucideIcon,
} from 'lucide-react';
import { Toolbar } from 'radix-ui';
import { useEffect, useEffectEvent, type PointerEvent, type ReactElement } from 'react';
import { Button, Tip } from '../../../ui/button';
import { NOTHING_SELECTED, setEditor, useEditor, type Tool } from '../editor-state';
import { isTyping } from '../typing';

export type Stamp = 'node' | 'socket' | 'gpu' | 'nic' | 'gres';

interface Entry<Name> {
  readonly name: Name;
  readonly label: string;
  readonly tip: string;
  readonly key: string;
  readonly icon: LucideIcon;
}

const TOOLS: readonly Entry<Tool>[] = [
  { name: 'select', label: 'Select', tip: 'Select and move', key: 'V', icon: MousePointer2 },
  { name: 'reserve', label: 'Reserve cores', tip: 'Paint reserved cores', key: 'R', icon: Paintbrush },
  { name: 'link', label: 'Link GPUs', tip: 'Draw links between GPUs', key: 'L', icon: Spline },
];

export const STAMPS: readonly Entry<Stamp>[] = [
  { name: 'node', label: 'Node', tip: 'Add a node type', key: 'N', icon: Server },
  { name: 'socket', label: 'Socket', tip: 'Add a socket', key: 'S', icon: Cpu },
  { name: 'gpu', label: 'GPU', tip: 'Click, or drag onto a socket', key: 'G', icon: Gpu },
  { name: 'nic', label: 'NIC', tip: 'Click, or drag onto a socket', key: 'I', icon: EthernetPort },
  { name: 'gres', label: 'GRES', tip: 'Add a resource of your own', key: 'C', icon: Boxes },
];

interface PaletteProps {
  readonly onStamp: (stamp: Stamp) => void;
  readonly onDragStart: (event: PointerEvent, stamp: Stamp) => void;
}

const take = (tool: Tool): void => setEditor({ tool, ...NOTHING_SELECTED });

export function Palette({ onStamp, onDragStart }: PaletteProps): ReactElement {
  const tool = useEditor((state) => state.tool);
  const pressed = useEffectEvent((event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || isTyping(event)) return;
    const key = event.key === 'Escape' ? 'V' : event.key.toUpperCase();
    const [wanted, stamp] = [TOOLS.find((entry) => entry.key === key), STAMPS.find((entry) => entry.key === key)];
    if (wanted) take(wanted.name);
    if (stamp) onStamp(stamp.name);
    if (wanted ?? stamp) event.preventDefault();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => pressed(event);
    document.addEventListener('keydown', listener);
    return () => document.removeEventListener('keydown', listener);
  }, []);

  return (
    <Toolbar.Root className="cluster-palette" aria-label="Palette">
      {TOOLS.map(({ name, label, tip, key, icon }) => (
        <Tip key={name} text={`${tip} (${key})`}>
          <Toolbar.Button asChild>
            <Button
              look="quiet"
              className="icon"
              icon={icon}
              aria-label={label}
              aria-keyshortcuts={key}
              aria-pressed={tool === name}
              onClick={() => take(name)}
            />
          </Toolbar.Button>
        </Tip>
      ))}
      <Toolbar.Separator className="cluster-palette-rule" />
      {STAMPS.map(({ name, label, tip, key, icon }) => (
        <Tip key={name} text={`${tip} (${key})`}>
          <Toolbar.Button asChild>
            <Button
              look="quiet"
              className="stamp"
              icon={icon}
              aria-label={label}
              aria-keyshortcuts={key}
              onClick={() => onStamp(name)}
              onPointerDown={(event) => onDragStart(event, name)}
            >
              <span>{label}</span>
            </Button>
          </Toolbar.Button>
        </Tip>
      ))}
    </Toolbar.Root>
  );
}
