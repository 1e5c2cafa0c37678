import { CircleAlert, X } from 'lucide-react';
import type { ReactElement } from 'react';
import { dismiss } from '../state/notices';
import { useApp } from '../state/store';
import { Button } from '../ui/button';

export function Notices(): ReactElement {
  const notices = useApp((state) => state.notices);
  return (
    <div className="notices" aria-live="polite">
      {notices.map(({ id, tone, text, action }) => (
        <div key={id} className={`notice row ${tone}`} role={tone === 'error' ? 'alert' : undefined}>
          {tone === 'error' && <CircleAlert className="danger" aria-hidden />}
          <p className="grow">{text}</p>
          {action && (
            <Button small onClick={() => (dismiss(id), action.run())}>
              {action.label}
            </Button>
          )}
          <Button look="quiet" small className="icon" icon={X} aria-label="Dismiss" onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
