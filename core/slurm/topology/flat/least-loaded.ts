import { at } from '../../../base/lists';
import { unfitted, type Fit } from '../../select/cons-tres/fit/fit-node';
import type { Offer } from '../../select/cons-tres/offer/offer';
import { alike, type Alike } from '../alike-nodes';
import type { Attempt } from '../attempt';
import type { OfferTable } from '../offer-table';

const freeShare = ({ freeCpus, load }: Offer): number => freeCpus / load.type.cpus;

/** The range whose first node is to be taken, what that node could give, and the CPUs that Slurm credits it with. */
interface Choice {
  readonly place: number;
  readonly fit: Fit;
  readonly cpus: number;
}

/**
 * The first node with the largest share of its CPUs free. The look ends early at a node that beats all before it and has
 * just as many free CPUs as the node taken last. Each look fits the nodes that it passes anew, starting from the last
 * look's result. Under `leastLoadedCutsEveryOffer` it also cuts them to the CPUs that are left to hand out. Otherwise
 * a look that does not end early credits its choice with the CPUs of the last node in the list, not with its own.
 * See node-choice/lln-credits-last-node.
 */
function leastLoaded(attempt: Attempt, table: OfferTable, ranges: Alike<Fit>[], lastFree: number): Choice | null {
  const cuts = attempt.shape.settings.rules.leastLoadedCutsEveryOffer;
  let leader = -1;
  let lead = -1;
  for (const [place, range] of ranges.entries()) {
    const { offer, leftover } = range.value;
    const fitted = attempt.fitter(offer, leftover);
    const fit = cuts ? attempt.cut(fitted) : fitted;
    if (fit.cpus > 0 && freeShare(offer) > lead) {
      if (offer.freeCpus === lastFree)
        return { place, fit: table.marked(alike(range.first, 1, fit), leftover, fit), cpus: fit.cpus };
      leader = place;
      lead = freeShare(offer);
    }
    if (fit !== range.value) ranges[place] = alike(range.first, range.count, table.marked(range, leftover, fit));
  }
  return leader < 0
    ? null
    : { place: leader, fit: at(ranges, leader).value, cpus: at(ranges, ranges.length - 1).value.cpus };
}

/** `LLN`: the least loaded node of the lightest weight, again and again. */
export function takeLeastLoaded(attempt: Attempt, table: OfferTable, isOver: () => boolean): void {
  for (const group of table.byWeight()) {
    const ranges = group.map(({ first, count, value }) => alike(first, count, unfitted(value, value.cpus)));
    let lastFree = -1;
    while (!isOver()) {
      const choice = leastLoaded(attempt, table, ranges, lastFree);
      if (!choice) break;
      const { first, count, value } = at(ranges, choice.place);
      ranges.splice(choice.place, 1, ...(count > 1 ? [alike(first + 1, count - 1, value)] : []));
      const isTaken = attempt.shape.settings.rules.leastLoadedCutsEveryOffer
        ? attempt.takeCut(first, choice.fit)
        : attempt.take(first, choice.fit, choice.cpus);
      if (isTaken) lastFree = choice.fit.offer.freeCpus;
    }
  }
}
