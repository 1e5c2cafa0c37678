import type { ReactElement } from 'react';
import { formatSpan, type Comparison, type WaitTable } from '../../../core/app';
import { grouped } from '../../ui/numbers';
import { VariantHeadings } from './variant-name';

const HEADINGS = { user: 'User', kind: 'Kind of job' } as const;

/** Times that print alike count as the same. */
function lookOf(mean: number, base: number | undefined): 'same' | 'better' | 'worse' {
  if (base === undefined || formatSpan(mean) === formatSpan(base)) return 'same';
  return mean < base ? 'better' : 'worse';
}

function Waits({ table: { by, rows }, names }: { table: WaitTable; names: readonly string[] }): ReactElement {
  return (
    <table className="table" aria-label={`Mean wait by ${by}`}>
      <thead>
        <tr>
          <th scope="col">{HEADINGS[by]}, and its mean wait</th>
          <th scope="col">Jobs</th>
          <VariantHeadings names={names} />
        </tr>
      </thead>
      <tbody>
        {rows.map(({ name, jobs, waits }) => (
          <tr key={name}>
            <th scope="row" title={name}>
              {name}
            </th>
            <td className="muted">{grouped(jobs)}</td>
            {waits.map((own, column) => {
              const look = own ? lookOf(own.mean, waits[0]?.mean) : 'same';
              return (
                <td key={column} className={look} title={own ? `Longest: ${formatSpan(own.longest)}` : 'None starts'}>
                  {look !== 'same' && <small aria-hidden>{look === 'worse' ? '▲' : '▼'} </small>}
                  {own ? formatSpan(own.mean) : '–'}
                </td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function WaitTables({ comparison: { waits, variants } }: { comparison: Comparison }): ReactElement {
  return (
    <div className="stack compare-metrics compare-waits" tabIndex={0}>
      {waits.map((table) => (
        <Waits key={table.by} table={table} names={variants.map(({ name }) => name)} />
      ))}
    </div>
  );
}
