import { commaList } from '../../base/spelling';
import type { Tres } from '../../model/tres';

/** `CPU=1.0,Mem=0.25G`. A unit spreads the weight over that much, and memory is counted in MiB. */
export function readTresWeights(text: string | undefined): Tres {
  return new Map(
    commaList(text?.toLowerCase()).map((item) => {
      const [name = '', value = ''] = item.split('=');
      const unit = ' kmgtp'.indexOf(/[kmgtp]/.exec(value)?.[0] ?? ' ');
      const ownUnit = name === 'mem' || name.startsWith('bb/') ? 2 : 0;
      return [name, (parseFloat(value) || 0) / 1024 ** Math.max(0, unit - ownUnit)];
    }),
  );
}
