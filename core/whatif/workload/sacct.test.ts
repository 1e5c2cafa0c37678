import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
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

const read = (text: string) => importSacct(text, ['gpu']);

describe('sacct output', () => {
  it('becomes its shapes of job, commonest first', () => {
    const { workload, notes } = sure(read(LISTING));
    expect(workload).toEqual({
      seed: 1,
      jobs: 3,
      arrivalSeconds: 600,
      kinds: [
        { flags: '-p gpu -N2 -n8 -c4 --gpus-per-task=1 --mem=64G', weight: 2, minutes: 13 * 60 },
        { flags: '-N1 -n6 -c2 --mem=1500M', weight: 1, minutes: 30 },
      ],
    });
    expect(notes.join(' ')).toMatch(/1 job that never ran.*partitions that this cluster lacks/);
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

  it('tells two TRES lists apart that commas have cut up', () => {
    const both = 'JobID,ReqTRES,AllocTRES,Elapsed\n1,cpu=4,node=1,cpu=8,mem=1G,node=1,10:00';
    expect(read(both)).toEqual(read('JobID|ReqTRES|Elapsed\n1|cpu=4,node=1|10:00'));
  });

  it('reads the default columns, and those of old releases', () => {
    const plain = sure(read('JobID|JobName|Partition|Account|AllocCPUS|State|ExitCode\n1|a|gpu|x|4|COMPLETED|0:0'));
    expect(plain.workload.kinds).toEqual([{ flags: '-p gpu -n4', weight: 1, minutes: 60 }]);
    expect(plain.notes.join(' ')).toContain('GPUs are unknown');
    const old = sure(read('JobID|NCPUS|NNodes|ReqMem|ReqGRES|ElapsedRaw\n1|8|2|2Gc|gpu:k80:2|120'));
    expect(old.workload.kinds).toEqual([
      { flags: '-N2 -n4 -c2 --gpus-per-task=1 --mem-per-cpu=2G', weight: 1, minutes: 2 },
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
        expect(flags).toMatch(/^(-p gpu )?(-[-a-zN]+=?\d+[MG]? ?)+$/);
    });
    fc.assert(property, fuzzSettings(7, 1000));
  });
});
