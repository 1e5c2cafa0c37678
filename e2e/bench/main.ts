import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { ROOT } from '../../scripts/paths';
import { backfillRows, floodRows, previewRows, queueRows, replayRow, type Row } from './core-rows';
import { frameRows } from './frame-rows';
import { launchRows } from './launch-rows';
import { upgradeRows } from './upgrade-rows';

const RECORDINGS = ['scale', 'scale-backfill', 'scale-tree', 'scale-block'].map((name) =>
  join(ROOT, `e2e/cases/${name}.jsonl`),
);

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { recording: { type: 'string', multiple: true, default: RECORDINGS } },
});

const GROUPS: Record<string, (scratch: string) => Row[] | Promise<Row[] | string>> = {
  replay: () => values.recording.map(replayRow),
  queue: queueRows,
  backfill: backfillRows,
  flood: floodRows,
  preview: previewRows,
  upgrade: upgradeRows,
  frames: frameRows,
  launch: launchRows,
};

function print({ work, measured, unit, target }: Row): void {
  const [met, goal] =
    'most' in target
      ? [measured <= target.most, `at most ${target.most}`]
      : [measured >= target.least, `at least ${target.least}`];
  console.log(
    `${met ? 'met   ' : 'MISSED'}  ${work.padEnd(72)} ${measured.toFixed(unit === 's' ? 2 : 1).padStart(7)} ${unit} (${goal})`,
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
    // The flood takes minutes, so it runs only when it is named.
    if (positionals.length > 0 ? !positionals.includes(name) : name === 'flood') continue;
    const rows = await measure(scratch);
    if (typeof rows === 'string') console.log(`skipped ${name}: ${rows}`);
    else rows.forEach(print);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
