import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { causeOf, leadsOutOf, readText, removeDrafts, writeWhole } from './disk';

let folder: string;
beforeEach(() => {
  folder = fs.mkdtempSync(join(tmpdir(), 'stepscope-disk-'));
});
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

const failure = (code: string) => () => {
  throw Object.assign(new Error(), { code });
};

test('a rename is tried again while a scanner holds the file', () => {
  const path = join(folder, 'plan');
  vi.spyOn(fs, 'renameSync').mockImplementationOnce(failure('EPERM')).mockImplementationOnce(failure('EBUSY'));
  writeWhole(path, 'new');
  expect([fs.readdirSync(folder), fs.readFileSync(path, 'utf8')]).toEqual([['plan'], 'new']);
});

test('only a missing folder is made, since Windows refuses to make the root of a drive', () => {
  writeWhole(join(folder, 'conf.d', 'nodes.conf'), 'text');
  vi.spyOn(fs, 'mkdirSync').mockImplementation(failure('EPERM'));
  writeWhole(join(folder, 'plan'), 'text');
  expect(fs.readdirSync(folder).sort()).toEqual(['conf.d', 'plan']);
});

test('only the drafts of earlier runs are removed', async () => {
  const [left, inUse] = [`.stepscope-${randomUUID()}`, `.stepscope-${randomUUID()}`];
  for (const name of [left, inUse, '.stepscope-notes']) fs.writeFileSync(join(folder, name), '');
  for (const name of [left, '.stepscope-notes']) fs.utimesSync(join(folder, name), 1, 1);
  await removeDrafts(folder);
  expect(fs.readdirSync(folder).sort()).toEqual([inUse, '.stepscope-notes'].sort());
});

test.skipIf(process.platform === 'win32')('links lead out of a folder only where they end outside it', () => {
  const site = join(folder, 'site');
  fs.mkdirSync(join(site, '..real'), { recursive: true });
  fs.writeFileSync(join(folder, 'theirs'), '');
  const links = { 'site/file': 'theirs', 'site/up': '.', 'site/within': 'site/..real', alias: 'site' };
  for (const [link, target] of Object.entries(links)) fs.symlinkSync(join(folder, target), join(folder, link));
  const names = ['file', 'up/new/a', 'within/a', 'new/a'];
  expect(names.filter((name) => leadsOutOf(join(folder, 'alias'), name))).toEqual(['file', 'up/new/a']);
});
