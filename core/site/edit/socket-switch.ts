import { succeed } from '../../base/result';
import type { ClusterSource } from '../../plan/plan';
import { applyEdits } from '../../syntax/config/text-edits';
import { loadCluster, type LoadedCluster } from '../load/load-cluster';
import type { SocketsAs } from './draft';
import { redrawAll, switchOf, type Edited } from './redraw';
import { setWords } from './set-setting';
import { nodeLineEdits } from './write-nodes';

const ANY_SWITCH = /^(numa_node|l3cache)_as_socket$/i;

/** Writes the switch of every node's line, and the site-wide one; null takes it away. */
function withSwitches(
  source: ClusterSource,
  loaded: LoadedCluster,
  ofNodes: string | null,
  ofSite: string | null,
): ClusterSource {
  const edits = loaded.types.flatMap(({ names }) =>
    nodeLineEdits({ files: source.files, loaded, before: new Set(names), after: names }, { Parameters: ofNodes }, {}),
  );
  const words = ofSite === null ? [] : [ofSite];
  return { ...source, files: setWords(applyEdits(source.files, edits), 'SlurmdParameters', ANY_SWITCH, words) };
}

/** One kind of node can differ from the rest only once the site-wide switch has moved onto each kind's own line. */
export function withoutSiteSwitch(source: ClusterSource, loaded: LoadedCluster): ClusterSource {
  const word = loaded.cluster.settings.slurmdParameters.find((parameter) => ANY_SWITCH.test(parameter));
  return word === undefined ? source : withSwitches(source, loaded, word, null);
}

/** Makes Slurm count the same thing as sockets on every node. */
export function setSiteSwitch(source: ClusterSource, loaded: LoadedCluster, socketsAs: SocketsAs): Edited {
  const redrawn = redrawAll(withoutSiteSwitch(source, loaded), () => ({ socketsAs }));
  return redrawn.ok
    ? succeed(withSwitches(redrawn.value, loadCluster(redrawn.value), null, switchOf(socketsAs)))
    : redrawn;
}
