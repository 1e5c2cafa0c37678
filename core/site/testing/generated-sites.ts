import { randomLcg } from 'd3-random';
import { formatHostlist } from '../../base/hostlist';
import { upTo } from '../../base/lists';
import type { ClusterSource } from '../../plan/plan';

export function chanceOf(seed: number) {
  const random = randomLcg((Math.imul(seed + 1, 0x9e3779b1) >>> 0) / 2 ** 32);
  const below = (count: number) => Math.floor(random() * count);
  return {
    below,
    oneIn: (count: number) => below(count) === 0,
    of: <T>(items: readonly T[]) => items[below(items.length)],
  };
}
export type Chance = ReturnType<typeof chanceOf>;

const line = (...words: unknown[]) => words.filter(Boolean).join(' ');

/** GPUs as sites write them: untyped, typed, mixed, MIG, linked, detected, shared, or listed and not all counted. */
function gpusFor({ of, oneIn }: Chance, sockets: number, cores: number) {
  const near = (gpu: number, count: number) => {
    const socket = Math.floor((gpu * sockets) / count);
    return `Cores=${socket * cores}-${socket * cores + cores - 1}`;
  };
  const tied = !oneIn(3);
  const flags = oneIn(4) && 'Flags=nvidia_gpu_env';
  const listed = (type: string | null, files: string, gpu: number, ...more: string[]) =>
    line('Name=gpu', type && `Type=${type}`, `File=/dev/nvidia${files}`, tied && near(gpu, 4), ...more, flags);
  const instance = (cap: number) =>
    line(
      `Name=gpu Type=3g.20gb MultipleFiles=/dev/nvidia2,/dev/nvidia-caps/nvidia-cap${cap},/dev/nvidia-caps/nvidia-cap${cap + 1}`,
      tied && near(2, 4),
      flags,
    );
  const rows = ['-1,2,0,1', '2,-1,1,0', '0,1,-1,2', '1,0,2,-1'];
  const halves = (type: string | null, ...more: string[]) => [
    listed(type, '[0-1]', 0, ...more),
    listed(type, '[2-3]', 2, ...more),
  ];
  const perGpu = (name: string) =>
    upTo(4).map((gpu) => `Name=${name} File=/dev/nvidia${gpu} Count=${gpu < 2 ? 100 : 200}`);
  return of([
    { gres: 'gpu:4', lines: halves(null) },
    { gres: 'gpu:4', lines: halves('v100', 'Count=2') },
    { gres: 'gpu:a100:4', lines: upTo(4).map((gpu) => listed('a100', String(gpu), gpu, `Links=${rows[gpu]}`)) },
    { gres: 'gpu:t4:1,gpu:a40:2', lines: [listed('a40', '[0-1]', 0), listed('t4', '2', 2)] },
    { gres: 'gpu:a100:2,gpu:3g.20gb:2', lines: [listed('a100', '[0-1]', 0), instance(282), instance(291)] },
    { gres: 'gpu:h100:4', lines: ['AutoDetect=nvml'], detected: true },
    { gres: 'gpu:l40:3', lines: halves('l40') },
    { gres: 'gpu:4,shard:16', lines: [...halves(null), ...(oneIn(2) ? ['Name=shard Count=16'] : [])] },
    { gres: 'gpu:4,mps:600', lines: [...halves(null), ...perGpu('mps')] },
    { gres: 'scratch:2K,gpu:a30:4', lines: [...halves('a30'), 'Name=scratch Count=2K Flags=CountOnly'] },
  ]);
}

function family(chance: Chance, stem: string, subnet: number, hasGpus: boolean) {
  const { below, oneIn, of } = chance;
  const names = upTo(2 + below(4)).map((number) => `${stem}0${number + 1}`);
  const [sockets, cores, threads] = [of([1, 2, 2, 4]), of([4, 8]), of([1, 2])];
  const shape = line(
    of([false, `CPUs=${sockets * cores * threads}`, `CPUs=${sockets * cores}`]),
    oneIn(3) ? `Boards=1 SocketsPerBoard=${sockets}` : `Sockets=${sockets}`,
    `CoresPerSocket=${cores} ThreadsPerCore=${threads}`,
  );
  const gpus = hasGpus ? gpusFor(chance, sockets, cores) : null;
  const own = line(
    `RealMemory=${of([16000, 32000])}`,
    gpus && `Gres=${gpus.gres}`,
    oneIn(2) && `${of(['Feature', 'Features'])}=${stem},ib`,
    oneIn(3) && 'Weight=10',
    oneIn(5) && of(['CoreSpecCount=1', 'CpuSpecList=0-1', 'MemSpecLimit=512']),
  );
  const addressed = oneIn(2);
  const parts = of([[names], [names], [names.slice(0, 1), names.slice(1)], names.map((name) => [name])]);
  const addresses = (part: string[]) =>
    addressed &&
    line(
      `NodeAddr=${formatHostlist(part.map((name) => `10.0.${subnet}.${names.indexOf(name) + 11}`))}`,
      `NodeHostname=${formatHostlist(part.map((name) => `host-${name}`))}`,
      `Port=${formatHostlist(part.map((name) => `${17000 + subnet * 10 + names.indexOf(name)}`))}`,
    );
  return { names, shape, own, gpus, parts, addresses, sockets, cores };
}

function partitionLines({ below, oneIn, of }: Chance, families: { names: string[] }[]) {
  const all = families.flatMap(({ names }) => names);
  const some = () => formatHostlist(all.filter(() => oneIn(2))) || all[0];
  const whole = () => formatHostlist(of(families).names);
  const lists = [some, some, whole, () => 'ALL', () => 'rack', () => `fast,${whole()}`, () => null];
  const defaults = ['DefMemPerCPU=500', 'DefMemPerNode=2000', 'DefCpuPerGPU=2', 'DefMemPerGPU=1000', null, null];
  const count = 3 + below(4);
  const home = below(count);
  return [
    `NodeSet=rack Nodes=${of([some, whole])()}`,
    'NodeSet=fast Feature=ib',
    ...(oneIn(3) ? [`DownNodes=${all.at(-1)} State=DRAIN Reason="bad DIMM"`] : []),
    line('PartitionName=DEFAULT MaxTime=2-00:00:00', `Nodes=${whole()}`),
    ...upTo(count).map((place) => {
      const list = of(lists)();
      return line(`PartitionName=p${place}`, list && `Nodes=${list}`, place === home && 'Default=YES', of(defaults));
    }),
  ];
}

/** A site as admins write one: DEFAULT lines, includes, addresses, NodeSets, overlapping partitions and mixed GPUs. */
export function generateSite(seed: number): ClusterSource {
  const chance = chanceOf(seed);
  const { below, oneIn } = chance;
  const stems = ['gpu', 'cpu', 'viz', 'big'].slice(0, 2 + below(3));
  const families = stems.map((stem, place) => family(chance, stem, place, stem !== 'cpu'));
  // What a DEFAULT line sets holds from there on, so the one family that has such a line comes last.
  const nodes = families.flatMap(({ parts, shape, own, addresses }, place) => {
    const inherits = place === families.length - 1 && !oneIn(3);
    return [
      `# ${stems[place]} nodes`,
      ...(inherits ? [`NodeName=DEFAULT ${shape} \\\n  ${own}`] : []),
      ...parts.map((part) => line(`NodeName=${formatHostlist(part)}`, addresses(part), !inherits && `${shape} ${own}`)),
    ];
  });
  const withGpus = families.filter(({ gpus }) => gpus);
  const general = withGpus.length === 1 && oneIn(2);
  const gres = withGpus.flatMap(({ names, parts, gpus }) =>
    (general || oneIn(2) ? [names] : parts).flatMap((part) =>
      gpus.lines.map((own) => line(!general && `NodeName=${formatHostlist(part)}`, own)),
    ),
  );
  const hardware = families.flatMap(({ names, sockets, cores, gpus }) => {
    const gpuCores = upTo(4).map((gpu) => String(Math.floor((gpu * sockets * cores) / 4)));
    return oneIn(2) ? [] : [{ nodes: formatHostlist(names), numaPerSocket: 2, ...(gpus?.detected && { gpuCores }) }];
  });
  let comments = 0;
  const lineBreak = oneIn(6) ? '\r\n' : '\n';
  const text = (lines: string[]) =>
    lines.map((own) => `${own}${oneIn(5) ? ` # note ${++comments}` : ''}\n`.replaceAll('\n', lineBreak)).join('');
  const included = oneIn(2);
  const settings = [
    'SelectType=select/cons_tres',
    'SelectTypeParameters=CR_Core_Memory',
    'GresTypes=gpu,mps,shard,scratch',
    oneIn(3) ? 'DefMemPerNode=1000' : 'DefMemPerCPU=200',
  ];
  const main = text([...settings, ...(included ? ['Include nodes.conf'] : nodes), ...partitionLines(chance, families)]);
  return {
    files: {
      'slurm.conf': oneIn(4) ? main.trimEnd() : main,
      'gres.conf': text(gres),
      ...(included && { 'nodes.conf': text(nodes) }),
    },
    hardware,
  };
}
