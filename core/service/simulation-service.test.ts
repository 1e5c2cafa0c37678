import { expect, test } from 'vitest';
import journey from '../../e2e/cases/journey.jsonl?raw';
import { formatRanges } from '../base/ranges';
import { createSimulationService } from './simulation-service';

const recorded = JSON.parse(journey);
const commands = recorded.commands.map((command, place) =>
  'run' in command
    ? { kind: 'run', id: `c${place}`, text: command.run, ...('in' in command && { in: `c${command.in}` }) }
    : { kind: 'end', id: `c${place}`, target: `c${command.end}` },
);
const plan = { title: '', slurm: '26.05', cluster: { files: recorded.files, hardware: [] }, commands };
const steps = recorded.commands.flatMap(({ expect: { step } }, place) => (step ? [{ place, step }] : []));
const service = createSimulationService();

test.each(steps)('the views of command $place say what Slurm did', ({ place, step }) => {
  const key = `s:c${place}`;
  const [phase] = service.simulate({ plan }).work.find((work) => work.key === key).phases;
  const { tasks } = service.inspect({ plan, key, position: place + 1 });
  expect(phase.state).toBe(step.state);
  expect(phase.nodes.map(({ cores }) => formatRanges(cores))).toEqual(
    Object.values(step.nodes ?? {}).map(({ cores }) => cores),
  );
  expect(tasks.map(({ cpus }) => formatRanges(cpus))).toEqual(step.nodes?.node1.tasks.map(({ cpus }) => cpus) ?? []);
});

test.each(steps)('a preview of command $place is what entering it gives, and leaves no trace', ({ place }) => {
  const before = { ...plan, commands: commands.slice(0, place) };
  const untouched = structuredClone(service.simulate({ plan: before }));
  const entered = service.simulate({ plan }).work.find(({ key }) => key === `s:c${place}`).phases[0];
  for (const from of [before, before, plan]) {
    const { work } = service.preview({ plan: from, command: commands[place], position: place });
    expect({ ...work[0].phases[0], event: place }).toEqual(entered);
  }
  expect(service.simulate({ plan: before })).toEqual(untouched);
});

test('nothing is said of a step before it is typed', () => {
  expect(service.inspect({ plan, key: 's:c2', position: 2 })).toBeNull();
});

test.each([
  ['--immediate=30', ['not-modelled']],
  ['--immediate', []],
])('a preview of %s says %j', (flag, severities) => {
  const command = { kind: 'run', id: 'x', text: `salloc -n1 ${flag}` };
  expect(service.preview({ plan, command, position: 0 }).diagnostics.map(({ severity }) => severity)).toEqual(
    severities,
  );
});
