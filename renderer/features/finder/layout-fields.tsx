import { Plus, X } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { formatRanges, LIMITS, type DescribedLayout, type RankBinding } from '../../../core/app';
import { Button, IconButton } from '../../ui/button';
import { rankStyle } from './node-board';

interface CountProps {
  readonly label: string;
  readonly value: number;
  readonly least?: number;
  readonly onChange: (value: number) => void;
  /** Hears what is wrong with the text, and null once nothing is. */
  readonly onInvalid: (problem: string | null) => void;
}

/** Text that is no count gives way to the last that was, on leaving the field. */
export function Count({ label, value, least = 1, onChange, onInvalid }: CountProps): ReactElement {
  const [typed, setTyped] = useState<{ text: string; isValid: boolean } | null>(null);
  return (
    <label className="row">
      <span className="grow">{label}</span>
      <input
        type="number"
        className="input"
        required
        min={least}
        max={LIMITS.nodes}
        aria-invalid={typed?.isValid === false}
        value={typed?.text ?? value}
        onBlur={() => {
          setTyped(null);
          onInvalid(null);
        }}
        onChange={({ target }) => {
          const isValid = target.validity.valid;
          setTyped({ text: target.value, isValid });
          onInvalid(isValid ? null : `${label} must be a whole number from ${least} to ${LIMITS.nodes}.`);
          if (isValid) onChange(target.valueAsNumber);
        }}
      />
    </label>
  );
}

interface DescriptionProps {
  readonly wanted: DescribedLayout;
  readonly hasGpus: boolean;
  readonly hasThreads: boolean;
  readonly onChange: (change: Partial<DescribedLayout>) => void;
  readonly onInvalid: CountProps['onInvalid'];
}

export function Description({ wanted, hasGpus, hasThreads, onChange, onInvalid }: DescriptionProps): ReactElement {
  const check = (key: 'smt' | 'nearGpu', label: string): ReactElement => (
    <label className="row">
      <input type="checkbox" checked={wanted[key]} onChange={({ target }) => onChange({ [key]: target.checked })} />
      {label}
    </label>
  );
  return (
    <>
      <Count
        onInvalid={onInvalid}
        label="Ranks a node"
        value={wanted.ranksPerNode}
        onChange={(ranksPerNode) => onChange({ ranksPerNode })}
      />
      <Count
        onInvalid={onInvalid}
        label="Threads a rank"
        value={wanted.threadsPerRank}
        onChange={(threadsPerRank) => onChange({ threadsPerRank })}
      />
      {hasGpus && (
        <Count
          onInvalid={onInvalid}
          label="GPUs a rank"
          least={0}
          value={wanted.gpusPerRank}
          onChange={(gpusPerRank) => onChange({ gpusPerRank, ranksPerGpu: 1 })}
        />
      )}
      {wanted.gpusPerRank === 1 && (
        <Count
          onInvalid={onInvalid}
          label="Ranks sharing a GPU"
          value={wanted.ranksPerGpu}
          onChange={(ranksPerGpu) => onChange({ ranksPerGpu })}
        />
      )}
      {wanted.gpusPerRank > 0 && check('nearGpu', 'Each rank beside its GPU')}
      {hasThreads && check('smt', 'Use every hardware thread')}
    </>
  );
}

interface RankListProps {
  readonly ranks: readonly RankBinding[];
  readonly active: number;
  readonly onActivate: (rank: number) => void;
  readonly onChange: (ranks: readonly RankBinding[]) => void;
}

export const NO_BINDING: RankBinding = { cores: [], gpus: [] };

export function RankList({ ranks, active, onActivate, onChange }: RankListProps): ReactElement {
  function change(next: readonly RankBinding[]): void {
    onChange(next);
    onActivate(next.length - 1);
  }
  return (
    <>
      <div className="rank-list">
        {ranks.map(({ cores, gpus }, rank) => (
          <div key={rank} className={`row rank ${rank === active ? 'active' : ''}`} style={rankStyle(rank)}>
            <button
              type="button"
              className="row grow"
              draggable
              aria-label={`Rank ${rank}`}
              aria-pressed={rank === active}
              onClick={() => onActivate(rank)}
              onDragStart={({ dataTransfer }) => {
                dataTransfer.setData('application/x-rank', String(rank));
                onActivate(rank);
              }}
            >
              <b>{rank}</b>
              <span className="clip">
                {[
                  cores.length > 0 ? `cores ${formatRanges(cores)}` : 'no cores',
                  gpus.length > 0 && `GPU ${formatRanges(gpus)}`,
                ]
                  .filter(Boolean)
                  .join(' · ')}
              </span>
            </button>
            <IconButton
              small
              label={`Remove rank ${rank}`}
              icon={X}
              disabled={ranks.length === 1}
              onClick={() => change(ranks.toSpliced(rank, 1))}
            />
          </div>
        ))}
      </div>
      <div className="row">
        <Button small icon={Plus} onClick={() => change([...ranks, NO_BINDING])}>
          Add a rank
        </Button>
        <Button small look="quiet" onClick={() => change([NO_BINDING])}>
          Clear
        </Button>
      </div>
    </>
  );
}
