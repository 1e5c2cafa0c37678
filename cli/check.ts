import type { Command } from 'commander';
import { counted, createService, type ClusterDescription, type Finding } from '../core';
import { readSiteFolder, type SiteFile } from './read-folder';

function summary({ totals, findings, refused }: ClusterDescription): string {
  const count = (severity: Finding['severity']): number =>
    findings.filter((finding) => finding.severity === severity).length;
  const size = [
    counted(totals.nodes, 'node'),
    counted(totals.cores, 'core'),
    counted(totals.gpus, 'GPU'),
    counted(totals.partitions, 'partition'),
  ];
  const found = [
    counted(count('error'), 'error'),
    counted(count('warning'), 'warning'),
    `${count('not-modelled')} not modelled`,
  ];
  return `${size.join(', ')}. ${found.join(', ')}. ${refused ? 'Slurm 26.05 would refuse this configuration.' : 'Nothing found that Slurm 26.05 refuses.'}`;
}

/** A file's own text must not steer the terminal. */
const printable = (line: string): string => line.replace(/\p{Cc}/gu, ' ');

function report(files: readonly SiteFile[], json: boolean): boolean {
  const description = createService().checkFiles({ files: files.map(({ name, text }) => ({ name, text })) });
  const { totals, refused } = description;
  const findings = description.findings.map(({ file, line, severity, code, message, fix }) => ({
    file: files.find(({ name }) => name === file)?.path ?? file,
    line,
    severity,
    code,
    message,
    fix: fix?.label ?? null,
  }));
  const lines = findings.map(({ file, line, severity, message, fix }) =>
    printable(`${file}:${line}: ${severity}: ${message}${fix === null ? '' : ` Fix: ${fix}.`}`),
  );
  process.stdout.write(
    `${json ? JSON.stringify({ accepted: !refused, totals, findings }, null, 2) : [...lines, summary(description)].join('\n')}\n`,
  );
  return !refused;
}

function check(folder: string, json: boolean): boolean {
  const files = readSiteFolder(folder);
  if (files.ok && files.value.some(({ name }) => name === 'slurm.conf')) return report(files.value, json);
  process.stderr.write(`stepscope: ${files.ok ? `There is no slurm.conf in ${folder}.` : files.problem}\n`);
  return false;
}

export function addCheckCommand(program: Command): void {
  program
    .command('check')
    .description('check slurm.conf, gres.conf and cgroup.conf for what Slurm refuses or an admin will regret')
    .argument('<folder>', 'the folder that holds them, such as /etc/slurm')
    .option('--json', 'print the findings as JSON')
    .action((folder: string, options: { json?: boolean }) => {
      if (!check(folder, options.json ?? false)) process.exitCode = 1;
    });
}
