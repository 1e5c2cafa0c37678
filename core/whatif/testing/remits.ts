import { loadCluster } from '../../site/load/load-cluster';
import { SHAPE, trespasses } from '../../site/testing/actions';
import type { Fact } from '../../site/testing/site-facts';
import { propose, type Study } from '../advise/advisor';
import type { Candidate } from '../advise/choices';
import { describeCandidate } from '../advise/describe-candidate';
import { sure } from './cases';

/** What a candidate changes beyond the changes that it lists. It goes by their words, as a reader would. */
export function trespassesOf(study: Study, candidate: Candidate): string[] {
  const loaded = loadCluster(study.cluster);
  const listed = describeCandidate(loaded, study.workload, candidate).map((words) => words.toLowerCase());
  const partitionsIn = (words: string) => / in partitions? (.*)/.exec(words)?.[1].split(', ') ?? [];
  const isListedBy = ({ of, on, what }: Fact, words: string) => {
    if (of === 'partition') return partitionsIn(words).includes(on.toLowerCase()) && words.includes(what);
    if (/sockets$/.test(words))
      return of === 'node' ? SHAPE.test(what) || what === 'parameters' : what === 'slurmdparameters';
    if (/cores=/.test(words)) return /^(cores|near)$/.test(what);
    if (/enforce/.test(words)) return what === 'selecttypeparameters';
    if (/shards|mps|whole gpus/.test(words) && /^(grestypes|(gres|shares) (mps|shard))$/.test(what)) return true;
    if (/mig/.test(words)) return /^(gres gpu|device|type|cores|near|link)$/.test(what);
    return partitionsIn(words).length === 0 && words.split(/[ =]/).includes(what);
  };
  const named = listed.flatMap(partitionsIn);
  return trespasses(study.cluster, sure(propose(study, candidate)).cluster, {
    nodes: listed.every((words) => /^(no )?def|enforce/.test(words))
      ? []
      : loaded.cluster.nodes.map(({ name }) => name),
    lists: loaded.cluster.partitions.map(({ name }) => name).filter((name) => named.includes(name.toLowerCase())),
    names: (fact) => listed.some((words) => isListedBy(fact, words)),
  });
}
