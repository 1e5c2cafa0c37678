import type { ReactElement } from 'react';
import type { Cause, Upgrade } from '../../../../core/app';
import { Backticks } from '../../../ui/backticks';

/** What each release does about a cause. */
export function Sides({ cause, from, to }: Upgrade & { cause: Cause }): ReactElement {
  return (
    <div className="upgrade-sides">
      {[cause.before, cause.after].map((text, place) => (
        <p key={place}>
          <strong>{place === 0 ? from : to}:</strong> <Backticks text={text} />
        </p>
      ))}
    </div>
  );
}
