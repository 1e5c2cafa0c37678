import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { exportCluster } from '../export-files';
import { loadCluster } from '../load/load-cluster';
import { kindOf } from './file-kind';
import { importFiles, type GivenFile, type Imported } from './import-files';

const recorded = (path: string) =>
  readFileSync(new URL(`../load/database/recorded/${path}.txt`, import.meta.url), 'utf8');

const conf = (name = 'recorder') => ({
  name: 'slurm.conf',
  text: `ClusterName=${name}\nAccountingStorageType=accounting_storage/slurmdbd\nNodeName=n1\nPartitionName=gpu Nodes=n1\n`,
});

const imported = (...imports: GivenFile[][]) =>
  imports.reduce<Pick<Imported, 'cluster' | 'siteFiles'>>(
    ({ cluster, siteFiles }, files) => importFiles(cluster, files, { siteFiles: siteFiles ?? undefined }),
    { cluster: { files: { 'slurm.conf': '' }, hardware: [] }, siteFiles: null },
  );

const qosOf = ({ cluster }: Pick<Imported, 'cluster'>) => loadCluster(cluster).cluster.accounting.database?.qos;
const namesOf = (site: Pick<Imported, 'cluster'>) => [...(qosOf(site)?.keys() ?? [])].sort();
const pasted = (text: string) => [{ name: 'Pasted text', text, pasted: true }];

describe('a listing of sacctmgr', () => {
  it.each(['script', 'dump', 'qos', 'tree', 'assoc', 'users', 'aligned-qos'])('is known by its text: %s', (name) => {
    expect(kindOf('anything', `[root@head ~]# cat anything\n${recorded(`every-limit/${name}`)}`)).toBe('sacctmgr');
  });

  it.each([
    ['job.sh', '#!/bin/bash\n#SBATCH -n1\nsacctmgr -i add qos x\nsrun a'],
    ['add-user.sh', '#!/bin/bash\nsacctmgr -i add user $1 account=$2'],
    ['README.md', 'sacctmgr add qos x'],
    ['jobs.txt', 'JobID|User|Account|Partition\n1|u1|a1|gpu'],
  ])('is not taken to be in %s', (name, text) => {
    expect(kindOf(name, text)).not.toBe('sacctmgr');
  });

  it.each(['dump', 'qos'])('takes the place of an older %s', (kind) => {
    const [older, newer] = [
      pasted(recorded(`every-limit/${kind}`)),
      pasted(recorded(`university/${kind}`).replace('campus', 'recorder')),
    ];
    expect(qosOf(imported([conf()], older, newer))).toEqual(qosOf(imported([conf()], newer)));
  });

  it('adds to one of another kind, or with more rows or columns', () => {
    const site = imported(
      [conf()],
      pasted(recorded('every-limit/qos')),
      pasted('Name|Priority\nnormal|7'),
      pasted('add qos x'),
    );
    expect(namesOf(site)).toEqual(['big', 'low', 'normal', 'x']);
    expect(qosOf(site)?.get('normal')).toMatchObject({ priority: 7, maxWall: 90 });
  });

  it('that is a script takes the place of one of its name, and is not ended by another', () => {
    const script = (name: string, qos: string) => ({ name, text: `#!/bin/sh\nsacctmgr -i add qos ${qos}\nexit 0\n` });
    expect(namesOf(imported([conf(), script('a.sh', 'a'), script('b.sh', 'b')], [script('a.sh', 'c')]))).toEqual([
      'b',
      'c',
      'normal',
    ]);
  });

  it('outlasts a new slurm.conf of the same cluster only', () => {
    expect(namesOf(imported(pasted('add qos x'), [conf()], [conf()]))).toContain('x');
    expect(namesOf(imported([conf()], pasted('add qos x'), [conf('other')]))).toEqual([]);
  });

  it('is neither among the exported files nor in the diff', () => {
    const { cluster, siteFiles } = imported([conf()], pasted('add qos x'));
    const { files, diff } = exportCluster(cluster, siteFiles ?? {});
    expect([files.map(({ name }) => name), diff]).toEqual([['slurm.conf'], '']);
  });
});
