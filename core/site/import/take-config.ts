import { withoutSurroundings } from '../../syntax/saved-text';
import { settingText } from '../edit/set-setting';
import { loadCluster } from '../load/load-cluster';
import { nodesOfFacts } from '../load/node-types';
import type { SortedFile } from './sort-files';
import { NO_FILES, withFile, type Change, type Site } from './taken';

type Home = NonNullable<SortedFile['home']>;

function notesOn(text: string, { name, path }: Home, file: SortedFile): string[] {
  const odd = text.indexOf('\uFFFD');
  const line = text.slice(0, odd).split('\n').length;
  const hasNoNodes = name === 'slurm.conf' && !/^\s*(NodeName|Include)\b/im.test(text);
  return [
    ...(hasNoNodes ? ['It defines no node: draw one, or import scontrol show node.'] : []),
    ...(file.kind === 'included' && !file.path.endsWith(path) ? [`The diff takes it to be at ${name}.`] : []),
    ...(odd < 0
      ? []
      : [`Line ${line} has bytes that are not UTF-8. A diff leaves them alone; a saved copy loses them.`]),
  ];
}

/**
 * Puts a site's file into the plan, and into what the diff starts from. The plan's copy has plain line breaks and is
 * otherwise as Slurm would meet it.
 */
export function takeConfigFile({ cluster, siteFiles }: Site, file: SortedFile, home: Home): Change {
  const saved = withoutSurroundings(file.saved);
  const text = saved.replace(/\r\n?/g, '\n');
  const { paths: known = {}, ...rest } = withFile(cluster, home.name, text);
  const paths = Object.entries(file.pasted ? known : { ...known, [home.name]: home.path }).filter(([a, b]) => a !== b);
  return {
    site: {
      cluster: { ...rest, ...(paths.length > 0 && { paths: Object.fromEntries(paths) }) },
      siteFiles: siteFiles && { ...siteFiles, [home.name]: saved },
    },
    notes: notesOn(text, home, file),
  };
}

export const EMPTY_SITE: Site = { cluster: { files: NO_FILES, hardware: [] }, siteFiles: {} };

export function isSameCluster(earlier: Site, site: Site): boolean {
  const [was, is] = [earlier, site].map(({ cluster }) => settingText(cluster.files, 'slurm.conf', 'ClusterName'));
  return was === is;
}

/** When a site's files are imported again, what was known of its hardware still holds. */
export function withHardwareOf(earlier: Site, site: Site): Site {
  if (!earlier.siteFiles || !isSameCluster(earlier, site) || earlier.cluster.hardware.length === 0) return site;
  const { nodesByName } = loadCluster(site.cluster).cluster;
  const hardware = earlier.cluster.hardware.filter((facts) =>
    nodesOfFacts(facts)?.some((name) => nodesByName.has(name)),
  );
  return { ...site, cluster: { ...site.cluster, hardware } };
}
