import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, expect, it } from 'vitest';
import * as library from './index';

const PAGE = readFileSync('docs/library.md', 'utf8');
const ENTRY = readFileSync('core/index.ts', 'utf8');

/** The names in the first column of a section's table. */
function documented(heading: string): string[] {
  const section = PAGE.split(/^## /m).find((part) => part.startsWith(heading)) ?? '';
  return [...section.matchAll(/^\| (`[^|]*)\|/gm)].flatMap(([, cell]) => cell.match(/\w+/g)).sort();
}

it('exports by name just what its page lists', () => {
  const named = [...ENTRY.matchAll(/^export (?:type )?\{([^}]*)\}/gm)];
  expect(named.length).toBe(ENTRY.match(/^export /gm)?.length);
  const names = named.flatMap(([, list]) => list.replace(/\btype /g, '').match(/\w+/g));
  expect(names.sort()).toEqual(documented('Exports'));
  expect(Object.keys(library)).toEqual(['createService']);
});

it('has just the methods that its page lists', () => {
  expect(Object.keys(library.createService()).sort()).toEqual(documented('Methods'));
});

it('says why a line is no case', () => {
  const { replay } = library.createService();
  expect(replay({ text: '{' })).toEqual({ ok: false, problem: 'this line is not JSON' });
  expect(replay({ text: '{"id":1}' })).toEqual({ ok: false, problem: expect.stringContaining('files') });
});

const folder = mkdtempSync(join(tmpdir(), 'stepscope-library-'));
beforeAll(() => {
  const outfile = join(folder, 'node_modules/stepscope/index.js');
  buildSync({ entryPoints: ['core/index.ts'], outfile, bundle: true, platform: 'node' });
});
afterAll(() => rmSync(folder, { recursive: true }));

const EXAMPLES = PAGE.split('```js\n').slice(1);

it.each(EXAMPLES.map((text, place) => [place + 1, text] as const))('prints what example %i shows', (_, text) => {
  const [, input, shown] = /^(.*?)```\n\n```text\n(.*?)```/s.exec(text) ?? [];
  expect(execFileSync(process.execPath, ['--input-type=module'], { cwd: folder, input, encoding: 'utf8' })).toBe(shown);
});
