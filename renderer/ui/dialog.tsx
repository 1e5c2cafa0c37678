import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';
import { Button } from './button';

interface DialogProps {
  readonly title: string;
  readonly onClose: () => void;
  readonly wide?: boolean;
  readonly footer?: ReactNode;
  readonly children: ReactNode;
}

/** What had the focus before the first of a run of dialogs, such as the palette and then what it opens. */
let opener: HTMLElement | null = null;

function rememberOpener(): void {
  const focused = document.activeElement;
  if (focused instanceof HTMLElement && focused !== document.body && !focused.closest('[role=dialog]'))
    opener = focused;
}

/** Unless the dialog's action has moved the focus on purpose. */
function returnFocus(): void {
  if (document.querySelector('[role=dialog]')) return;
  if (document.activeElement === document.body) opener?.focus();
  opener = null;
}

/** A notice can be dismissed without losing the dialog that it is about. */
function stayForNotices(event: Event): void {
  if (event.target instanceof Element && event.target.closest('.notices')) event.preventDefault();
}

/** Open for as long as it is rendered. */
export function Dialog({ title, onClose, wide, footer, children }: DialogProps): ReactElement {
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="veil" />
        <Radix.Content
          className={`dialog ${wide ? 'wide' : ''}`}
          aria-describedby={undefined}
          onOpenAutoFocus={rememberOpener}
          onCloseAutoFocus={returnFocus}
          onInteractOutside={stayForNotices}
        >
          <header>
            <Radix.Title>{title}</Radix.Title>
            <Button look="quiet" className="icon" icon={X} aria-label="Close" tabIndex={-1} onClick={onClose} />
          </header>
          <div className="dialog-body">{children}</div>
          {footer && <footer>{footer}</footer>}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
