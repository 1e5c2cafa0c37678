import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { loadCluster } from '../load-cluster';

// sacctmgr 26.05 took each script.txt, and then printed the files beside it.
const recorded = (path: string) => readFileSync(new URL(`recorded/${path}.txt`, import.meta.url), 'utf8');

const CONF = `ClusterName=recorder\nAccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageEnforce=limits
AccountingStorageTRES=gres/gpu
NodeName=n1\nPartitionName=gpu Nodes=n1`;

function load(text: string, conf = CONF) {
  const { cluster, findings, refused } = loadCluster({
    files: { 'slurm.conf': conf, 'sacctmgr.txt': text },
    hardware: [],
  });
  const said = findings.filter(({ file }) => file === 'sacctmgr.txt').map(({ line, message }) => `${line}: ${message}`);
  return { database: cluster.accounting.database, said, refused };
}

/** With each list in one order, and without the fields that a listing does not show. */
function facts(text: string, ...unshown: string[]) {
  const { qos, associations, defaultAccounts } = load(text).database ?? expect.unreachable();
  const byName = associations.map((own) => [[own.account, own.user, own.partition].join(), own] as const);
  const plain = (key: string, value: unknown) => {
    if (unshown.includes(key)) return undefined;
    if (key === 'parent') return (value as { account: string } | null)?.account;
    return value instanceof Map ? Object.fromEntries(value) : Array.isArray(value) ? value.toSorted() : value;
  };
  return JSON.parse(JSON.stringify({ qos, associations: new Map(byName), defaultAccounts }, plain));
}

const NOT_IN_TABLES = [
  'grpJobsAccrue',
  'maxJobsAccrue',
  'jobsAccrue',
  'minPrioThreshold',
  'limitFactor',
  'defaultAccounts',
];

describe.each(['every-limit', 'university'])('the database %s', (site) => {
  const script = recorded(`${site}/script`);
  const [dump = '', qos = '', tree = '', assoc = ''] = ['dump', 'qos', 'tree', 'assoc'].map((name) =>
    recorded(`${site}/${name}`),
  );

  it('is the same from the script as from the dump that Slurm made of it', () => {
    expect(facts(script)).toEqual(facts(dump));
  });

  it('inherits what Slurm’s tables show', () => {
    expect(facts(script, ...NOT_IN_TABLES)).toEqual(facts(qos + tree, ...NOT_IN_TABLES));
    expect(facts(script, 'parent', ...NOT_IN_TABLES)).toEqual(facts(assoc + qos, 'parent', ...NOT_IN_TABLES));
  });

  it('reads alike with CRLF, a byte order mark, prompts and capitals', () => {
    const pasted = (text: string) =>
      `\uFEFF[root@head ~]# cat listing\n${text}[root@head ~]# \n`.replaceAll('\n', '\r\n');
    for (const text of [script, dump, qos + tree]) {
      expect(facts(pasted(text))).toEqual(facts(text));
      expect(
        facts(text.toUpperCase().replace(/GPU(?=[,'|\s])|DEBUG|SACCTMGR|SUDO/g, (name) => name.toLowerCase())),
      ).toEqual(facts(text));
    }
  });

  it('says what a table leaves unknown', () => {
    expect(load(assoc + qos).said.join()).toMatch(/parents of accounts.*default accounts/s);
    expect(load(qos + tree).said.join()).not.toMatch(/parents/);
    expect(load(tree).said.join()).toMatch(/names the QOS .* Paste sacctmgr -P show qos/);
    expect(load(qos).database?.listsUsers).toBe(false);
  });
});

describe('a table', () => {
  it('that is aligned is read as far as it is whole', () => {
    const { database, said } = load(recorded('every-limit/aligned-qos'));
    expect(database?.qos.get('low')).toEqual(load(recorded('every-limit/qos')).database?.qos.get('low'));
    expect(database?.qos.get('big')).toMatchObject({ maxWall: 3600, grpTres: new Map() });
    expect(said.join()).toMatch(/5: sacctmgr cut off .*GrpTRES "billing=1000\+".* List it with sacctmgr -P/);
  });

  it('of users gives their default accounts', () => {
    expect(facts(recorded('every-limit/users')).defaultAccounts).toEqual(
      facts(recorded('every-limit/dump')).defaultAccounts,
    );
  });

  it('goes on past a blank line, and is named where it has no heading', () => {
    expect(facts('Name|Priority\nlow|1\n  \nhigh|9')).toEqual(facts('Name|Priority\nlow|1\nhigh|9'));
    expect(load('add qos low\nhigh|9||cluster').said).toEqual([expect.stringMatching(/^2: .*no heading/)]);
  });

  it('has a row of another length named', () => {
    expect(load('Name|Priority\nlow|1|2|3\nhigh|9').said).toEqual([expect.stringMatching(/^2: .* 2 fields/)]);
  });
});

describe('a script', () => {
  const PLAIN =
    'add qos low MaxTRESPerUser=gres/gpu=2\nadd qos high MaxTRESPerUser=gres/gpu=2\nadd account a1\nadd user u1 Account=a1';

  it.each([
    `#!/bin/bash\nset -eu\nS="/usr/bin/sacctmgr -i"\nfor q in low high; do $S create QOS Name=$q MaxTRESPU='gres/gpu=2'; done
      add() { sudo sacctmgr --immediate add "$@" >/dev/null || true; }\nadd acc a1 Desc="one (1)"\nadd user u1 \\\n DefaultAccount=a1`,
    `sacctmgr -i <<EOF\n${PLAIN}\nEOF`,
    `$ sacctmgr add qos low,high maxtrespu=gres/gpu=2\n Adding QOS(s)\n  low\nWould you like to commit changes? (You have 30 seconds to decide)
(N/y): y\nsacctmgr: add account a1\nsacctmgr: add user u1 account=a1`,
    `if [ "$1" = setup ]; then\n${PLAIN.replace(/^/gm, 'sacctmgr -i ')}\nfi`,
    `${PLAIN}\nadd qos x\nadd account a2\nadd user u1 Account=a2\nmod qos set MaxTRESPU=cpu=4 MaxJobs=1 where name=low
      update qos low set MaxTRESPU=cpu=-1 MaxJobs=-1\ndelete qos x\nremove account a2\nsacctmgr show qos`,
    `add cluster recorder\nadd cluster other MaxJobs=1\n${PLAIN}\nadd user u2 Account=a1 Cluster=other`,
  ])('is read through the shell around it: %s', (text) => {
    expect(facts(text)).toEqual(facts(PLAIN));
    expect(load(text).said).toEqual([]);
  });

  it.each([
    [
      'modify qos low set Priority=1 MaxTRES=gpu=2',
      /MaxTRESPerJob takes amounts .* not "gpu=2", so this command is left out/,
    ],
    ['modify qos low set MaxSubmitPU=2', /no "MaxSubmitPU"/],
    ['modify qos low set Flags=Strict', /Flags takes any of DenyOnLimit/],
    ['modify qos low Priority=1', /belongs after set/],
    ['modify user u9 set MaxJobs=1', /changes nothing/],
    ['modify account a1 set Parent=a1', /below itself/],
    ['add qos low Priority=1', /there already/],
    ['add user u2', /needs Account=/],
    ['sacctmgr add user $1 account=a1', /\$1 is known only when the script runs/],
    ['sacctmgr load file=site.cfg', /not at hand/],
    ['sacctmgr add resource name=solver count=4', /not modelled/],
  ])('names the line and the cause of %s', (line, cause) => {
    const text = `${PLAIN}\n${line}`;
    expect(facts(text)).toEqual(facts(PLAIN));
    expect(load(text)).toMatchObject({ refused: false, said: [expect.stringMatching(/^5: /)] });
    expect(load(text).said[0]).toMatch(cause);
  });

  it.each([
    ['AccountingStorageEnforce=limits', /applies none without AccountingStorageEnforce=limits/],
    ['AccountingStorageTRES=gres/gpu', /does not list gres\/gpu/],
  ])('has no effect without %s, which is said', (line, cause) => {
    expect(load(PLAIN, CONF.replace(line, '')).said).toEqual([expect.stringMatching(cause)]);
  });

  it('puts a new user into the default account too', () => {
    const own = load(`${PLAIN}\nadd account a2\nadd user u2 DefaultAccount=a2 Account=a1`).database?.associationsOf.get(
      'u2',
    );
    expect(own?.map(({ account }) => account)).toEqual(['a1', 'a2']);
  });

  it('is set aside without slurmdbd, which is said', () => {
    expect(load(PLAIN, 'NodeName=n1')).toMatchObject({ database: null, said: [expect.stringContaining('set aside')] });
  });
});
