import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { nearestRelease } from '../../core/releases/release';
import { DIFFERENCES, RULE_NAMES, rulesOf, SECTIONS } from '../../core/releases/rules';
import { disagreement, readCases } from '../recorder/cases';

const folder = fileURLToPath(new URL('../cases/', import.meta.url));
const recordings = readdirSync(folder)
  .filter((name) => name.startsWith('releases-'))
  .flatMap((name) => readCases(folder + name));

describe('each difference between releases', () => {
  it.each(RULE_NAMES)('is what makes its recording exact: %s', (name) => {
    const [recording, ...namesakes] = recordings.filter(({ id }) => id === DIFFERENCES[name].recording);
    expect(namesakes).toEqual([]);
    const holds = rulesOf(nearestRelease(recording.slurm))[name];
    expect(disagreement(recording)).toBeNull();
    expect(disagreement(recording, { [name]: !holds })).not.toBeNull();
  });

  it('has a name of its own', () => {
    expect(Object.values(SECTIONS).flatMap((section) => Object.keys(section))).toEqual(RULE_NAMES);
  });
});
