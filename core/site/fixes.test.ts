import { expect, it } from 'vitest';
import { upTo } from '../base/lists';
import type { ClusterSource } from '../plan/plan';
import { applyEdits } from '../syntax/config/text-edits';
import { loadCluster } from './load/load-cluster';
import { modernise } from './modernise';
import { fixTrespasses } from './testing/fix-remits';
import { chanceOf, generateSite } from './testing/generated-sites';
import { differences, factsOf } from './testing/site-facts';

/** Slips whose fix has one right outcome: the site as it was. */
const SLIPS: [code: string, file: RegExp, pattern: RegExp, slip: (match: string) => string][] = [
  ['unknown-key', /slurm|nodes/, /RealMemory=/g, () => 'RealMemroy='],
  ['unknown-node', /slurm/, /(?<=^PartitionName=p\d Nodes=)(?!ALL)\S+/gm, (list) => `${list},gone[1-2]`],
  ['count-mismatch', /gres/, /File=\S+-\d\](?!.*Count)/g, (files) => `${files} Count=7`],
  ['cores-off-socket', /gres/, /Cores=0-/g, () => 'Cores=1-'],
  ['name-case', /gres/, /\bName=gpu/g, () => 'Name=GPU'],
];

function slipped(site: ClusterSource, seed: number, [, file, pattern, slip]: (typeof SLIPS)[number]): ClusterSource {
  const places = Object.entries(site.files).flatMap(([name, text]) =>
    file.test(name) ? [...text.matchAll(pattern)].map(({ 0: match, index }) => ({ name, match, index })) : [],
  );
  if (places.length === 0) return site;
  const { name, match, index } = chanceOf(seed).of(places);
  const edit = { file: name, span: { start: index, end: index + match.length }, text: slip(match) };
  return { ...site, files: applyEdits(site.files, [edit]) };
}

it.each(upTo(25))('on generated site %i, a fix changes only what its finding is about', (seed) => {
  const site = generateSite(seed);
  expect(modernise(site)).toEqual(site);
  for (const slip of SLIPS) {
    const faulty = slipped(site, seed, slip);
    const { findings } = loadCluster(faulty);
    for (const finding of findings.filter(({ fix }) => fix))
      expect(fixTrespasses(faulty, finding), finding.message).toEqual([]);
    if (faulty === site) continue;
    const edits = findings.flatMap(({ code, fix }) => (code === slip[0] ? fix.edits : []));
    expect(edits, slip[0]).not.toEqual([]);
    expect(differences(factsOf(site), factsOf({ ...faulty, files: applyEdits(faulty.files, edits) }))).toEqual([]);
  }
});
