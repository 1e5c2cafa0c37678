import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { difference, disagreement, readCases } from '../recorder/cases';

const folder = fileURLToPath(new URL('../cases/', import.meta.url));
const files = readdirSync(folder).filter((name) => name.endsWith('.jsonl'));

describe('Stepscope agrees with real Slurm', () => {
  it.each(files)('on every field of %s', { timeout: 180_000 }, (name) => {
    const cases = readCases(folder + name);
    const misses = cases.map((recording) => [recording.id, disagreement(recording)]).filter(([, miss]) => miss);
    expect(cases.length).toBeGreaterThan(0);
    expect(misses).toEqual([]);
  });
});

describe('the comparison', () => {
  it('notices one changed mask', () => {
    const [recording] = readCases(`${folder}published.jsonl`);
    const changed = JSON.parse(JSON.stringify(recording).replace(/"cpus":"[^"]*"/, '"cpus":"999"'));
    expect(disagreement(changed)).toContain('Slurm "999"');
  });

  it('notices a changed pending reason', () => {
    const waiting = readCases(`${folder}cpu-jobs.jsonl`).find((each) => JSON.stringify(each).includes('"Resources"'));
    const changed = JSON.parse(JSON.stringify(waiting).replace('"Resources"', '"PartitionDown"'));
    expect(disagreement(changed)).toContain('Slurm PartitionDown, Stepscope Resources');
  });

  it('notices what is missing and what is extra, but not notes', () => {
    expect(difference({ tasks: [1, 2] }, { tasks: [1] })).toContain('.tasks.1');
    expect(difference({}, { changed: { 1: { state: 'ended' } } })).toContain('.changed');
    expect(difference({ state: 'rejected', error: 'a' }, { state: 'rejected' })).toContain('.error');
    expect(difference({ state: 'pending', note: 'Resources' }, { state: 'pending', env: {} })).toBeNull();
  });
});
