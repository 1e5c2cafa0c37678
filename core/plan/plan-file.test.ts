import { describe, expect, it } from 'vitest';
import { LIMITS } from '../base/limits';
import { firstExample, newPlan, presets } from './catalogue';
import { readPlan, writePlan } from './plan-file';
import sample from './samples/version-1.json';

const text = JSON.stringify(sample, null, 2);
const changed = (fields) => JSON.stringify({ ...sample, ...fields });

describe('the plan file', () => {
  it('reads version 1', () => {
    expect(readPlan(text).value).toEqual({
      unknownFields: [],
      plan: {
        title: 'One step',
        slurm: '26.05',
        cluster: {
          files: { 'slurm.conf': 'NodeName=n1 Sockets=2 CoresPerSocket=2 # small\r\nPartitionName=p Nodes=n1\n' },
          hardware: sample.cluster.hardware,
        },
        commands: sample.commands,
      },
    });
  });

  it('reads the same with a byte order mark and CRLF', () => {
    expect(readPlan(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(readPlan(text));
  });

  it('reads the same between prompts or code fences', () => {
    expect(readPlan(`me@login:~> cat a.stepscope\n${text}\nme@login:~> `)).toEqual(readPlan(text));
    expect(readPlan(`\`\`\`json\n${text}\n\`\`\`\n`)).toEqual(readPlan(text));
  });

  it('reads back every plan that ships', () => {
    for (const plan of [newPlan(), firstExample(), ...presets().map((preset) => preset.plan)]) {
      expect(readPlan(writePlan(plan)).value).toEqual({ plan, unknownFields: [] });
    }
  });

  it('names the fields that it does not know, and saves them again', () => {
    const later = changed({ notes: [{ name: 'b' }], commands: [{ ...sample.commands[0], colour: 'red' }] });
    const { plan, unknownFields } = readPlan(later).value;
    expect(unknownFields).toEqual(['notes', 'commands[].colour']);
    expect(JSON.parse(writePlan(plan))).toEqual(JSON.parse(later));
  });

  it('takes __proto__ as a file name like any other', () => {
    const { plan } = readPlan(changed({ cluster: { files: [{ name: '__proto__', lines: ['x'] }] } })).value;
    expect(Object.entries(readPlan(writePlan(plan)).value.plan.cluster.files)).toEqual([['__proto__', 'x']]);
  });

  const [job, step] = sample.commands;
  const [file] = sample.cluster.files;
  it.each([
    ['NodeName=n1', 'not-a-plan', 'not a Stepscope plan'],
    ['null', 'not-a-plan', 'not a Stepscope plan'],
    ['{"name": "x"}', 'not-a-plan', 'not a Stepscope plan'],
    [text.slice(0, 90), 'damaged', 'cut short'],
    [`Here it is:\n${text}`, 'damaged', 'before its opening brace'],
    [text.replace('"One step",', '"One step"'), 'damaged', 'line 5'],
    [text.replace('"One step"', 'NaN'), 'damaged', 'line 4'],
    [changed({ version: 2 }), 'newer', 'format 2'],
    [changed({ version: 'one' }), 'damaged', 'version'],
    [changed({ commands: [{ ...job, text: 4 }] }), 'damaged', 'commands[0].text'],
    [changed({ commands: [job, job] }), 'damaged', 'repeats the id "c1"'],
    [changed({ commands: [step, job] }), 'damaged', 'refers to "c1"'],
    [changed({ cluster: { files: [file, file] } }), 'damaged', 'two files named "slurm.conf"'],
    [text.replace('{', `{"notes": ${'['.repeat(50_000)}${']'.repeat(50_000)},`), 'damaged', 'nested'],
    [changed({ cluster: { files: [], hardware: Array(3000).fill({ nodes: 'n[1-199999]' }) } }), 'damaged', 'limit'],
    [' '.repeat(LIMITS.fileBytes + 1), 'too-large', '20 MB'],
  ])('refuses bad file %#', (bad, code, cause) => {
    expect(readPlan(bad).problem).toEqual({ code, message: expect.stringContaining(cause) });
  });
});

it('keeps a site’s files, variants and a workload', () => {
  const { plan } = readPlan(JSON.stringify(sample)).value;
  const whole = {
    ...plan,
    siteFiles: { 'slurm.conf': '# as imported\nNodeName=a\n' },
    variants: [
      { name: 'flags', commands: plan.commands.slice(0, 1) },
      { name: 'files', cluster: plan.cluster },
    ],
    workload: { seed: 7, jobs: 20, arrivalSeconds: 30, kinds: [{ flags: '-n4', weight: 1, minutes: 10 }] },
  };
  expect(readPlan(writePlan(whole)).value).toEqual({ plan: whole, unknownFields: [] });
});
