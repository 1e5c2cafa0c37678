import { posix, win32 } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { LIMITS } from '../../base/limits';
import { safeRelativePath } from '../../base/paths';
import { readChosen, readFolder } from './file-rules';

const file = (name: string, bytes: Uint8Array) => ({ name, size: bytes.length, read: async () => bytes });

test.each([
  ['./conf.d/nodes.conf', 'conf.d/nodes.conf'],
  ['/etc/slurm/nodes.conf', 'nodes.conf'],
  ['C:\\slurm\\gres.conf', 'gres.conf'],
  ['../../.bashrc', '_bashrc'],
  ['.ssh/config', '_ssh/config'],
])('%s is exported as %s', (name, safe) => expect(safeRelativePath(name)).toBe(safe));

test('no name leads out of the chosen folder', () => {
  const names = fc.array(fc.constantFrom('..', '.', '/', '\\', 'a', 'C:', '\0', ' ')).map((parts) => parts.join(''));
  fc.assert(
    fc.property(names, (name) => {
      expect(posix.resolve('/out', safeRelativePath(name))).toMatch(/^\/out\/[^.]/);
      expect(win32.resolve('D:\\out', safeRelativePath(name))).toMatch(/^D:\\out\\[^.]/);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('a file over the limit is refused unread', async () => {
  const read = vi.fn();
  await expect(readChosen({ name: 'big', size: LIMITS.fileBytes + 1, read })).rejects.toThrow('big is too large');
  expect(read).not.toHaveBeenCalled();
});

test('a folder gives its text in any encoding, without keys or what cannot be read', async () => {
  const files = await readFolder([
    file('slurm.conf', Buffer.from('\uFEFFNodeName=a', 'utf16le')),
    file('slurm.key', Uint8Array.of(7, 9, 0, 200)),
    { name: 'slurmdbd.conf', size: 9, read: () => Promise.reject(new Error('EACCES')) },
  ]);
  expect(files).toEqual([{ name: 'slurm.conf', handle: null, text: '\uFEFFNodeName=a' }]);
});

test('a huge folder is refused without walking all of it', async () => {
  function* endless() {
    for (;;) yield file('a', Buffer.from('text'));
  }
  await expect(readFolder(endless())).rejects.toThrow('more than 5000 files');
});
