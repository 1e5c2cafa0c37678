import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { upTo } from '../base/lists';
import { newPlan } from '../plan/catalogue';
import { configDiff } from './config-diff';
import { importFiles } from './import/import-files';
import { SLURM_CONF } from './testing/samples';

function patched(original: string, diff: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'stepscope-diff-'));
  try {
    writeFileSync(join(folder, 'slurm.conf'), original);
    execFileSync('patch', ['-p1', '--fuzz=0', '--batch'], { cwd: folder, input: diff });
    return readFileSync(join(folder, 'slurm.conf'), 'utf8');
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const edit = (text: string): string => text.replace('KillWait=30', 'KillWait=60');

describe.skipIf(process.platform !== 'linux')('patch applies the diff to a site’s own file', () => {
  it.each<[string, (text: string) => string]>([
    ['as it is', (text) => text],
    ['with CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['with some CRLF', (text) => text.replace(/(small|30)\n/g, '$1\r\n')],
    ['with CRLF, but none at the end', (text) => text.replaceAll('\n', '\r\n').trimEnd()],
  ])('%s', (_, save) => {
    const original = save(SLURM_CONF);
    const { cluster, siteFiles } = importFiles(newPlan().cluster, [{ name: 'etc/slurm.conf', text: original }]);
    const edited = { ...cluster.files, 'slurm.conf': edit(cluster.files['slurm.conf'] ?? '') };
    expect(configDiff(siteFiles ?? {}, cluster.files)).toBe('');
    expect(patched(original, configDiff(siteFiles ?? {}, edited))).toBe(edit(original));
    expect(patched(original, configDiff(cluster.files, edited, siteFiles ?? {}))).toBe(edit(original));
  });

  it('where every one of many lines differs', () => {
    const [before = '', after = ''] = ['a', 'b'].map((name) =>
      upTo(50_000)
        .map((node) => `NodeName=${name}${node}`)
        .join('\n'),
    );
    expect(patched(before, configDiff({ 'slurm.conf': before }, { 'slurm.conf': after }))).toBe(after);
  });
});
