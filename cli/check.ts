import { join } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import {
  counted,
  createService,
  CURRENT_RELEASE,
  describeTotals,
  unique,
  type CheckReport,
  type Finding,
  type Severity,
} from '../core/app';
import { filesNotRead, readSiteToCheck, type SiteToCheck } from './check-files';
import { sarifLog, type ShownFinding } from './check-sarif';
import { EXIT, InputError, oneLine, print, printDiff, printJson, warn } from './output';
import { releaseOption, type ReleaseOption } from './release-option';

interface CheckOptions extends ReleaseOption {
  readonly json?: boolean;
  readonly sarif?: boolean;
  readonly fix?: boolean;
  readonly failOn: 'error' | 'warning';
  readonly waive?: readonly string[];
  readonly gresConf?: readonly string[];
}

const NAMES_SHOWN = 12;

const findingLine = ({ file, line, severity, code, message, fix }: ShownFinding): string =>
  oneLine(`${file}:${line}: ${severity}: ${message} [${code}]${fix === null ? '' : ` Fix: ${fix}.`}`);

function summaryLines(
  { totals, accepted }: CheckReport,
  findings: readonly ShownFinding[],
  notRead: readonly string[],
  slurm: string,
): string[] {
  const open = findings.filter(({ waived }) => !waived);
  const count = (severity: Severity): number => open.filter((finding) => finding.severity === severity).length;
  const found = [
    counted(count('error'), 'error'),
    counted(count('warning'), 'warning'),
    `${count('not-modelled')} not modelled`,
    ...(open.length < findings.length ? [`${findings.length - open.length} waived`] : []),
  ];
  let verdict = `Slurm ${slurm} would refuse this configuration.`;
  if (accepted === null) verdict = 'Stepscope could not check this configuration; Slurm may accept it.';
  else if (count('error') === 0) verdict = `Nothing${accepted ? '' : ' else'} found that Slurm ${slurm} refuses.`;
  const more = notRead.length > NAMES_SHOWN ? ` and ${notRead.length - NAMES_SHOWN} more` : '';
  return [
    ...(notRead.length > 0 ? [oneLine(`Not read: ${notRead.slice(0, NAMES_SHOWN).join(', ')}${more}.`)] : []),
    `${describeTotals(totals)}. ${found.join(', ')}. ${verdict}`,
  ];
}

function show({ folder, files }: SiteToCheck, finding: Finding, waivers: readonly string[]): ShownFinding {
  const { file, line, severity, code, message, fix, ownLimit } = finding;
  return {
    file: join(folder, files.find(({ name }) => name === file)?.path ?? file),
    line,
    severity,
    code,
    message,
    fix: fix?.label ?? null,
    // Past one of our limits the rest is unchecked, which must not count as a pass.
    ...(waivers.includes(code) && !ownLimit && { waived: true }),
  };
}

/** The diff goes to stdout, and what it does and leaves to stderr. */
function printFix(site: SiteToCheck, { diff, settled }: CheckReport, remaining: readonly string[]): void {
  printDiff(diff);
  const changes = settled.map((finding) => {
    const { file, message, fix } = show(site, finding, []);
    return oneLine(`${file}: ${message}${fix === null ? '' : ` Fixed: ${fix}.`}`);
  });
  for (const line of unique(changes)) warn(line);
  warn(diff === '' ? 'Nothing to modernise.' : 'With the diff applied:');
  for (const line of remaining) warn(line);
}

function check(path: string, options: CheckOptions): void {
  const { json, sarif, fix, failOn, waive = [], gresConf = [], slurm = CURRENT_RELEASE } = options;
  const site = readSiteToCheck(path, gresConf);
  const report = createService().checkFiles({
    files: site.files,
    folder: site.present,
    modernise: fix ?? false,
    slurm,
  });
  const { accepted, totals, withoutNodes } = report;
  if (
    gresConf.length > 0 &&
    site.files.every(({ name, gresFor }) => gresFor === undefined || withoutNodes.includes(name))
  )
    throw new InputError('--gres-conf names no node that slurm.conf defines.');
  const read = site.files.flatMap(({ name, path: own }) => (withoutNodes.includes(name) ? [] : own));
  const notRead = filesNotRead(site.folder, read);
  const findings = report.findings.map((finding) => show(site, finding, waive));
  const open = findings.filter(({ waived }) => !waived);
  for (const code of waive.filter((own) => !findings.some((finding) => finding.waived && finding.code === own)))
    warn(`stepscope: --waive ${code} waives nothing here.`);

  const lines = [...open.map(findingLine), ...summaryLines(report, findings, notRead, slurm)];
  if (fix) printFix(site, report, lines);
  else if (sarif) printJson(sarifLog(findings, notRead));
  else if (json) printJson({ slurm, accepted, totals, findings, ...(notRead.length > 0 && { notRead }) });
  else print(lines.join('\n'));
  if (open.some(({ severity }) => severity === 'error' || severity === failOn)) process.exitCode = EXIT.badInput;
}

const addCodes = (codes: string, earlier: readonly string[] = []): string[] => [...earlier, ...codes.split(',')];

function addGresConf(option: string, earlier: readonly string[] = []): string[] {
  if (!/%n|.=./.test(option))
    throw new InvalidArgumentError("Write it as NODES=FILE, or as a path such as 'gres/%n.conf'.");
  return [...earlier, option];
}

export function addCheckCommand(program: Command): void {
  program
    .command('check')
    .description('check slurm.conf and the files beside it for what Slurm refuses or an admin will regret')
    .argument('<folder>', 'the folder that holds them, such as /etc/slurm, or a slurm.conf of any name')
    .addOption(
      new Option('--fail-on <severity>', 'the least that makes the exit status 1')
        .choices(['error', 'warning'])
        .default('error'),
    )
    .addOption(releaseOption(CURRENT_RELEASE))
    .option('--waive <codes>', 'let findings with these codes pass (repeatable)', addCodes)
    .option(
      '--gres-conf <nodes=file>',
      "some nodes' own gres.conf, or every node's as in 'gres/%n.conf' (repeatable)",
      addGresConf,
    )
    .addOption(
      new Option('--fix', 'print what Modernise changes as a diff; no file is written').conflicts(['json', 'sarif']),
    )
    .option('--json', 'print the findings as JSON')
    .addOption(new Option('--sarif', 'print the findings as SARIF 2.1.0').conflicts('json'))
    .action(check);
}
