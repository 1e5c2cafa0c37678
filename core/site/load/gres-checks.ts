import { counted } from '../../base/units';
import { isSharedGres } from '../../model/gres';
import { findPair } from '../../syntax/config/statements';
import { replaceText, replaceValue, setPairs } from '../../syntax/config/text-edits';
import { fixWith, type Findings } from './findings';
import type { GresLine } from './gres-lines';

const vendorFlags = (line: GresLine): string[] => (line.flags ?? []).filter((flag) => flag.endsWith('_env')).sort();

function checkUniform(name: string, lines: readonly GresLine[], findings: Findings): void {
  const [first, ...others] = lines;
  if (!first) return;
  for (const line of others) {
    const remove = fixWith('Remove the line', replaceText(line.statement, ''));
    if (line.devices.length > 0 !== first.devices.length > 0) {
      findings.error(
        'file-on-some-lines',
        line.statement,
        `Either every ${name} line of a node has File, or none has.`,
        remove,
      );
    } else if ((line.type === null) !== (first.type === null)) {
      const [typed, untyped] = line.type === null ? [first, line] : [line, first];
      const fix = fixWith(`Add Type=${typed.type}`, ...setPairs(untyped.statement, { Type: typed.type }));
      findings.error(
        'type-on-some-lines',
        untyped.statement,
        `Either every ${name} line of a node has Type, or none has.`,
        fix,
      );
    } else if (line.devices.length === 0 && (line.type === null || isSharedGres(name))) {
      findings.error('duplicate-line', line.statement, `A node can have only one ${name} line without File.`, remove);
    }
  }
}

function checkFilesOnce(lines: readonly GresLine[], findings: Findings): void {
  const seen = new Set<string>();
  for (const line of lines) {
    const files = line.devices.flatMap((device) => (device.length === 1 ? device : []));
    const lastPlace = new Map(files.map((file, place) => [file, place]));
    const repeated = files.find((file, place) => seen.has(file) || lastPlace.get(file) !== place);
    if (repeated !== undefined) {
      const rest = [...new Set(files)].filter((file) => !seen.has(file));
      const edits =
        rest.length > 0
          ? setPairs(line.statement, { File: rest.join(','), Count: null })
          : [replaceText(line.statement, '')];
      findings.error(
        'duplicate-file',
        line.statement,
        `${repeated} is listed twice for one node.`,
        fixWith('List it once', ...edits),
      );
    }
    for (const file of files) seen.add(file);
  }
}

function checkVendors(lines: readonly GresLine[], findings: Findings): void {
  let previous: string | null = null;
  for (const line of lines) {
    const flags = vendorFlags(line);
    if (flags.includes('no_gpu_env') && flags.length > 1)
      findings.error('env-flags', line.statement, 'no_gpu_env excludes the other _env flags.');
    if (flags.length > 0 && previous !== null && previous !== flags.join()) {
      findings.error(
        'env-flags',
        line.statement,
        'The GPUs of one node must all have the same _env flags, starting from the first line.',
      );
    }
    if (flags.length > 0 || previous === null) previous = flags.join();
  }
}

/** What slurmd holds against the lines of one GRES name that apply to one node. */
export function checkGresLines(name: string, lines: readonly GresLine[], findings: Findings): void {
  for (const line of lines) line.report(findings);
  checkUniform(name, lines, findings);
  if (!isSharedGres(name)) checkFilesOnce(lines, findings);
  if (name === 'gpu') checkVendors(lines, findings);
}

/** Slurm passes over such a line, and then misses the devices that slurm.conf declares. */
export function checkNameCase({ statement, name }: GresLine, findings: Findings): void {
  const pair = findPair(statement.pairs, 'name');
  if (!pair || name === null || pair.value === name) return;
  findings.error(
    'name-case',
    pair,
    `Slurm does not take ${pair.value} for ${name}: a GRES name must match in letter case.`,
    fixWith(`Change to ${name}`, replaceValue(pair, name)),
  );
}

export function checkLinks(line: GresLine, devices: number, findings: Findings): void {
  if (!line.links || line.links.length === devices) return;
  const message = `Links has ${counted(line.links.length, 'entry', 'entries')}, and the node has ${devices} of these devices.`;
  const fix = fixWith('Remove Links', ...setPairs(line.statement, { Links: null, Link: null }));
  findings.add(line.links.length > devices ? 'error' : 'warning', 'bad-links', line.statement, message, fix);
}
