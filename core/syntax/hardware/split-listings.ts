import { readTableHead, summaryField } from './lscpu';
import { isJsonReport } from './node-report';
import { isGpuListLine, isGpuQueryLine, startsGpuList, startsGpuQuery } from './nvidia-gpus';
import { isTopoHeader, isTopoRow } from './nvidia-topo';
import { isSlurmdLine } from './slurmd';

export type ListingFormat =
  'node report' | 'slurmd -C' | 'lscpu' | 'lscpu -p' | 'hwloc' | 'nvidia-smi topo' | 'nvidia-smi -L' | 'nvidia-smi -q';

/** What one command printed, from its first line that shows the format up to the next listing. */
export interface ListingText {
  readonly format: ListingFormat;
  readonly text: string;
  /** From 1. */
  readonly firstLine: number;
  /** The host in the last shell prompt above it. */
  readonly host: string | null;
}

interface Open {
  readonly format: ListingFormat;
  readonly start: number;
  readonly host: string | null;
}

const PROMPT_HOST = /^(?:\([\w-]+\) *)?\[?[\w.-]+@([\w-]+)[^=]*?[$#%>](?:\s|$)/;

export const promptHost = (line: string): string | null =>
  line.length < 300 ? (PROMPT_HOST.exec(line.trim())?.[1] ?? null) : null;

/** The format that starts on this line, if it does not go on from the one that is open. */
function formatAt(lines: readonly string[], place: number, open: Open | undefined): ListingFormat | null {
  const line = (lines[place] ?? '').slice(0, 20_000);
  const unlessOpen = (format: ListingFormat): ListingFormat | null => (open?.format === format ? null : format);
  const near = (): string => lines.slice(place, place + 3).join('\n');
  if (/^\s*<\?xml/.test(line)) return /<(!DOCTYPE )?topology/.test(near()) ? 'hwloc' : null;
  if (/^\s*<(!DOCTYPE )?topology[\s>]/.test(line))
    return open?.format === 'hwloc' && place < open.start + 3 ? null : 'hwloc';
  if (isSlurmdLine(line)) return unlessOpen('slurmd -C');
  if (/^\s*NodeName=/i.test(line)) return /^[^#\n]*\bCPUTot=/im.test(near()) ? unlessOpen('node report') : null;
  if (isTopoHeader(line)) return 'nvidia-smi topo';
  if (isTopoRow(line)) return unlessOpen('nvidia-smi topo');
  if (isGpuListLine(line)) return startsGpuList(line) ? 'nvidia-smi -L' : unlessOpen('nvidia-smi -L');
  if (startsGpuQuery(line)) return 'nvidia-smi -q';
  if (isGpuQueryLine(line)) return unlessOpen('nvidia-smi -q');
  const field = summaryField(line);
  if (field) return open?.format === 'lscpu' && field !== summaryField(lines[open.start] ?? '') ? null : 'lscpu';
  return readTableHead(line) ? 'lscpu -p' : null;
}

/** The hardware listings in a text, which may be a whole session at a terminal. It stops after `most` of them. */
export function splitListings(text: string, most: number): ListingText[] {
  if (isJsonReport(text)) return [{ format: 'node report', text, firstLine: 1, host: null }];
  const lines = text.split('\n');
  const found: Open[] = [];
  let host: string | null = null;
  for (const [place, line] of lines.entries()) {
    if (found.length >= most) break;
    host = promptHost(line) ?? host;
    const format = line.length < 5 ? null : formatAt(lines, place, found.at(-1));
    if (format) found.push({ format, start: place, host });
  }
  return found
    .map(({ start, ...rest }, place) => ({
      ...rest,
      firstLine: start + 1,
      text: lines.slice(start, found[place + 1]?.start).join('\n'),
    }))
    .filter(({ format, text: own }) => format !== 'lscpu' || /(Thread|Core)\(s\)\sper|CPU\sop-mode/i.test(own));
}
