import { unique } from '../../base/lists';
import { baseName } from '../../base/paths';
import { counted } from '../../base/units';
import {
  isPartStart,
  PART_START,
  readAccountingText,
  sectionsOf,
  type Section,
} from '../../syntax/accounting/sections';
import { plainText } from '../../syntax/saved-text';
import { fileText } from '../load/config-files';
import { DATABASE_FILE } from '../load/database/read-database';
import type { GivenFile } from './sort-files';
import { withFile, type Change, type Site } from './taken';

const isTable = (section: Section): section is Extract<Section, { kind: 'table' }> => section.kind === 'table';

const clusterOf = ({ lines }: Section): string | undefined =>
  lines.map(({ text }) => /^\s*(?:cluster|machine) +- +['"]?([^'":]+)/i.exec(text)?.[1]).find(Boolean);

/** A listing of a few rows or columns only adds to an earlier one. A whole one has the QOS normal, or the root account. */
function supersedes(newer: Section, older: Section): boolean {
  if (newer.kind === 'dump' && older.kind === 'dump')
    return clusterOf(newer) !== undefined && clusterOf(newer) === clusterOf(older);
  if (!isTable(newer) || !isTable(older) || newer.table.kind !== older.table.kind) return false;
  const isWhole = newer.lines.some(({ text }) => /(^|[\s|])(normal|root)([\s|]|$)/.test(text));
  return isWhole && older.table.keys.every((key) => newer.table.keys.includes(key));
}

/** What the plan holds, less the listings that the new text repeats and a script that came from a file of this name. */
function keptOf(held: string, text: string, heading: string | null): string {
  const parts = held.split(/^(?=#)/m).reduce<string[]>((all, piece) => {
    all.push(isPartStart(piece) ? piece : (all.pop() ?? '') + piece);
    return all;
  }, []);
  const newer = sectionsOf(text);
  const kept = parts.map((part) => {
    if ((heading !== null && part.startsWith(heading)) || part.replace(/^#.*\n/, '').trim() === text.trim()) return '';
    const lines = part.split('\n');
    const gone = sectionsOf(part).filter((older) => newer.some((section) => supersedes(section, older)));
    if (gone.length === 0) return part;
    for (const section of gone) {
      const first = (isTable(section) ? section.table.head : section.lines[0])?.line ?? 1;
      lines.fill('', first - 1, section.lines.at(-1)?.line ?? first);
    }
    const rest = lines.join('\n').replace(/\n{3,}/g, '\n\n');
    return readAccountingText(rest).statements.length > 0 ? rest : '';
  });
  return kept.join('');
}

function summaryOf(text: string): string {
  const { statements } = readAccountingText(text);
  const about = (entity: string): number => statements.filter((statement) => statement.entity === entity).length;
  const counts = [
    counted(about('qos'), 'QOS', 'QOS'),
    counted(about('account'), 'account'),
    counted(about('user'), 'user'),
  ];
  return `It goes into ${DATABASE_FILE}, with lines on ${
    unique(counts)
      .filter((count) => !count.startsWith('0'))
      .join(', ') || 'the cluster'
  }.`;
}

/** Adds a dump, a table or a script of sacctmgr to the plan's copy of the database. It is no file of the site's to patch. */
export function takeDatabase({ cluster, siteFiles }: Site, { name, text: saved, pasted }: GivenFile): Change {
  const text = plainText(saved);
  const held = fileText(cluster.files, DATABASE_FILE) ?? '';
  const heading = `${PART_START}${pasted ? 'pasted text' : baseName(name).replace(/\s+/g, ' ')}\n`;
  const kept = keptOf(held, text, pasted ? null : heading);
  const part = `${isPartStart(text) ? '' : heading}${text.trimEnd()}\n`;
  const whole = kept.trim() === '' ? part : `${kept.trimEnd()}\n\n${part}`;
  return {
    site: { cluster: withFile(cluster, DATABASE_FILE, whole), siteFiles },
    notes: [summaryOf(text), ...(kept === held ? [] : ['It takes the place of an earlier one.'])],
  };
}

/** A new slurm.conf keeps the database of the same cluster, or one that was imported ahead of any site's files. */
export function withDatabaseOf(earlier: Site, site: Site, isSameCluster: boolean): Site {
  const held = fileText(earlier.cluster.files, DATABASE_FILE);
  const isKept = held !== undefined && (earlier.siteFiles ? isSameCluster : isPartStart(held));
  return isKept ? { ...site, cluster: withFile(site.cluster, DATABASE_FILE, held) } : site;
}
