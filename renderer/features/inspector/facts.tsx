import type { ReactElement } from 'react';

export function Facts({ entries }: { entries: readonly (readonly [string, string])[] }): ReactElement {
  return (
    <dl className="facts">
      {entries.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
