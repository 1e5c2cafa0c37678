import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { ROOT } from '../../scripts/paths';
import { previewRows, queueRows, replayRows, type Row } from './core-rows';
import { frameRows } from './frame-rows';
import { launchRows } from './launch-rows';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { recording: { type: 'string', default: join(ROOT, 'e2e/cases/scale.jsonl') } },
});

const GROUPS: Record<string, (scratch: string) => Row[] | Promise<Row[] | string>> = {
  replay: () => replayRows(values.recording),
  queue: queueRows,
  preview: previewRows,
  frames: frameRows,
  launch: launchRows,
};

function print({ work, measured, unit, target }: Row): void {
  const [met, goal] =
    'most' in target
      ? [measured <= target.most, `at most ${target.most}`]
      : [measured >= target.least, `at least ${target.least}`];
  console.log(
    `${met ? 'met   ' : 'MISSED'}  ${work.padEnd(60)} ${measured.toFixed(unit === 's' ? 2 : 1).padStart(7)} ${unit} (${goal})`,
  );
  if (!met) process.exitCode = 1;
}

const unknown = positionals.find((name) => !Object.hasOwn(GROUPS, name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". They are ${Object.keys(GROUPS).join(', ')}.`);
  process.exit(2);
}
const scratch = mkdtempSync(join(tmpdir(), 'stepscope-bench-'));
try {
  for (const [name, measure] of Object.entries(GROUPS)) {
    if (positionals.length > 0 && !positionals.includes(name)) continue;
    const rows = await measure(scratch);
    if (typeof rows === 'string') console.log(`skipped ${name}: ${rows}`);
    else rows.forEach(print);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
