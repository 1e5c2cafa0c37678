import { formatHostlist } from '../../base/hostlist';
import { counted } from '../../base/units';
import { isSharedGres } from '../../model/gres';
import { findPair } from '../../syntax/config/statements';
import { replaceValue } from '../../syntax/config/text-edits';
import { fixWith, modernising, type Findings, type NodeFix } from './findings';
import { checkGpuFlags, checkOtherFlags, checkUuidFlag } from './gres-flags';
import type { GresLine } from './gres-lines';
import { lineFix, namesNodes, report, type GresSite } from './gres-site';

/** Where some lines have a key and some lack it, those that lack it. */
const lacking = (lines: readonly GresLine[], has: (line: GresLine) => boolean): GresLine[] =>
  lines.some(has) ? lines.filter((line) => !has(line)) : [];

/** A node's lines of one name must agree on having File and on having Type, and those without File need types to tell them apart. */
function checkUniform(site: GresSite, name: string, lines: readonly GresLine[]): void {
  const removal = (line: GresLine): NodeFix => lineFix(site, 'Remove the line', line, null);
  const fileless = lacking(lines, ({ devices }) => devices.length > 0);
  const kept = lines.filter((line) => !fileless.includes(line));
  const type = kept.find((line) => line.type !== null)?.type;
  const untyped = lacking(kept, (line) => line.type !== null);
  const alike = kept.filter(
    (line) => line.devices.length === 0 && !untyped.includes(line) && (line.type === null || isSharedGres(name)),
  );
  for (const line of fileless) {
    const message = `Either every ${name} line of a node has File, or none has.`;
    report(site, 'error', 'file-on-some-lines', line.statement, message, removal(line));
  }
  for (const line of untyped) {
    const fix = {
      ...lineFix(site, `Add Type=${type}`, line, { Type: type ?? null }),
      assumes: `this is a ${type} too`,
    };
    report(
      site,
      'error',
      'type-on-some-lines',
      line.statement,
      `Either every ${name} line of a node has Type, or none has.`,
      fix,
    );
  }
  for (const line of alike.slice(1))
    report(
      site,
      'error',
      'duplicate-line',
      line.statement,
      `A node can have only one ${name} line without File.`,
      removal(line),
    );
}

function checkFilesOnce(site: GresSite, lines: readonly GresLine[]): void {
  const seen = new Set<string>();
  for (const line of lines) {
    const files = line.devices.flatMap((device) => (device.length === 1 ? device : []));
    const lastPlace = new Map(files.map((file, place) => [file, place]));
    const repeated = files.find((file, place) => seen.has(file) || lastPlace.get(file) !== place);
    if (repeated !== undefined) {
      const rest = formatHostlist([...new Set(files)].filter((file) => !seen.has(file)));
      const fix =
        rest === ''
          ? lineFix(site, 'Remove the line', line, null)
          : lineFix(site, `Set File=${rest}`, line, { File: rest, Count: null });
      report(site, 'error', 'duplicate-file', line.statement, `${repeated} is listed twice for one node.`, fix);
    }
    for (const file of files) seen.add(file);
  }
}

function checkAutoDetect({ lines, findings }: GresSite): void {
  const setting = lines.filter((line) => namesNodes(line) && findPair(line.statement.pairs, 'autodetect'));
  // A value that Slurm does not know differs from the first too.
  const first = setting.find(({ autoDetect }) => autoDetect !== null);
  const others = first ? setting.slice(setting.indexOf(first)) : [];
  for (const { statement } of others.filter(({ autoDetect }) => autoDetect !== first?.autoDetect))
    findings.error('autodetect-twice', statement, `An earlier line gives a node AutoDetect=${first?.autoDetect}.`);
}

/** What slurmd holds against the lines that apply to one node. Without GresTypes it does not read them. */
export function checkGresLines(site: GresSite): void {
  const { settings, findings } = site;
  if (settings.gresTypes.length === 0) return;
  for (const line of site.lines) line.report(findings);
  checkAutoDetect(site);
  checkUuidFlag(site);
  for (const name of settings.gresTypes) {
    const lines = site.lines.filter((line) => line.name === name);
    checkUniform(site, name, lines);
    if (!isSharedGres(name)) checkFilesOnce(site, lines);
    if (name === 'gpu') checkGpuFlags(site);
    else checkOtherFlags(site, lines);
  }
}

/** Slurm passes over such a line, and then misses the devices that slurm.conf declares. */
export function checkNameCase({ statement, name }: GresLine, findings: Findings): void {
  const pair = findPair(statement.pairs, 'name');
  if (!pair || name === null || pair.value === name) return;
  findings.error(
    'name-case',
    pair,
    `Slurm does not take ${pair.value} for ${name}: a GRES name must match in letter case.`,
    modernising(fixWith(`Change to ${name}`, replaceValue(pair, name))),
  );
}

/** Slurm reads Links only for devices that it tells apart, by their cores or types. */
export function checkLinks(site: GresSite, line: GresLine, devices: number, isRead: boolean): void {
  if (!line.links || line.links.length === devices) return;
  const message = `Links has ${counted(line.links.length, 'entry', 'entries')}, and the node has ${devices} of these devices.`;
  const fix = lineFix(site, 'Remove Links', line, { Links: null });
  report(site, isRead && line.links.length > devices ? 'error' : 'warning', 'bad-links', line.statement, message, fix);
}
