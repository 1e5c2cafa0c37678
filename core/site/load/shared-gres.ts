import * as Bits from '../../base/bitmap';
import { at, groupBy, sum, sumBy } from '../../base/lists';
import type { GresDevice, NodeGres } from '../../model/gres';
import { formatGresList, parseGresList } from '../../syntax/config/gres-list';
import type { Pair } from '../../syntax/config/statements';
import type { NodeFix } from './findings';
import type { GresLine } from './gres-lines';
import { declarationFix, report, type GresSite } from './gres-site';

/** The later GPUs take the remainder. */
export function spreadEvenly(total: number, gpus: readonly unknown[]): number[] {
  return gpus.map(
    (_, index) => Math.floor(total / gpus.length) + (index >= gpus.length - (total % gpus.length) ? 1 : 0),
  );
}

function sharesByFile(lines: readonly GresLine[], gpus: readonly GresDevice[]): number[] {
  return gpus.map(({ files }) => {
    const line = lines.find(({ devices }) => devices.some((paths) => paths.join() === files.join()));
    return line ? Math.floor(line.count / line.devices.length) : 0;
  });
}

/** Lays a node's MPS shares or shards over its GPUs. */
export function shareGpus(site: GresSite, shared: NodeGres, gpus: NodeGres | undefined, declaration: Pair): NodeGres[] {
  const { name } = shared;
  const { findings } = site;
  const redeclare = (count: number): NodeFix =>
    declarationFix(
      site,
      formatGresList(
        parseGresList(declaration.value).flatMap((item) =>
          item.name !== name ? [item] : count > 0 ? [{ ...item, count }] : [],
        ),
      ),
    );
  if (!gpus?.devices.length) {
    report(
      site,
      'error',
      'shared-without-gpu',
      declaration,
      `${name} shares out GPUs, and this node has none.`,
      redeclare(0),
    );
    return [];
  }
  // Where slurm.conf gives the shares a type, Slurm passes over the lines without it.
  const isDeclared = ({ type }: GresLine): boolean =>
    shared.types.length === 0 || shared.types.some((declared) => declared.name === type);
  const lines = site.lines.filter((line) => line.name === name && isDeclared(line));
  if (shared.types.length > 1 && lines.length === 0)
    findings.error(
      'shared-types',
      declaration,
      `Several types of ${name} each need a line of gres.conf with Type and File.`,
    );
  const byFile = lines.some(({ devices }) => devices.length > 0);
  const shares = byFile ? sharesByFile(lines, gpus.devices) : spreadEvenly(shared.count, gpus.devices);
  const listed = byFile || lines.length === 0 ? sum(shares) : sumBy(lines, ({ count }) => count);
  if (listed < shared.count) {
    const message = `Gres= declares ${shared.count} of ${name}, and gres.conf puts ${listed} on the node’s GPUs.`;
    report(
      site,
      'error',
      'gres-count-low',
      declaration,
      message,
      shared.types.length > 1 ? undefined : redeclare(listed),
    );
  }
  // Shares that are spread over the GPUs do not take over their UUIDs.
  const devices = gpus.devices.map((gpu, index) => ({
    ...gpu,
    links: null,
    count: at(shares, index),
    hasUuid: gpu.hasUuid && byFile,
  }));
  for (const { name: type, count } of shared.types) {
    const found = sumBy(devices, (device) => (device.type === type ? device.count : 0));
    if (found < count && (listed >= shared.count || shared.types.length > 1))
      report(
        site,
        'error',
        'gres-count-low',
        declaration,
        `Gres= declares ${count} of ${name}:${type}, and the node’s ${type} GPUs get ${found}.`,
      );
  }
  const flags = lines.flatMap((line) => line.flags ?? []);
  // MPS shares one GPU at a time unless a line says otherwise. See autodetect/mps-no-line-plain.
  const oneAtATime = flags.includes('one_sharing') || (name === 'mps' && !flags.includes('all_sharing'));
  return [
    {
      ...shared,
      devices,
      types: [...groupBy(devices, ({ type }) => type)].flatMap(([type, same]) =>
        type === null ? [] : [{ name: type, count: sumBy(same, ({ count }) => count) }],
      ),
      groups: devices.map(({ index, type, count }) => ({
        type,
        count,
        devices: Bits.of([index]),
        cores: at(gpus.groups, index).cores,
      })),
      sharing: oneAtATime ? 'one' : 'all',
      vendors: gpus.vendors,
      namesByUuid: gpus.namesByUuid,
      bindsByNodeIndex: flags.includes('env_uuid'),
      orderAssumed: gpus.orderAssumed,
    },
  ];
}
