import type { Finding } from '../../model/diagnostic';
import type { ClusterSource } from '../../plan/plan';
import { applyEdits } from '../../syntax/config/text-edits';
import { loadCluster } from '../load/load-cluster';
import { differences, factsOf, type Fact } from './site-facts';

const OF_GRES = /^(gres .*|device|type|cores|near|link|shares .*)$/;

/**
 * What a fix changes beyond its finding: a fact of a node or partition that the finding's line does not serve, or one
 * that neither the finding nor its fix speaks of. A line may become a comment, but no comment may go.
 */
export function fixTrespasses(source: ClusterSource, { file, span, message, fix }: Finding): string[] {
  const loaded = loadCluster(source);
  const after = { ...source, files: applyEdits(source.files, fix.edits) };
  const holds = (place) => place.file === file && place.span.start <= span.start && span.start < place.span.end;
  const groups = loaded.types.flatMap((type) => type.groups);
  const served = groups.filter(({ record, gresLines }) =>
    [record.statement, ...record.pairs, ...gresLines.map((line) => line.statement)].some(holds),
  );
  const nodes = new Set(served.flatMap(({ names }) => names));
  const [head] = loaded.statements.find(holds)?.pairs ?? [];
  const words = `${source.files[file]?.slice(span.start, span.end)} ${message} ${fix.label}`.toLowerCase();
  const isAboutGres = /gres|gpu/.test(`${file} ${words}`);
  function isNamed({ of, on, what, value }: Fact): boolean {
    if (what === 'comment') return Object.values(after.files).some((text) => text.includes(value));
    // GresTypes holds for every node.
    if (of === 'node' && /^set grestypes/i.test(fix.label)) return OF_GRES.test(what);
    if (of === 'node') return nodes.has(on) && (words.includes(what) || (isAboutGres && OF_GRES.test(what)));
    if (of === 'cluster') return words.includes(what) || (isAboutGres && what === 'grestypes');
    return (head?.value === on || words.includes(on.toLowerCase())) && words.includes(what);
  }
  const changed = differences(factsOf(source, loaded), factsOf(after));
  return changed.filter((fact) => !isNamed(fact)).map((fact) => JSON.stringify(fact));
}
