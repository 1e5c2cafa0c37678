import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { upTo } from '../base/lists';
import { newPlan } from '../plan/catalogue';
import type { ClusterSource, Files } from '../plan/plan';
import { decodeText } from '../syntax/saved-text';
import { clusterDiff } from './config-diff';
import { exportCluster } from './export-files';
import { importFiles } from './import/import-files';
import { SLURM_CONF } from './testing/samples';

/** Each character stands for one byte. */
function patched(folderFiles: Files, diff: string, names = Object.keys(folderFiles)): Files {
  const folder = mkdtempSync(join(tmpdir(), 'stepscope-diff-'));
  try {
    for (const [name, bytes] of Object.entries(folderFiles)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), bytes, 'latin1');
    }
    execFileSync('patch', ['-p1', '--fuzz=0', '--batch'], { cwd: folder, input: diff });
    return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'latin1')]));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const mapTexts = (files: Files, change: (text: string) => string): Files =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, change(text)]));

const edit = (text: string): string => text.replace('KillWait=30', 'KillWait=60').replace('Default=YES', 'Default=NO');
const decode = (bytes: string): string => decodeText(Buffer.from(bytes, 'latin1'));

function bring(folderFiles: Files): { cluster: ClusterSource; siteFiles: Files } {
  const given = Object.entries(folderFiles).map(([name, bytes]) => ({ name: `etc/${name}`, text: decode(bytes) }));
  const { cluster, siteFiles } = importFiles(newPlan().cluster, given);
  return { cluster, siteFiles: siteFiles ?? {} };
}

const LAYOUTS: [string, Files][] = [
  ['one file', { 'slurm.conf': SLURM_CONF, 'gres.conf': '' }],
  ['a main file of another name', { 'our site.conf': SLURM_CONF }],
  [
    'includes of one name in two folders',
    {
      'slurm.conf': 'ClusterName=two\nInclude /etc/slurm/a/part.conf\nInclude b/*.conf\n',
      'a/part.conf': 'KillWait=30\nNodeName=n1\n',
      'b/part.conf': 'PartitionName=all Nodes=ALL Default=YES\n',
    },
  ],
];

describe.skipIf(process.platform !== 'linux')('patch applies the diff in the site’s folder', () => {
  describe.each<[string, (text: string) => string]>([
    ['as it is', (text) => text],
    ['with CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['with some CRLF', (text) => text && `#\n#\r\n${text.replace(/(small|30|YES)\n/g, '$1\r\n')}`],
    ['with CRLF, but none at the end', (text) => text.replaceAll('\n', '\r\n').trimEnd()],
    ['with no line break at the end', (text) => text.trimEnd()],
    ['with a byte order mark', (text) => text && `\xEF\xBB\xBF${text}`],
    ['with a comment in Latin-1', (text) => text.replace('KillWait', '# f\xFCr Ren\xE9\nKillWait')],
  ])('%s', (_, save) => {
    it.each(LAYOUTS)('%s', (__, layout) => {
      const original = mapTexts(layout, save);
      const { cluster, siteFiles } = bring(original);
      const { files, diff } = exportCluster(cluster, siteFiles);
      expect(diff).toBe('');
      expect(Object.fromEntries(files.map(({ name, text }) => [name, text]))).toEqual(mapTexts(original, decode));

      const edited = { ...cluster, files: mapTexts(cluster.files, edit) };
      expect(patched(original, exportCluster(edited, siteFiles).diff)).toEqual(mapTexts(original, edit));
      expect(patched(original, clusterDiff(cluster, edited, siteFiles))).toEqual(mapTexts(original, edit));
    });
  });

  it('and makes a file that the site did not have', () => {
    const { cluster, siteFiles } = bring({ 'slurm.conf': SLURM_CONF });
    const { diff } = exportCluster(
      { ...cluster, files: { ...cluster.files, 'gres.conf': 'AutoDetect=nvml\n' } },
      siteFiles,
    );
    expect(patched({ 'slurm.conf': SLURM_CONF }, diff, ['gres.conf'])).toEqual({ 'gres.conf': 'AutoDetect=nvml\n' });
  });

  it('where every one of many lines differs', () => {
    const [before = {}, after = {}] = ['a', 'b'].map((name) => ({
      'slurm.conf': upTo(50_000)
        .map((node) => `NodeName=${name}${node}`)
        .join('\n'),
    }));
    expect(patched(before, clusterDiff({ files: before, hardware: [] }, { files: after, hardware: [] }))).toEqual(
      after,
    );
  });
});
