import { succeed } from '../../base/result';
import type { ClusterSource } from '../../plan/plan';
import { changeTypes } from './change-types';
import { draftOf, type SocketsAs } from './draft';
import { ANY_SWITCH, switchOf, withSwitch } from './node-keys';
import { setWords } from './set-setting';
import { setNodeKeys, siteOf, withEdits, type Edited, type Site } from './site';

function withSiteSwitch(source: ClusterSource, word: string | null): ClusterSource {
  return { ...source, files: setWords(source.files, 'SlurmdParameters', ANY_SWITCH, word === null ? [] : [word]) };
}

/** One node type can differ from the rest only once the site-wide switch has moved onto each type's own lines. */
export function withoutSiteSwitch(site: Site): Site {
  if (!site.cluster.settings.slurmdParameters.some((word) => ANY_SWITCH.test(word))) return site;
  const changes = site.types.map((type) => ({
    type,
    values: withSwitch(type, switchOf(draftOf(type, site.cluster).socketsAs)),
  }));
  return siteOf(withSiteSwitch(withEdits(site.source, setNodeKeys(site, changes)), null));
}

/** Makes Slurm count the same thing as sockets on every node. */
export function setSiteSwitch(site: Site, socketsAs: SocketsAs): Edited {
  if (site.types.every((type) => draftOf(type, site.cluster).socketsAs === socketsAs)) return succeed(site.source);
  const changed = changeTypes(
    site,
    site.types.map((type) => ({ type, facts: { socketsAs }, keys: withSwitch(type, null) })),
  );
  return changed.ok ? succeed(withSiteSwitch(changed.value, switchOf(socketsAs))) : changed;
}
