import { defined } from '../../base/data';
import { at, groupBy } from '../../base/lists';
import type { GpuFacts, Uuids } from '../../plan/plan';

/**
 * The hardware that a recording's fake_gpus.conf describes. Slurm reads that file in place of asking a driver, on every
 * node alike: `model|CPUs|cores|links|files|UUID|flags`, a line for each GPU or MIG instance in the order of the bus.
 */
export function readFakeGpus(text: string, nodes: readonly string[]): GpuFacts[] {
  const rows = text
    .split('\n')
    .filter((line) => /^[^#\s]/.test(line))
    .map((line) => {
      const [model = '', , cores, links, files = '', uuid] = line
        .split('|')
        .map((cell) => (cell === '(null)' ? undefined : cell));
      const uuids: Uuids | undefined = uuid ? Object.fromEntries(nodes.map((node) => [node, uuid])) : undefined;
      return { model, cores, links: links?.split(',').map(Number), files: files.split(','), uuids };
    });
  return [...groupBy(rows, ({ files }) => at(files, 0))].map(([file, own]) => {
    const { model, cores, links, files, uuids } = at(own, 0);
    if (files.length === 1) return defined({ file, model, cores, links, uuids, mig: [] });
    const mig = own.map((row) =>
      defined({ profile: row.model.replace(/.*_/, ''), files: row.files.slice(1), uuids: row.uuids }),
    );
    return defined({ file, model: model.replace(/_[^_]*$/, ''), cores, mig });
  });
}
