import { CircleAlert, Info, X } from 'lucide-react';
import { useEffect, useState, type ReactElement } from 'react';
import { dismiss, readingTime, showNext } from '../state/notices';
import { useApp, type Notice } from '../state/store';
import { Button } from '../ui/button';
import { onFirstClick } from '../ui/first-click';

function NoticeRow({ notice: { id, tone, text, action } }: { notice: Notice }): ReactElement {
  function act(): void {
    dismiss(id);
    action?.run();
  }
  return (
    <div className={`notice row ${tone}`} role={tone === 'error' ? 'alert' : undefined}>
      {tone === 'error' ? <CircleAlert className="danger" aria-hidden /> : <Info aria-hidden />}
      <p tabIndex={0}>{text}</p>
      {action && (
        <Button small onClick={onFirstClick(act)}>
          {action.label}
        </Button>
      )}
      <Button
        look="quiet"
        small
        className="icon"
        icon={X}
        aria-label="Dismiss"
        onClick={onFirstClick(() => dismiss(id))}
      />
    </div>
  );
}

/** The foot of the window. It is always there and always as tall, so a notice neither covers nor moves anything. */
export function Notices(): ReactElement {
  const notices = useApp((state) => state.notices);
  const file = useApp(({ place }) => place.name);
  const [pointedAt, setPointedAt] = useState(false);
  const [front, ...behind] = notices.toReversed();
  useEffect(() => {
    if (front?.tone !== 'info' || pointedAt) return undefined;
    const timer = setTimeout(() => dismiss(front.id), readingTime(front));
    return () => clearTimeout(timer);
  }, [front, pointedAt]);
  return (
    <footer
      className="notices"
      aria-live="polite"
      onPointerEnter={() => setPointedAt(true)}
      onPointerLeave={() => setPointedAt(false)}
    >
      <div key={front?.id} className="notice-stack" data-file={file || 'Not saved to a file'}>
        {notices.toReversed().map((notice) => (
          <NoticeRow key={notice.id} notice={notice} />
        ))}
      </div>
      {behind.length > 0 && (
        <Button small className={behind.some(({ tone }) => tone === 'error') ? 'danger' : ''} onClick={showNext}>
          {behind.length} more
        </Button>
      )}
    </footer>
  );
}
