import { counted } from '../base/units';
import { fail, succeed, type Result } from '../base/result';
import type { CommandId, Files } from '../plan/plan';
import type { Playback } from '../simulate/playback';
import { isShellScript } from '../syntax/shell/script-file';

/** How much can come with one script. */
export const SCRIPT_FILE_LIMITS = { files: 100, bytes: 1_000_000, bytesInAll: 5_000_000 } as const;

/** A file that a script would read if it had it. */
export interface WantedFile {
  readonly path: string;
  /** The answer is known to rest on it. Any other is only worth a look, and may well be a compiled program. */
  readonly isNeeded: boolean;
}

export function wantedFiles({ world }: Playback, id: CommandId): WantedFile[] {
  const { gaps = [], soughtFiles = [] } = world.reports.get(id) ?? {};
  const asked = new Set(gaps.flatMap(({ file }) => file ?? []));
  return [...new Set([...asked, ...soughtFiles])].map((path) => ({ path, isNeeded: asked.has(path) }));
}

/** A script may name a file by its whole path on the cluster, so each ending of the path is tried, the longest first. */
export function endingsOf(path: string): string[] {
  const parts = path.split('/').filter((part) => part !== '' && part !== '.');
  return parts.map((_, skipped) => parts.slice(skipped).join('/'));
}

/** `files` with one more, or with another text for one of them. */
export function withFile(files: Files, path: string, text: string): Result<Files, string> {
  const { files: most, bytes, bytesInAll } = SCRIPT_FILE_LIMITS;
  const all = { ...files, [path]: text };
  const texts = Object.values(all);
  if (text.includes('\0')) return fail('it is not text');
  if (text.length > bytes) return fail(`a script’s file can be at most ${bytes / 1e6} MB`);
  if (texts.length > most || texts.join('').length > bytesInAll)
    return fail(`a script can have at most ${counted(most, 'file')} of ${bytesInAll / 1e6} MB in all`);
  return succeed(all);
}

const isOtherProgram = (text: string): boolean => text.startsWith('#!') && !isShellScript(text);

/** Gathers a script's files. One that it reads can name others, so the script is played again while `take` finds more. */
export class FileGatherer {
  /** Why each file that is there was not taken, by its path. */
  readonly refused = new Map<string, string>();

  /** `read` gives null where there is no such file. */
  constructor(
    public files: Files,
    private readonly read: (path: string) => Result<string, string> | null,
  ) {}

  /** Whether it took any. */
  take(wanted: readonly WantedFile[]): boolean {
    const before = this.files;
    for (const { path, isNeeded } of wanted) {
      const found = Object.hasOwn(this.files, path) || this.refused.has(path) ? null : this.read(path);
      if (!found || (!isNeeded && found.ok && isOtherProgram(found.value))) continue;
      const added = found.ok ? withFile(this.files, path, found.value) : found;
      if (added.ok) this.files = added.value;
      else if (isNeeded) this.refused.set(path, added.problem);
    }
    return this.files !== before;
  }
}
