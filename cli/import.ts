import { basename, parse } from 'node:path';
import type { Command } from 'commander';
import {
  counted,
  createService,
  CURRENT_RELEASE,
  describeTotals,
  type GivenFile,
  type Imported,
  type Plan,
  type Service,
} from '../core/app';
import { checkOutputs, writeText } from './files';
import { sbatchLine } from './load-plan';
import { InputError, print, warn } from './output';
import { readGiven } from './read-given';
import { releaseOption, type ReleaseOption } from './release-option';

interface ImportOptions extends ReleaseOption {
  readonly output: string;
  readonly node?: string;
}

function importInto(
  service: Service,
  plan: Plan,
  files: readonly GivenFile[],
  { node, slurm }: ImportOptions,
): Imported {
  const request = { cluster: plan.cluster, siteFiles: plan.siteFiles, files, slurm };
  const imported = service.importFiles(request);
  const listings = imported.files.filter(({ choices }) => choices);
  if (node === undefined || listings.length === 0) return imported;
  return service.importFiles({ ...request, targets: Object.fromEntries(listings.map(({ key }) => [key, node])) });
}

function withImport(service: Service, plan: Plan, { cluster, siteFiles, slurm, scripts }: Imported): Plan {
  let result: Plan = { ...plan, slurm, cluster, siteFiles: siteFiles ?? undefined };
  for (const { name, text } of scripts) {
    const edit = { kind: 'add', text: sbatchLine(basename(name)), script: text } as const;
    const edited = service.editCommands({ plan: result, edit });
    if (!edited.ok) throw new InputError(`${name}: ${edited.problem}`);
    result = edited.value.plan;
  }
  return result;
}

function report({ files, replaced, passwords }: Imported, hadCluster: boolean): void {
  if (replaced && hadCluster) warn('warning: what follows replaces the cluster that was imported before it.');
  for (const { name, kind, used, notes, target } of files) {
    if (used) print(`${name}: ${kind}. ${notes.join(' ')}`.trimEnd());
    else warn(`${name}: warning: ${notes.join(' ')}${target === null ? ' (--node)' : ''}`);
  }
  if (passwords !== null) warn(`warning: ${passwords}`);
}

function summarise(service: Service, { slurm, cluster, commands }: Plan, output: string): void {
  const { totals, findings } = service.describeCluster({ cluster });
  const problems = findings.filter(({ severity }) => severity === 'error' || severity === 'warning');
  for (const { file, line, severity, message } of problems.toSorted((a, b) => a.severity.localeCompare(b.severity)))
    warn(`${cluster.paths?.[file] ?? file}:${line}: ${severity}: ${message}`);
  print(`Wrote ${output}: ${describeTotals(totals)}, ${counted(commands.length, 'job')}, for Slurm ${slurm}.`);
}

function importAll(paths: readonly string[], options: ImportOptions): void {
  const { output } = options;
  const service = createService();
  const blank = { ...service.newPlan({ from: 'blank' }), title: parse(output).name };
  let plan: Plan = blank;
  let anyUsed = false;
  const given = readGiven(paths);
  checkOutputs([output]);
  for (const files of given) {
    const imported = importInto(service, plan, files, options);
    report(imported, plan.cluster.files !== blank.cluster.files);
    anyUsed ||= imported.files.some(({ used, kind }) => used && kind !== 'version');
    plan = withImport(service, plan, imported);
  }
  if (!anyUsed) throw new InputError(`nothing was read, so ${output} was not written`);
  writeText(output, service.writePlan({ plan }));
  summarise(service, plan, output);
}

export function addImportCommand(program: Command): void {
  program
    .command('import')
    .description('make a plan from a site’s configuration, hardware listings and batch scripts')
    .argument('<file-or-folder...>', 'what to import, in order')
    .requiredOption('-o, --output <plan>', 'the plan file to write')
    .option(
      '--node <name>',
      'a node of the type that the hardware listings describe (default: the type that each suits)',
    )
    .addOption(releaseOption(`the one that the files show, or else ${CURRENT_RELEASE}`))
    .action(importAll);
}
