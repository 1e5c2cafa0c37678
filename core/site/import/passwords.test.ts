import { describe, expect, it } from 'vitest';
import { importFiles } from './import-files';

const NODES = 'ClusterName=a\nNodeName=n1 CPUs=4\nPartitionName=p Nodes=ALL\n';

const noticeOf = (files: Record<string, string>) =>
  importFiles(
    { files: {}, hardware: [] },
    Object.entries(files).map(([name, text]) => ({ name, text })),
  ).passwords;

describe('an import', () => {
  it('says where the files hold a password, and does not repeat it', () => {
    const notice = noticeOf({
      'slurm.conf': `${NODES}accountingstoragepass = "abc123"\r\nInclude db.conf\n`,
      'db.conf': '#JobCompPass=abc123\nJobCompLoc=http://me:abc123@host/x\n',
      'job.sh': '#!/bin/bash\n#SBATCH --export=ALL,API_KEY=abc123\nsrun ./a --token abc123\n',
    });
    expect(notice).toContain(
      'slurm.conf:4 (accountingstoragepass), db.conf:1 (JobCompPass), db.conf:2 (in a URL), job.sh:2 (API_KEY), job.sh:3 (--token).',
    );
    expect(notice).not.toContain('abc123');
  });

  it('says nothing of a key that is empty, or that only says where a secret is kept', () => {
    const conf = `${NODES}#JobCompPass=\nAccountingStoragePass=/run/munge.socket\nAuthAltParameters=jwt_key=/etc/k\n`;
    const script = '#!/bin/bash\nexport TOKEN=$(cat x) TOKENIZERS_PARALLELISM=false\nsrun ./a --token "$TOKEN"\n';
    expect(noticeOf({ 'slurm.conf': conf, 'job.sh': script })).toBeNull();
  });
});
