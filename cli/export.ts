import { lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { createService, decodeText, pageWithPlan, safeRelativePath, type ExportedCluster } from '../core';
import { failure, readText, writeText } from './files';
import { parsePlan } from './load-plan';
import { EXIT, InputError, print, printable, printDiff, warn } from './output';

interface ExportOptions {
  readonly config?: string;
  readonly diff?: string;
  readonly page?: string;
  readonly force?: boolean;
}

/** A link inside the folder could lead out of it. */
function refuseLinks(folder: string, name: string): void {
  for (let part = name; part !== '.'; part = dirname(part)) {
    if (lstatSync(join(folder, part), { throwIfNoEntry: false })?.isSymbolicLink())
      throw new InputError(
        `${join(folder, part)}: this is a symbolic link, so nothing was exported. Use --diff, or another folder`,
      );
  }
}

/** The files to write, by path. Everything that can be refused is, before the first is written. */
function planWrites(folder: string, files: ExportedCluster['files'], force: boolean): Map<string, string> {
  const names = files.map(({ name }) => safeRelativePath(name));
  const writes = new Map<string, string>();
  for (const [place, { name: wanted, text, original }] of files.entries()) {
    const name = safeRelativePath(wanted);
    if (names.some((other, at) => at !== place && `${other}/`.startsWith(`${name}/`)))
      throw new InputError(`two of the plan’s files need the name ${name}, so nothing was exported`);
    if (name !== wanted) warn(`${wanted}: warning: this name is not safe in a folder, so the file is called ${name}`);
    refuseLinks(folder, name);
    const path = join(folder, name);
    const there = lstatSync(path, { throwIfNoEntry: false }) && decodeText(readFileSync(path));
    if (there === text) continue;
    if (there !== undefined && there !== original && !force)
      throw new InputError(
        `${path}: this is not the file that was imported, so nothing was exported. --force replaces it`,
      );
    if (text.includes('\uFFFD'))
      warn(`${path}: warning: bytes that were not UTF-8 are replaced; --diff leaves them alone`);
    writes.set(path, text);
  }
  return writes;
}

function exportConfig(folder: string, files: ExportedCluster['files'], force: boolean): void {
  try {
    for (const [path, text] of planWrites(folder, files, force)) {
      mkdirSync(dirname(path), { recursive: true });
      writeText(path, text);
      print(printable(`Wrote ${path}`));
    }
  } catch (error) {
    throw failure(folder, error);
  }
}

function exportPlan(path: string, { config, diff, page, force = false }: ExportOptions, command: Command): void {
  if ((config ?? diff ?? page) === undefined)
    command.error('error: say what to export with --config, --diff or --page', { exitCode: EXIT.badUsage });
  const service = createService();
  const plan = parsePlan(service, path, readText(path));
  const exported = service.exportCluster(plan);
  if (config !== undefined) exportConfig(config, exported.files, force);
  if (diff !== undefined && !plan.siteFiles)
    warn(`${path}: warning: its cluster was not imported from a site’s files, so the diff is empty. Use --config.`);
  if (diff === '-') printDiff(exported.diff);
  else if (diff !== undefined) writeText(diff, exported.diff);
  if (page === undefined) return;
  const blankPage = readText(join(import.meta.dirname, 'stepscope.html'));
  writeText(page, pageWithPlan(blankPage, service.writePlan({ plan })));
}

export function addExportCommand(program: Command): void {
  program
    .command('export')
    .description('write a plan’s configuration, its diff from the site’s files, or a web page of it')
    .argument('<plan>', 'a plan file')
    .option('--config <folder>', 'write slurm.conf and the other files into this folder')
    .option('--diff <file>', 'write the changes since the import, for patch -p1 (- for stdout)')
    .option('--page <file>', 'write a self-contained web page that opens on the plan')
    .option('--force', 'with --config, also replace files that are not the ones that were imported')
    .action(exportPlan);
}
