import { defined } from '../../base/data';
import { formatHostlist } from '../../base/hostlist';
import { at, groupBy, upTo } from '../../base/lists';
import { newPlan } from '../../plan/catalogue';
import type { ClusterSource, Files, HardwareFacts, ListedGpu } from '../../plan/plan';
import { formatGresList } from '../../syntax/config/gres-list';
import { writeLine } from '../../syntax/config/text-edits';
import { widenToSocket } from '../load/gres-affinity';
import { coresBeside, type Layout } from './gpu-cores';
import { impliedShape } from './implied-shape';
import { layoutOf, numberingFacts, rangesOf } from './listed-facts';
import type { Site } from './taken';

const PLAIN_SHAPE = { sockets: 1, coresPerSocket: 8, threadsPerCore: 1 };
const PLAIN_MEMORY = 65_536;

interface DrawnType {
  readonly facts: HardwareFacts;
  readonly nodeLine: string;
  readonly gresLines: string;
}

/** Neighbours with the same key, as places in the list. */
function runsOf(keys: readonly unknown[]): number[][] {
  let run = 0;
  return [...groupBy(upTo(keys.length), (place) => (keys[place] === keys[place - 1] ? run : ++run)).values()];
}

/** Slurm wants a type on every GPU or on none, and numbers GPUs type by type. */
function typesOf(gpus: readonly ListedGpu[]): (string | null)[] {
  const types = gpus.map(({ type }) => type);
  return types.includes(null) || runsOf(types).length > new Set(types).size ? types.map(() => null) : types;
}

function drawType(given: HardwareFacts): DrawnType {
  const { nodes = '', listed: { shape, memory = PLAIN_MEMORY, gpus = [] } = {} } = given;
  const implied = shape ? null : impliedShape(gpus);
  const layout: Layout = implied ?? layoutOf(shape ?? PLAIN_SHAPE, given);
  const near = coresBeside(gpus, layout);
  const types = typesOf(gpus);
  const lines = gpus.map(({ links }, gpu) => ({
    Cores: rangesOf(near[gpu] && widenToSocket(near[gpu], layout)),
    Links: links?.join(',') ?? null,
  }));
  const declared = runsOf(types).map((run) => ({
    name: 'gpu',
    type: types[at(run, 0)] ?? null,
    count: run.length,
    noConsume: false,
  }));
  return {
    facts: defined({
      ...given,
      ...(implied && { numaPerSocket: implied.numaPerSocket, ...numberingFacts(implied, implied.osCpus) }),
      gpus: given.gpus?.map((gpu, place) => defined({ ...gpu, cores: rangesOf(near[place]) ?? undefined })),
      gpuCores: gpus.length > 0 && !given.gpus ? near.map(rangesOf) : undefined,
    }),
    nodeLine: writeLine({
      NodeName: nodes,
      Sockets: String(layout.sockets),
      CoresPerSocket: String(layout.coresPerSocket),
      ThreadsPerCore: String(layout.threadsPerCore),
      RealMemory: String(memory),
      Gres: formatGresList(declared) || null,
    }),
    gresLines: runsOf(lines.map((line, gpu) => JSON.stringify([line, types[gpu]])))
      .map((run) => {
        const File = formatHostlist(run.map((gpu) => given.gpus?.[gpu]?.file ?? `/dev/nvidia${gpu}`));
        return writeLine({
          NodeName: nodes,
          Name: 'gpu',
          Type: types[at(run, 0)] ?? null,
          File,
          ...at(lines, at(run, 0)),
        });
      })
      .join(''),
  };
}

/** A new plan's cluster, with a node type for each entry in place of its own. */
export function drawStandIn(entries: readonly HardwareFacts[]): ClusterSource {
  const blank = newPlan().cluster;
  if (entries.length === 0) return blank;
  const types = entries.map(drawType);
  const gresConf = types.map(({ gresLines }) => gresLines).join('');
  const nodeLines = (gresConf && 'GresTypes=gpu\n') + types.map(({ nodeLine }) => nodeLine).join('');
  const slurmConf = (blank.files['slurm.conf'] ?? '').replace(/^NodeName=.*\n/m, () => nodeLines);
  return {
    files: { ...blank.files, 'slurm.conf': slurmConf, 'gres.conf': gresConf },
    hardware: types.map(({ facts }) => facts),
  };
}

export const haveSameText = (a: Files, b: Files): boolean =>
  Object.keys({ ...a, ...b }).every((name) => (a[name] ?? '') === (b[name] ?? ''));

/** Whether the files hold nothing of anyone's: they are a new plan's, or just what listings drew on one. */
export function isStandIn({ cluster: { files, hardware }, siteFiles }: Site): boolean {
  if (siteFiles || hardware.some(({ listed }) => !listed)) return false;
  return haveSameText(files, {}) || haveSameText(files, drawStandIn(hardware).files);
}
