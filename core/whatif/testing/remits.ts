import { siteOf } from '../../site/edit/site';
import { SHAPE, trespasses } from '../../site/testing/actions';
import type { Fact } from '../../site/testing/site-facts';
import { propose, type Study } from '../advise/advisor';
import type { Candidate } from '../advise/choices';
import { describeCandidate } from '../advise/describe-candidate';
import { sure } from './cases';

/** What a candidate changes beyond the changes that it lists. It goes by their words, as a reader would. */
export function trespassesOf(study: Study, candidate: Candidate): string[] {
  const loaded = siteOf(study.cluster);
  const listed = describeCandidate(loaded, study.workload, candidate).map((words) => words.toLowerCase());
  const namesAfter = (lead: string, words: string) =>
    new RegExp(`${lead} ((?:\\S+, )*\\S+)`).exec(words)?.[1].split(', ') ?? [];
  const partitionsIn = (words: string) => namesAfter('(?: in partitions?| for partitions?|preemptmode=off in)', words);
  const isOfQueue = (words: string) => /^(preemptible|maxtresperuser)/.test(words);
  const isListedBy = ({ of, on, what, value }: Fact, words: string) => {
    if (of === 'partition' && namesAfter('^preemptible partitions?', words).includes(on.toLowerCase())) return true;
    if (isOfQueue(words) && of === 'partition')
      return (
        partitionsIn(words).includes(on.toLowerCase()) && what === (words.startsWith('max') ? 'qos' : 'preemptmode')
      );
    // The comments are those above the commands for sacctmgr.
    if (isOfQueue(words))
      return of === 'cluster' && (words.includes(` ${what}=`) || /^# (Imported|Before|Once|At any) /.test(value));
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
    nodes: listed.every((words) => /^(no )?def|enforce/.test(words) || isOfQueue(words))
      ? []
      : loaded.cluster.nodes.map(({ name }) => name),
    lists: loaded.cluster.partitions.map(({ name }) => name).filter((name) => named.includes(name.toLowerCase())),
    names: (fact) => listed.some((words) => isListedBy(fact, words)),
  });
}
