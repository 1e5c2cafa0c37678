import { csvParseRows } from 'd3';
import { expect, test } from 'vitest';
import { helloJobstep, tasksCsv } from './task-text';

const cluster = { nodes: [{ name: 'frontier00256', type: 0 }] };
const task = { rank: 3, node: 0, cpus: [25], mask: '0x2000000', gpus: [{ node: 5, job: 1, task: 0 }], environment: {} };

test('a task reads as hello_jobstep prints it', () => {
  expect(helloJobstep([task], cluster)).toBe(
    'MPI 003 - OMP 000 - HWT 025 - Node frontier00256 - RT_GPU_ID 0 - GPU_ID 5 - Bus_ID N/A\n',
  );
});

test.each(['=cmd|calc', '+1', '@SUM(A1)', ' -2+3'])('%s stays text in a CSV file', (text) => {
  const [, row] = csvParseRows(tasksCsv([{ label: '1.0', text, tasks: [task] }], cluster));
  expect(row[1]).toBe(`'${text}`);
});
