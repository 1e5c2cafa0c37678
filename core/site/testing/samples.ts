import { upTo } from '../../base/lists';

/** One make-believe node, as each tool describes it: 2 sockets of 2 cores of 2 threads, and a GPU on each socket. */
export const SLURM_CONF = `# A small site
ClusterName=small
KillWait=30
GresTypes=gpu
DefMemPerCPU=100
NodeName=DEFAULT Sockets=2 CoresPerSocket=2 \\
  ThreadsPerCore=2 RealMemory=8000
NodeName=g[01-03] Gres=gpu:a100:2
PartitionName=all Nodes=g[01-03] Default=YES
`;

export const GRES_CONF = `NodeName=g[01-03] Name=gpu Type=a100 File=/dev/nvidia0 Cores=0-1
NodeName=g[01-03] Name=gpu Type=a100 File=/dev/nvidia1 Cores=2-3
`;

export const CGROUP_CONF = 'ConstrainCores=yes\nConstrainDevices=yes\n';

export const SCONTROL = `NodeName=g01 Arch=x86_64 CoresPerSocket=2
   CPUAlloc=0 CPUEfctv=8 CPUTot=8 CPULoad=0.00
   AvailableFeatures=(null)
   Gres=gpu:a100:1(S:0),gpu:t4:1(S:1)
   RealMemory=8000 AllocMem=0 Sockets=2 Boards=1
   State=IDLE ThreadsPerCore=2 TmpDisk=0 Weight=1
   Partitions=all
`;

export const SCONTROL_JSON = JSON.stringify(
  {
    nodes: [
      {
        name: 'g01',
        sockets: 2,
        cores: 2,
        threads: 2,
        real_memory: 8000,
        gres: 'gpu:a100:1(S:0),gpu:t4:1(S:1)',
        features: [],
        partitions: ['all'],
      },
    ],
  },
  null,
  2,
);

export const SLURMD_C =
  'NodeName=g01 CPUs=8 Boards=1 SocketsPerBoard=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000\nUpTime=1-02:03:04\n';

/** The kernel numbers this node's CPUs round the sockets, so its ids are not Slurm's. */
export const LSCPU_P = `# CPU,Core,Socket,Node,,L1d,L1i,L2,L3\n${upTo(8)
  .map((cpu) => `${cpu},${cpu % 4},${cpu % 2},${cpu % 2},,0,0,0,${cpu % 2}\n`)
  .join('')}`;

export const LSCPU = `CPU(s):              8
Thread(s) per core:  2
Core(s) per socket:  2
Socket(s):           2
NUMA node(s):        2
NUMA node0 CPU(s):   0,2,4,6
NUMA node1 CPU(s):   1,3,5,7
`;

export const NVIDIA_TOPO = `\tGPU0\tGPU1\tNIC0\tCPU Affinity\tNUMA Affinity
GPU0\t X \tNV4\tSYS\t1,3,5,7\t1
GPU1\tNV4\t X \tPIX\t0,2,4,6\t0
NIC0\tSYS\tPIX\t X
`;

const cores = (socket: number): string =>
  [socket, socket + 2]
    .map(
      (cpu) =>
        `<object type="Core"><object type="PU" os_index="${cpu}"/><object type="PU" os_index="${cpu + 4}"/></object>`,
    )
    .join('\n');

const gpu = (bus: number): string =>
  `<object type="Bridge"><object type="PCIDev" pci_busid="0000:0${bus}:00.0" pci_type="0302 [10de:20b0]"/></object>`;

function hwloc(socket: (numa: string, cpuset: string, inside: string) => string): string {
  const sockets = ['0x00000055', '0x000000aa'].map((cpuset, index) =>
    socket(
      `<object type="NUMANode" cpuset="${cpuset}" local_memory="4194304000"`,
      cpuset,
      cores(index) + gpu(2 - index),
    ),
  );
  return `<?xml version="1.0"?>\n<topology>\n<object type="Machine" cpuset="0x000000ff">\n${sockets.join('\n')}\n</object>\n</topology>\n`;
}

export const HWLOC_1 = hwloc(
  (numa, cpuset, inside) => `${numa}><object type="Socket" cpuset="${cpuset}">${inside}</object></object>`,
);
export const HWLOC_2 = hwloc(
  (numa, cpuset, inside) => `<object type="Package" cpuset="${cpuset}">${numa}/>${inside}</object>`,
);

export const NVIDIA_LIST = `GPU 0: NVIDIA A100-SXM4-80GB (UUID: GPU-0a1b2c3d-0000-4000-8000-000000000000)
  MIG 3g.40gb     Device  0: (UUID: MIG-0a1b2c3d-0000-5000-8000-0000000000a0)
  MIG 1g.10gb     Device  1: (UUID: MIG-0a1b2c3d-0000-5000-8000-0000000000a1)
GPU 1: NVIDIA A100-SXM4-80GB (UUID: GPU-0a1b2c3d-0000-4000-8000-000000000001)
`;

const queriedInstance = (index: number, gpuInstance: number): string => `    MIG Device
        Index                             : ${index}
        GPU Instance ID                   : ${gpuInstance}
        Compute Instance ID               : 0
`;

const queriedGpu = (bus: string, place: number, minor: number, instances = ''): string => `GPU 00000000:${bus}:00.0
    Product Name                          : NVIDIA A100-SXM4-80GB
    Product Architecture                  : Ampere
    MIG Mode
        Current                           : ${instances ? 'Enabled' : 'Disabled'}
${instances}    GPU UUID                              : GPU-0a1b2c3d-0000-4000-8000-00000000000${place}
    Minor Number                          : ${minor}
    Processes                             : None
`;

/** The same node, with most fields left out. Its files are not in the order of the bus. */
export const NVIDIA_QUERY = `
==============NVSMI LOG==============

Driver Version                            : 550.54.15

Attached GPUs                             : 2
${queriedGpu('17', 0, 1, queriedInstance(0, 2) + queriedInstance(1, 9))}
${queriedGpu('CA', 1, 0)}`;
