import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { ROOT } from './paths';

async function packagesIn(entryPoints: string[]): Promise<string[]> {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints,
    bundle: true,
    platform: 'node',
    format: 'esm',
    external: ['electron', '*?worker&inline'],
    loader: { '.woff2': 'empty', '.woff': 'empty', '.svg': 'empty', '.png': 'empty' },
    outdir: 'unwritten',
    write: false,
    metafile: true,
    logLevel: 'error',
  });
  const folders = Object.keys(metafile.inputs).flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...new Set(folders)].sort();
}

/** The licences of the packages bundled with these entry points, which must travel with every copy. */
export async function licencesFor(entryPoints: string[]): Promise<string> {
  const namesByText = new Map<string, string[]>();
  for (const folder of await packagesIn(entryPoints)) {
    const read = (name: string): string => readFileSync(join(ROOT, folder, name), 'utf8');
    const { name, license } = JSON.parse(read('package.json')) as { name: string; license?: string };
    const file = readdirSync(join(ROOT, folder)).find((other) => /^licen[cs]e/i.test(other));
    const text = file ? read(file).trim() : `Licence: ${license}`;
    namesByText.set(text, [...(namesByText.get(text) ?? []), name]);
  }
  const sections = [...namesByText].map(([text, names]) => `== ${names.join(', ')}\n\n${text}\n`);
  return ['Stepscope is under the GNU GPL, version 2 or later. It includes these packages.\n', ...sections].join('\n');
}
