import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { causeOf, readText, writeWhole } from './disk';

let folder: string;
beforeEach(() => void (folder = fs.mkdtempSync(join(tmpdir(), 'stepscope-disk-'))));
afterEach(() => {
  vi.restoreAllMocks();
  fs.rmSync(folder, { recursive: true });
});

test('a disk that fills half way through a write leaves the old file whole', () => {
  const path = join(folder, 'plan');
  writeWhole(path, 'old');
  // As write(2) does: it takes what fits without complaint, and fails only when nothing does.
  const { writeSync } = fs;
  vi.spyOn(fs, 'writeSync')
    .mockImplementationOnce((descriptor) => writeSync(descriptor, 'ne'))
    .mockImplementation(() => {
      throw Object.assign(new Error(), { code: 'ENOSPC' });
    });
  expect(() => writeWhole(path, 'new content')).toThrow(
    expect.toSatisfy((error) => causeOf(error) === 'the disk is full'),
  );
  vi.restoreAllMocks();
  expect(fs.readdirSync(folder)).toEqual(['plan']);
  expect(fs.readFileSync(path, 'utf8')).toBe('old');
});

test.skipIf(process.platform === 'win32')('saving keeps a link a link, and a private file private', () => {
  const [path, link] = [join(folder, 'plan'), join(folder, 'link')];
  fs.writeFileSync(path, 'old', { mode: 0o600 });
  fs.symlinkSync(path, link);
  writeWhole(link, 'new');
  expect([fs.readFileSync(path, 'utf8'), fs.statSync(path).mode & 0o777]).toEqual(['new', 0o600]);
});

test('what cannot be opened is named, with the cause', async () => {
  await expect(readText(join(folder, 'gone'))).rejects.toThrow('gone cannot be opened: the file or its folder is no');
  await expect(readText(folder)).rejects.toThrow('it is not a file');
});
