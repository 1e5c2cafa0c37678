import type { Finding } from '../model/diagnostic';
import type { Files } from '../plan/plan';
import { clusterDiff } from '../site/config-diff';
import { totalsOf } from '../site/describe';
import { kindOf } from '../site/import/file-kind';
import { DATABASE_FILE } from '../site/load/database/read-database';
import { startOf } from '../site/load/findings';
import type { NodeGresFile } from '../site/load/gres-files';
import { loadCluster } from '../site/load/load-cluster';
import { moderniseWithReport } from '../site/modernise';
import type { Totals } from '../site/totals';
import { PART_START } from '../syntax/accounting/sections';
import { namesIn } from '../syntax/config/name-lists';
import { withoutSurroundings } from '../syntax/saved-text';

export interface CheckedFile {
  /** One of Slurm's names, such as gres.conf, or else its path from the site's folder. */
  readonly name: string;
  /** Its path from the site's folder, where that is not its name. */
  readonly path?: string;
  readonly text: string;
  readonly isUtf16?: boolean;
  /** The nodes that read it as their gres.conf, as a host list. */
  readonly gresFor?: string;
}

export interface CheckRequest {
  readonly files: readonly CheckedFile[];
  /** The names of all the files beside slurm.conf. */
  readonly folder: readonly string[];
  /** Report on the files as Modernise leaves them. */
  readonly modernise?: boolean;
  /** The release that is to run with them, such as `24.11`; by default the current one. */
  readonly slurm?: string;
}

export interface CheckReport {
  /** Whether Slurm would run with the files; null where Stepscope could not tell. */
  readonly accepted: boolean | null;
  readonly totals: Totals;
  readonly findings: readonly Finding[];
  /** The files with `gresFor` that name no node of slurm.conf, and so were not read. */
  readonly withoutNodes: readonly string[];
  /** What Modernise changes, for `patch -p1`, and the findings that this settles. */
  readonly diff: string;
  readonly settled: readonly Finding[];
}

export interface CheckService {
  /** Checks a site's files under their own names, with the line numbers that they have on disk. */
  checkFiles(request: CheckRequest): CheckReport;
}

/** What is wrong with the way a file was saved. It is read as it was meant all the same. */
function savingFaults({ name, text, isUtf16 }: CheckedFile, read: string): Finding[] {
  if (isUtf16 || text.includes('\0')) {
    const fault = isUtf16 ? 'is in UTF-16' : 'holds NUL bytes, as UTF-16 does';
    const message = `The file ${fault}, which Slurm cannot read. Save it as plain UTF-8.`;
    return [{ ...startOf(name), severity: 'error', code: 'wrong-encoding', message }];
  }
  if (text === read) return [];
  const kept = read.split('\n');
  const line = text.split('\n').findIndex((own, place) => own !== kept[place]) + 1;
  const message = 'A prompt, a code fence or a colour code is passed over here. Remove it before Slurm gets the file.';
  return [{ ...startOf(name), line, severity: 'warning', code: 'pasted-text', message }];
}

function gresFilesOf(given: readonly CheckedFile[], files: Files): NodeGresFile[] {
  if (given.every(({ gresFor }) => gresFor === undefined)) return [];
  const { nodesByName } = loadCluster({ files, hardware: [] }).cluster;
  return given.flatMap(({ name, gresFor }) =>
    gresFor === undefined ? [] : { file: name, nodes: namesIn(gresFor).filter((node) => nodesByName.has(node)) },
  );
}

function verdictOf(findings: readonly Finding[]): boolean | null {
  const errors = findings.filter(({ severity }) => severity === 'error');
  return errors.length > 0 && errors.every(({ ownLimit }) => ownLimit) ? null : errors.length === 0;
}

const partOf = ({ name, text }: CheckedFile): string => `${PART_START}${name.replace(/\s/g, ' ')}\n${text}\n`;

/** Listings of sacctmgr are read as one text. This takes a finding in that text back to its own file. */
function inOwnFile(finding: Finding, listings: readonly CheckedFile[]): Finding {
  let [lines, characters] = [0, 0];
  for (const listing of finding.file === DATABASE_FILE ? listings : []) {
    const part = partOf(listing);
    if (finding.span.start < characters + part.length) {
      const own = (offset: number): number => Math.max(0, offset - characters - part.indexOf('\n') - 1);
      const span = { start: own(finding.span.start), end: own(finding.span.end) };
      return { ...finding, file: listing.name, line: Math.max(1, finding.line - lines - 1), span };
    }
    lines += part.match(/\r\n?|\n/g)?.length ?? 0;
    characters += part.length;
  }
  return finding;
}

function checkFiles({ files: every, folder, modernise, slurm }: CheckRequest): CheckReport {
  const listings = every.filter(({ name, text }) => name === DATABASE_FILE || kindOf(name, text) === 'sacctmgr');
  const given = every.filter((file) => !listings.includes(file));
  const byName = (value: (file: CheckedFile) => string, some = given): Files =>
    Object.fromEntries(some.map((file) => [file.name, value(file)]));
  const files = byName(({ text, isUtf16 }) =>
    withoutSurroundings(isUtf16 ? text.replace(/^\uFEFF/, '') : text, 'keep-lines'),
  );
  const gresFiles = gresFilesOf(given, files);
  const options = { folder, gresFiles };
  const original = {
    files: { ...files, [DATABASE_FILE]: listings.map(partOf).join('') },
    hardware: [],
    release: slurm,
  };
  const { source, settled, loaded } = modernise
    ? moderniseWithReport(original, options)
    : { source: original, settled: [], loaded: loadCluster(original, options) };
  const { cluster, findings } = loaded;
  const faults = given.flatMap((file) => savingFaults(file, files[file.name] ?? ''));
  const isSettled = ({ code }: Finding): boolean => modernise === true && code === 'pasted-text';
  const all = [
    ...faults.filter((fault) => !isSettled(fault)),
    ...findings.map((finding) => inOwnFile(finding, listings)),
  ];
  // patch compares bytes, so it could not change a file in UTF-16.
  const asSaved = byName(({ text }) => text);
  const unpatchable = byName(
    ({ text }) => text,
    given.filter(({ isUtf16 }) => isUtf16),
  );
  const paths = byName(({ name, path }) => path ?? name);
  return {
    accepted: verdictOf(all),
    totals: totalsOf(cluster),
    findings: all,
    withoutNodes: gresFiles.flatMap(({ file, nodes }) => (nodes.length === 0 ? file : [])),
    diff: modernise
      ? clusterDiff({ files: asSaved, hardware: [], paths }, { ...source, files: { ...source.files, ...unpatchable } })
      : '',
    settled: [...faults.filter(isSettled), ...settled.filter(({ file }) => !Object.hasOwn(unpatchable, file))],
  };
}

export const createCheckService = (): CheckService => ({ checkFiles });
