import { describe, expect, it } from 'vitest';
import { LIMITS } from '../base/limits';
import { firstExample, newPlan, presets } from './catalogue';
import { readPlan, writePlan } from './plan-file';
import withVariants from './samples/version-1-variants.json';
import sample from './samples/version-1.json';
import second from './samples/version-2.json';
import { applyVariant } from './variant';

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
    expect(JSON.parse(writePlan(plan))).toEqual({ ...JSON.parse(later), version: 2 });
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
    [changed({ version: 3 }), 'newer', 'format 3'],
    [changed({ version: 'one' }), 'damaged', '"version" should be a number'],
    [changed({ commands: [{ ...job, text: 4 }] }), 'damaged', '"text" of command 1 should be text'],
    [changed({ title: undefined }), 'damaged', '"title" is missing'],
    [changed({ slurm: '9' }), 'damaged', '"slurm" is not a release of Slurm'],
    [changed({ commands: [{ ...job, kind: 'walk' }] }), 'damaged', '"kind" of command 1 is not one that'],
    [changed({ commands: [{ ...job, at: -1 }] }), 'damaged', '"at" of command 1 should be at least 0'],
    [changed({ commands: [{ ...job, lineIds: '3-x' }] }), 'damaged', '"lineIds" of command 1 is not a list of ranges'],
    [changed({ variants: [{ name: 'v', commands: 3 }] }), 'damaged', '"commands" of variant 1 should be a list'],
    [changed({ cluster: { files: [{ ...file, lines: [1] }] } }), 'damaged', 'line 1 of file 1 of "cluster" should be'],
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

it('writes version 2 as it read it', () => {
  const { plan, unknownFields } = readPlan(JSON.stringify(second)).value;
  expect(unknownFields).toEqual([]);
  expect(JSON.parse(writePlan(plan))).toEqual(second);
});

describe('version 1, with variants, durations and a site’s files', () => {
  const { plan, unknownFields } = readPlan(JSON.stringify(withVariants)).value;
  const saved = (some) => JSON.parse(writePlan(some));

  it('opens whole, and again once saved', () => {
    expect(unknownFields).toEqual([]);
    expect(saved(plan)).toEqual({ ...withVariants, version: 2, variants: expect.any(Array) });
    expect(readPlan(writePlan(plan)).value.plan).toEqual(plan);
  });

  it.each(withVariants.variants.map((variant, place) => [variant.name, variant, place]))(
    'has in “%s” all that its copies held',
    (name, { cluster = withVariants.cluster, commands = [] }, place) => {
      expect(plan.variants[place].name).toBe(name);
      expect(saved(applyVariant(plan, plan.variants[place]).plan)).toMatchObject({
        cluster,
        commands: withVariants.commands.map((command) => commands.find(({ id }) => id === command.id) ?? command),
      });
    },
  );

  it('makes edits of a fork, and leaves another site a cluster of its own', () => {
    expect(plan.variants.map(({ cluster }) => cluster !== undefined)).toEqual([false, false, true]);
  });
});
