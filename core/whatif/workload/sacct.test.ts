import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadCluster } from '../../site/load/load-cluster';
import { damaged, fuzzSettings, LOST_VALUE } from '../../syntax/testing/fuzz';
import { sure } from '../testing/cases';
import { importSacct } from './sacct';
import { workloadProblem } from './workload';

const LISTING = `JobID|JobName|Partition|Submit|Elapsed|NNodes|NTasks|ReqTRES
11|train|gpu|2026-03-01T08:00:00|01:00:00|2||billing=32,cpu=32,gres/gpu=8,mem=128G,node=2
11.batch|batch||2026-03-01T08:00:00|01:00:00|1|1|
12|train|gpu|2026-03-01T08:10:00|1-01:00:00|2||billing=32,cpu=32,gres/gpu:a100=8,mem=128G,node=2
13_1|mesh|old|2026-03-01T08:20:00|30:00|1||cpu=12,mem=1500M,node=1
13_1.0|solver||2026-03-01T08:20:00|29:00|1|6|
14|waiting|gpu|2026-03-01T08:30:00|00:00:00|1||cpu=1,node=1
`;

const COMMAS = LISTING.replaceAll('|', ',');
const SPREADSHEET = LISTING.replace(/[^|\n]*,.*/g, '"$&"').replaceAll('|', ',');

const { cluster } = loadCluster({
  files: { 'slurm.conf': 'NodeName=n1\nPartitionName=gpu Nodes=n1 MaxTime=1-0\n' },
  hardware: [],
});
const read = (text: string) => importSacct(text, cluster);
const kindsIn = (text: string) => sure(read(text)).workload.kinds;

describe('sacct output', () => {
  it('becomes its shapes of job, commonest first', () => {
    const { workload, notes } = sure(read(LISTING));
    expect(workload).toEqual({
      seed: 1,
      jobs: 3,
      arrivalSeconds: 600,
      kinds: [
        { flags: '-p gpu -N2 -n8 -c4 --gpus-per-task=1 --mem=64G -t 1-00:00:00', weight: 2, minutes: 13 * 60 },
        { flags: '-N1 -n6 -c2 --mem=1500M -t 01:00:00', weight: 1, minutes: 30 },
      ],
    });
    expect(notes.join(' ')).toMatch(
      /1 job that never ran.*no Timelimit column.*no User column.*partitions that this cluster lacks/,
    );
  });

  it.each([
    ['CRLF and a byte order mark', `\uFEFF${LISTING.replace(/\n/g, '\r\n')}`],
    ['prompts', `[me@login ~]$ sacct -P | head\n${LISTING}[me@login ~]$ `],
    ['the closing bar of sacct -p', LISTING.replace(/\n/g, '|\n')],
    ['a header in capitals', LISTING.replace(/^.*/, (header) => header.toUpperCase())],
    ['a bar in a job’s name', LISTING.replace('mesh', 'a|b')],
    ['a partition in capitals', LISTING.replace('|gpu|', '|GPU|')],
    ['rules, a total and a fence', `\`\`\`\n${LISTING}--|--|--|--|--|--|--|--\nTotal|||||5||\n\`\`\`\n`],
    ['a repeated header', `${LISTING}\n${LISTING.split('\n')[0]}`],
    ['tabs, from --delimiter', LISTING.replace(/\|/g, '\t')],
    ['semicolons, from --delimiter', LISTING.replace(/\|/g, ';')],
    ['commas, from --delimiter', COMMAS],
    ['commas and quoted lists, from a spreadsheet', `${SPREADSHEET},,,,,,,\n`],
    ['a comma and quotes in a quoted name', SPREADSHEET.replace('mesh', '"a, ""b"""')],
    ['every cell quoted', LISTING.replace(/^.+$/gm, (line) => `"${line.replaceAll('|', '";"')}"`)],
    ['a quote that opens a job’s name', LISTING.replace('mesh', '"mesh')],
    ['the command above it', `sacct -P -o JobName,JobID,Elapsed\n${LISTING}`],
  ])('reads the same with %s', (_, text) => expect(read(text)).toEqual(read(LISTING)));

  it('keeps each job’s time limit, user, account and QOS', () => {
    const listing = `JobID|User|Account|QOS|Elapsed|Timelimit|ReqTRES
1|u1|a1|high|01:00:29|01:00:00|cpu=1
2|u2|a b|high|00:10:00|UNLIMITED|cpu=1
3|u2|a1||00:10:00|Partition_Limit|cpu=1`;
    expect(kindsIn(listing)).toEqual([
      { user: 'u1', flags: '-n1 -t 01:00:00 -A a1 -q high', weight: 1, minutes: 60 },
      { user: 'u2', flags: "-n1 -t UNLIMITED -A 'a b' -q high", weight: 1, minutes: 10 },
      { user: 'u2', flags: '-n1 -A a1', weight: 1, minutes: 10 },
    ]);
    expect(kindsIn('JobID|ElapsedRaw|TimelimitRaw|NCPUS\n1|60|90|1')[0].flags).toBe('-n1 -t 01:30:00');
    expect(read(listing.replace('UNLIMITED', 'long'))).toMatchObject({
      problem: expect.stringMatching(/^Line 3: the time limit/),
    });
  });

  it('takes only a job’s size from SubmitLine, where no column has it', () => {
    const line = 'sbatch -N 2 -n4 -C "a|b" --exclusive --export=KEY=secret -o /home/u1/out job.sh';
    expect(kindsIn(`JobID|Elapsed|Timelimit|SubmitLine\n1|10:00|30:00|${line}`)).toEqual([
      { flags: "-N2 -n4 --constraint='a|b' --exclusive -t 00:30:00", weight: 1, minutes: 10 },
    ]);
  });

  it.each([
    ['bars in two columns', 'a|b|c', 'sbatch --wrap=env | sort'],
    ['line breaks', '', 'sbatch --wrap=if true\nthen ls | wc\nfi'],
  ])('finds the columns that follow %s', (_, constraints, line) => {
    const row = `${constraints}|00:10:00|7|x|cpu=2|${line}|00:00:00|01:00:00|u1\n`;
    const header = 'Constraints|Elapsed|JobID|JobName|ReqTRES|SubmitLine|Suspended|Timelimit|User\n';
    expect(kindsIn(header + row + row)).toEqual([{ user: 'u1', flags: '-n2 -t 01:00:00', weight: 2, minutes: 10 }]);
  });

  it('tells two TRES lists apart that commas have cut up', () => {
    const both = 'JobID,ReqTRES,AllocTRES,Elapsed\n1,cpu=4,node=1,cpu=8,mem=1G,node=1,10:00';
    expect(read(both)).toEqual(read('JobID|ReqTRES|Elapsed\n1|cpu=4,node=1|10:00'));
  });

  it('reads the default columns, and those of old releases', () => {
    const plain = sure(read('JobID|JobName|Partition|Account|AllocCPUS|State|ExitCode\n1|a|gpu|x|4|COMPLETED|0:0'));
    expect(plain.workload.kinds).toEqual([{ flags: '-p gpu -n4 -A x -t 02:00:00', weight: 1, minutes: 60 }]);
    expect(plain.notes.join(' ')).toContain('GPUs are unknown');
    const old = sure(read('JobID|NCPUS|NNodes|ReqMem|ReqGRES|ElapsedRaw\n1|8|2|2Gc|gpu:k80:2|120'));
    expect(old.workload.kinds).toEqual([
      { flags: '-N2 -n4 -c2 --gpus-per-task=1 --mem-per-cpu=2G -t 00:04:00', weight: 1, minutes: 2 },
    ]);
  });

  it.each([
    ['', /No header/],
    ['JobID  State\n-----  -----\n1  FAILED', /sacct -aP/],
    [`${LISTING}15|cut`, /Line 8/],
    [`$ sacct -P\n${LISTING}15|cut`, /Line 9/],
    [COMMAS.replace('mesh', 'a,b'), /Line 5.*--delimiter/],
    [LISTING.replace('30:00|', 'soon|'), /Line 5/],
    [LISTING.replace('cpu=12', 'cpu=a dozen'), /Line 5/],
    [LISTING.replace('2026-03-01T08:10:00', '03/01/26 08:10'), /Line 4.*SLURM_TIME_FORMAT/],
  ])('names what is wrong with %j', (text, problem) =>
    expect(read(text)).toEqual({ ok: false, problem: expect.stringMatching(problem) }),
  );

  it('gives a sound workload or a problem, however it is damaged', () => {
    const texts = fc.oneof(...[LISTING, SPREADSHEET, COMMAS].map((sample) => damaged(sample, ['K', '$(x)'])));
    const property = fc.property(texts, (text) => {
      const result = read(text);
      expect(JSON.stringify(result)).not.toMatch(LOST_VALUE);
      if (!result.ok) return;
      expect(workloadProblem(result.value.workload)).toBeNull();
      for (const { flags } of result.value.workload.kinds)
        expect(flags).toMatch(/^(-p gpu )?(-[-a-zN]+=?\d+[MG]? )+-t [-:\d]+$/);
    });
    fc.assert(property, fuzzSettings(7, 1000));
  });
});
