import { unique } from '../../base/lists';
import { notModelledNote, releaseName, newestRelease } from '../../releases/release';
import type { SortedFile } from './sort-files';

const NUMBER = String.raw`(\d\d\.\d\d\.\d+)`;

/** Where Slurm prints its version. A comment is passed over, since it outlives upgrades. */
const SIGNS: readonly RegExp[] = [
  // scontrol show node, show slurmd and show config
  String.raw`(?:^|\s)(?:SLURM_)?Version[ \t]{0,40}=[ \t]{0,40}${NUMBER}`,
  // sinfo -V and its kin
  String.raw`^[ \t]{0,40}slurm(?:-wlm)? ${NUMBER}`,
  // The daemons' logs
  String.raw`\bslurm(?:ctl)?d version ${NUMBER}`,
  // --json
  String.raw`"(?:release|version)":[ \t]?"${NUMBER}`,
].map((source) => new RegExp(source, 'gim'));

export interface SeenRelease {
  /** Such as `24.11`. It need not be one that is modelled. */
  readonly name: string;
  /** What is to be said of the files together. */
  readonly note: string;
  /** The files that show a version, each with what is to be said of it. */
  readonly notes: ReadonlyMap<SortedFile, string>;
}

function releasesIn({ kind, text }: SortedFile): string[] {
  if (kind === 'script' || kind === 'plan' || !/slurm|NodeName=/i.test(text)) return [];
  const said = text.replace(/^[ \t]{0,40}#.*/gm, '');
  const versions = SIGNS.flatMap((sign) => Array.from(said.matchAll(sign), ([, version = '']) => version));
  return unique(unique(versions).flatMap((version) => releaseName(version) ?? []));
}

/** The release that the files show. Of several it is the newest, since no node may be ahead of the controller. */
export function seenRelease(files: readonly SortedFile[], chosen?: string): SeenRelease | null {
  const shown = files.map((file) => [file, releasesIn(file)] as const).filter(([, names]) => names.length > 0);
  const all = unique(shown.flatMap(([, names]) => names));
  const newest = newestRelease(all);
  if (newest === undefined) return null;
  const name = chosen ?? newest;
  function noteOn(names: readonly string[]): string {
    const shows = `It shows Slurm ${names.join(' and ')}`;
    if (chosen !== undefined && chosen !== newest) return `${shows}, but ${chosen} was asked for.`;
    const unknown = notModelledNote(name);
    if (unknown !== null) return `${shows}. ${unknown}`;
    const isOnly = names.length === 1 && names[0] === name;
    return isOnly ? `${shows}, so that release is predicted.` : `${shows}; the newest seen, ${name}, is predicted.`;
  }
  return { name, note: noteOn(all), notes: new Map(shown.map(([file, names]) => [file, noteOn(names)])) };
}
