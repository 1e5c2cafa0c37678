import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import * as z from 'zod';
import { at, upTo } from '../../core/base/lists';
import { DIST, ROOT } from '../../scripts/paths';
import type { Reading } from './probe';

export interface Row {
  readonly work: string;
  readonly measured: number;
  readonly unit: string;
  readonly target: { readonly most: number } | { readonly least: number };
}

export const median = (values: number[]): number =>
  at(
    values.sort((a, b) => a - b),
    values.length >> 1,
  );

const scaleCase = z.looseObject({ controllerSeconds: z.number(), commands: z.array(z.object({ run: z.string() })) });

/** The whole process, from its start to its exit, by the clock. */
export function replayRows(recording: string): Row[] {
  const question = scaleCase.parse(JSON.parse(readFileSync(recording, 'utf8')));
  const runs = upTo(15).map(() => {
    const start = performance.now();
    execFileSync(process.execPath, [join(DIST, 'stepscope.cjs'), 'replay', recording], { maxBuffer: 2 ** 30 });
    return (performance.now() - start) / 1000;
  });
  const [ours, theirs] = [median(runs), question.controllerSeconds];
  const work = `Replay of ${question.commands.length} jobs: ${ours.toFixed(2)} s against slurmctld's ${theirs.toFixed(1)} s`;
  return [{ work, measured: theirs / ours, unit: 'times faster', target: { least: 20 } }];
}

function probeIn(scratch: string): (kind: 'queue' | 'preview', nodes: number, jobs: number) => Reading {
  const outfile = join(scratch, 'probe.cjs');
  buildSync({ entryPoints: [join(ROOT, 'e2e/bench/probe.ts')], bundle: true, platform: 'node', outfile });
  return (kind, nodes, jobs) =>
    JSON.parse(
      execFileSync(process.execPath, [outfile, kind, String(nodes), String(jobs)], { encoding: 'utf8' }),
    ) as Reading;
}

export function queueRows(scratch: string): Row[] {
  const probe = probeIn(scratch);
  const all = probe('queue', 10_000, 100_000);
  const times = ({ milliseconds }: Reading): Omit<Row, 'work'> => ({
    measured: all.milliseconds / milliseconds,
    unit: 'times the time',
    target: { most: 12 },
  });
  return [
    {
      work: '100,000 GPU jobs through 10,000 nodes',
      measured: all.milliseconds / 1000,
      unit: 's',
      target: { most: 30 },
    },
    { work: '… at the peak', measured: all.megabytes, unit: 'MB', target: { most: 1024 } },
    { work: '… against a tenth of the jobs', ...times(probe('queue', 10_000, 10_000)) },
    { work: '… against a tenth of the nodes', ...times(probe('queue', 1000, 100_000)) },
  ];
}

export function previewRows(scratch: string): Row[] {
  const probe = probeIn(scratch);
  const row = (nodes: number, jobs: number, most: number): Row => ({
    work: `Keystroke to preview, ${nodes} nodes and ${jobs} jobs`,
    measured: probe('preview', nodes, jobs).milliseconds,
    unit: 'ms',
    target: { most },
  });
  return [row(256, 50, 16), row(10_000, 1000, 100)];
}
