import type { ReactElement } from 'react';

function lookOf(line: string): string {
  if (line.startsWith('+++ b/')) return 'file';
  return /^(\+|sacctmgr )/.test(line) ? 'added' : line.startsWith('-') ? 'removed' : 'muted';
}

export function DiffText({ diff }: { diff: string }): ReactElement {
  const lines = diff.split('\n').filter((line) => !/^(--- a\/|@@|\\ |\s*$)/.test(line));
  return (
    <pre className="config-diff" role="figure" aria-label="Changes to the configuration">
      {lines.map((line, place) => (
        <div key={place} className={lookOf(line)}>
          {line.replace(/^\+\+\+ b\//, '')}
        </div>
      ))}
    </pre>
  );
}
