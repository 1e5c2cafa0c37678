import fc from 'fast-check';
import { expect, it } from 'vitest';
import { expandHostlist, formatHostlist } from '../base/hostlist';
import { parseCount, parseDuration, parseMebibytes } from '../base/quantities';
import { formatRanges, parseRanges, tidyRanges } from '../base/ranges';
import { parseConfigNumber, parseIdRanges } from './config/numbers';
import { readStatements } from './config/statements';
import { applyEdits, replaceValue } from './config/text-edits';
import { parseCpuList } from './hardware/listing';
import { cleanText, decodeText } from './saved-text';
import { damaged, fuzzSettings } from './testing/fuzz';

const settings = fuzzSettings(1, 500);

it('reads back any host list that it has read and written', () => {
  const property = fc.property(damaged('n[01-03,7],r[1-2]c[8-11]x,login 10.0.0.9'), (text) => {
    const names = expandHostlist(text, 1000);
    if (names.ok) expect(expandHostlist(formatHostlist(names.value))).toEqual(names);
  });
  fc.assert(property, settings);
});

it('gives whole numbers within bounds for any list of ids, or refuses it', () => {
  const property = fc.property(fc.oneof(damaged('0-3,8,10-11'), damaged('0-62:2')), (text) => {
    const ids = parseRanges(text, 64) ?? [];
    const ends = parseIdRanges(text, 64)?.flatMap(({ first, last }) => [first, last]) ?? [];
    if (ids.length > 0) expect(tidyRanges(text)).toBe(formatRanges(ids));
    expect(new Set(parseRanges(formatRanges(ids), 64))).toEqual(new Set(ids));
    expect([...ends, ...(parseCpuList(text) ?? [])].filter((id) => !(Number.isInteger(id) && id >= 0))).toEqual([]);
  });
  fc.assert(property, settings);
});

it('refuses a list that repeats a large range without end', () => {
  expect(parseRanges('0-8000,'.repeat(100_000) + '0', 8192)).toBeNull();
});

it('gives a number for any quantity, or refuses it', () => {
  const texts = fc.oneof(...['16GB', '0x10k', '2-01:30:00'].map((sample) => damaged(sample)));
  const property = fc.property(texts, (text) => {
    for (const parse of [parseCount, parseMebibytes, parseDuration, parseConfigNumber])
      expect(parse(text) ?? 0).toBeGreaterThanOrEqual(0);
  });
  fc.assert(property, settings);
});

it('changes one value of any configuration, and no other', () => {
  const valuesIn = (text: string) => readStatements('a', text).flatMap(({ pairs }) => pairs.map(({ value }) => value));
  const texts = damaged('A=1 # c\nNodeName=n[1-2] \\\n  Reason="a b" Features=a\\#b \\ # c\r\n Weight = 2\nB=3', [
    '\\\n',
  ]);
  const property = fc.property(texts, fc.nat(), (text, which) => {
    const pairs = readStatements('a', text).flatMap((statement) => statement.pairs);
    const pair = pairs[which % pairs.length];
    // A stray quote can pair with another once a value between them is gone.
    if (!pair || pairs.some(({ value }) => value.includes('"'))) return;
    const edited = applyEdits({ a: text }, [replaceValue(pair, 'new')]).a ?? '';
    expect(valuesIn(edited)).toEqual(valuesIn(text).with(which % pairs.length, 'new'));
  });
  fc.assert(property, settings);
});

it('makes text with plain line breaks of any bytes', () => {
  fc.assert(
    fc.property(fc.uint8Array(), (bytes) => void expect(cleanText(decodeText(bytes))).not.toContain('\r')),
    settings,
  );
});
