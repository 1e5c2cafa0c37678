import { Pause, Play } from 'lucide-react';
import { useEffect, useState, type ReactElement, type ReactNode } from 'react';
import { formatDuration, type Stop } from '../../../core/app';
import { IconButton } from '../../ui/button';

interface PlayheadProps {
  readonly stops: readonly Stop[];
  readonly place: number;
  readonly onSeek: (place: number) => void;
  readonly children: ReactNode;
}

/** A whole run plays in about this long, however many stops it has. */
const RUN_MILLISECONDS = 25_000;
const [QUICKEST, SLOWEST] = [80, 900];

export function Playhead({ stops, place, onSeek, children }: PlayheadProps): ReactElement {
  const [wantsPlay, setWantsPlay] = useState(false);
  const last = stops.length - 1;
  const playing = wantsPlay && place < last;
  useEffect(() => {
    if (!playing) return;
    const each = RUN_MILLISECONDS / last;
    const next = Math.min(last, place + Math.ceil(QUICKEST / each));
    const timer = setTimeout(() => onSeek(next), Math.max(QUICKEST, Math.min(SLOWEST, each)));
    return () => clearTimeout(timer);
  }, [playing, place, last, onSeek]);

  const stop = stops[place];
  const text = !stop
    ? 'Nothing to play'
    : stops[last]?.time
      ? formatDuration(stop.time, true)
      : `Command ${stop.typed} of ${stops[last]?.typed}`;
  return (
    <div className="compare-playhead">
      <IconButton
        label={playing ? 'Pause' : 'Play'}
        icon={playing ? Pause : Play}
        disabled={last < 1}
        onClick={() => {
          if (place >= last) onSeek(0);
          setWantsPlay(!playing);
        }}
      />
      <input
        type="range"
        className="grow"
        aria-label="Playhead of all variants"
        aria-valuetext={text}
        max={Math.max(0, last)}
        value={Math.max(0, place)}
        onChange={({ target }) => {
          setWantsPlay(false);
          onSeek(target.valueAsNumber);
        }}
      />
      <span className="mono muted">{text}</span>
      {children}
    </div>
  );
}
