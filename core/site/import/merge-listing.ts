import * as Bits from '../../base/bitmap';
import { coreIndex } from '../../base/indexes';
import { counted, formatMemory } from '../../base/units';
import type { Listing } from '../../syntax/hardware/listing';
import { seatOf, type NodeDraft } from '../edit/draft';
import { regularNumbering } from '../load/hardware';

/** The kernel's id of each thread. */
function numberingOf({ sockets, coresPerSocket, threadsPerCore, cpuNumbering, osCpus }: NodeDraft): readonly number[] {
  return osCpus ?? regularNumbering(sockets * coresPerSocket, threadsPerCore, cpuNumbering);
}

function withCpus(draft: NodeDraft, listing: Listing): NodeDraft {
  if (listing.coresPerSocket === undefined) return draft;
  const {
    sockets = 1,
    coresPerSocket,
    threadsPerCore = 1,
    numaPerSocket = 1,
    l3PerSocket = numaPerSocket,
    memory = draft.memory,
    osCpus,
  } = listing;
  const shaped = {
    ...draft,
    sockets,
    coresPerSocket,
    threadsPerCore,
    numaPerSocket,
    l3PerSocket,
    memory,
    osCpus: null,
  };
  const regular = (['threads-last', 'threads-adjacent'] as const).find(
    (cpuNumbering) => numberingOf({ ...shaped, cpuNumbering }).join() === osCpus?.join(),
  );
  return regular ? { ...shaped, cpuNumbering: regular } : { ...shaped, osCpus: osCpus ?? null };
}

/** Takes over what a listing says. The kernel's CPU ids beside each GPU become Slurm's core indexes. */
export function mergeListing(given: NodeDraft, listing: Listing): { draft: NodeDraft; notes: string[] } {
  const draft = withCpus(given, listing);
  const notes = [...listing.notes];
  if (!listing.gpus) return { draft, notes };
  const threadOf = new Map(numberingOf(draft).map((cpu, thread) => [cpu, thread]));
  const old = draft.devices.filter(({ name }) => name === 'gpu');
  const typed = listing.gpus.every(({ type }) => type !== null);
  const gpus = listing.gpus.map(({ cpus, type, links }, place) => {
    const threads = cpus?.map((cpu) => threadOf.get(cpu) ?? -1) ?? [-1];
    const seat = threads.includes(-1)
      ? null
      : seatOf(draft, Bits.of(threads.map((thread) => coreIndex(Math.floor(thread / draft.threadsPerCore)))));
    return {
      name: 'gpu',
      type: (old[place] ?? old[0])?.type ?? (typed ? type : null),
      files: old.length === listing.gpus?.length ? (old[place]?.files ?? []) : [],
      seat,
      tied: seat !== null,
      links,
    };
  });
  const unseated = gpus.filter(({ seat }) => seat === null).length;
  if (unseated > 0)
    notes.push(
      `The CPUs beside ${counted(unseated, 'GPU')} are not those of one socket of this node, so ${unseated === 1 ? 'its socket is' : 'their sockets are'} unknown. Import lscpu -p first, or set the sockets and cores.`,
    );
  const devices = [...gpus, ...draft.devices.filter(({ name }) => name !== 'gpu')];
  const sharing = draft.sharing.map(({ name, shares }) => ({ name, shares: gpus.map(() => shares[0] ?? 1) }));
  return { draft: { ...draft, devices, sharing }, notes };
}

export function describeListing({
  sockets,
  coresPerSocket,
  threadsPerCore,
  numaPerSocket,
  memory,
  gpus,
}: Listing): string {
  const parts = [
    coresPerSocket &&
      `${counted(sockets ?? 1, 'socket')} of ${counted(coresPerSocket, 'core')}, ${counted(threadsPerCore ?? 1, 'thread')} a core`,
    (numaPerSocket ?? 1) > 1 && `${numaPerSocket} NUMA domains a socket`,
    memory && formatMemory(memory),
    gpus && counted(gpus.length, 'GPU'),
  ];
  return parts.filter(Boolean).join(', ');
}
