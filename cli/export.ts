import { lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import {
  createService,
  decodeText,
  pageWithPlan,
  safeRelativePath,
  type ExportedCluster,
  type Plan,
  type Service,
} from '../core/app';
import { checkOutputs, failure, readText, writeText } from './files';
import { parsePlan } from './load-plan';
import { EXIT, InputError, print, printDiff, warn } from './output';
import { releaseOption, type ReleaseOption } from './release-option';

interface ExportOptions extends ReleaseOption {
  readonly config?: string;
  readonly diff?: string;
  readonly page?: string;
  readonly force?: boolean;
  readonly withVariants?: boolean;
  readonly withWorkload?: boolean;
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

/** Not one of the command's inputs: it is only looked at before it is replaced. */
function readThere(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw failure(path, error);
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
    const there = lstatSync(path, { throwIfNoEntry: false }) && decodeText(readThere(path));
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

function pageOf(service: Service, plan: Plan, { withVariants, withWorkload }: ExportOptions): string {
  const shared = service.sharePlan({ plan, variants: withVariants, workload: withWorkload });
  if (shared.warning !== undefined) warn(`warning: ${shared.warning}`);
  warn(
    `The page holds only what bears on placement, and your captions: ${shared.contents.map(({ name }) => name).join('; ')}.`,
  );
  return pageWithPlan(readText(join(import.meta.dirname, 'stepscope.html')), service.writePlan({ plan: shared.plan }));
}

function exportPlan(path: string, options: ExportOptions, command: Command): void {
  const { config, diff, page, force = false } = options;
  if ((config ?? diff ?? page) === undefined)
    command.error('error: say what to export with --config, --diff or --page', { exitCode: EXIT.badUsage });
  const service = createService();
  const plan = parsePlan(service, path, readText(path), options.slurm);
  const exported = service.exportCluster(plan);
  const configuration = config === undefined ? new Map<string, string>() : planWrites(config, exported.files, force);
  const outputs = [diff === '-' ? undefined : diff, page].filter((output) => output !== undefined);
  checkOutputs([...configuration.keys(), ...outputs]);
  const pageText = page === undefined ? '' : pageOf(service, plan, options);
  for (const [file, text] of configuration) {
    mkdirSync(dirname(file), { recursive: true });
    writeText(file, text);
    print(`Wrote ${file}`);
  }
  if (diff !== undefined && !plan.siteFiles)
    warn(`${path}: warning: its cluster was not imported from a site’s files, so the diff is empty. Use --config.`);
  if (diff === '-') printDiff(exported.diff);
  else if (diff !== undefined) writeText(diff, exported.diff);
  if (page !== undefined) writeText(page, pageText);
}

export function addExportCommand(program: Command): void {
  program
    .command('export')
    .description('write a plan’s configuration, its diff from the site’s files, or a web page of it')
    .argument('<plan>', 'a plan file')
    .option('--config <folder>', 'write slurm.conf and the other files into this folder')
    .option('--diff <file>', 'write the changes since the import, for patch -p1 (- for stdout)')
    .option('--page <file>', 'write a web page for other people, with only what bears on placement')
    .option('--with-variants', 'with --page, also the variants')
    .option('--with-workload', 'with --page, also the workload')
    .option('--force', 'with --config, also replace files that are not the ones that were imported')
    .addOption(releaseOption('the plan’s'))
    .action(exportPlan);
}
