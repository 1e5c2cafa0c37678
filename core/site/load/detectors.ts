import type { GpuVendor } from '../../model/gres';

/** What one value of `AutoDetect` finds out about a node's GPUs. */
export interface Detector {
  readonly name: string;
  /** Whose variables its GPUs set, unless `Flags=` says otherwise. */
  readonly vendors: readonly GpuVendor[];
  /** The device file of the first GPU, which the others count on from. */
  readonly firstFile: readonly [stem: string, number: number];
  /** With `real` and `empty` links, each GPU's place on the PCI bus is known, and Slurm numbers them by it. */
  readonly links: 'real' | 'empty' | 'none';
  /** `checked` holds `Cores=` against what is found; `found` replaces it unread. */
  readonly cores: 'checked' | 'found' | 'none';
  readonly findsUuids: boolean;
  readonly findsMig: boolean;
}

export const NVML: Detector = {
  name: 'nvml',
  vendors: ['nvidia'],
  firstFile: ['/dev/nvidia', 0],
  links: 'real',
  cores: 'checked',
  findsUuids: true,
  findsMig: true,
};

const PLAIN = { findsUuids: false, findsMig: false, links: 'empty', cores: 'checked' } as const;

export const DETECTORS: readonly Detector[] = [
  NVML,
  { ...NVML, name: 'nvidia', links: 'none', cores: 'found', findsMig: false },
  { ...PLAIN, name: 'rsmi', vendors: ['amd'], firstFile: ['/dev/dri/renderD', 128] },
  { ...PLAIN, name: 'oneapi', vendors: ['intel'], firstFile: ['/dev/dri/card', 0] },
  { ...PLAIN, name: 'nrt', vendors: [], firstFile: ['/dev/neuron', 0], links: 'real', cores: 'none' },
];

/** The types that tell of another vendor than NVIDIA. */
const TYPES_OF = new Map([
  ['rsmi', /(^|[:_])(mi\d|amd|radeon|instinct)/i],
  ['oneapi', /intel|pvc/i],
]);

/** `AutoDetect=full` takes the first detector that finds a GPU, which only the GPUs' files or types can tell of. */
export const likelyDetector = (files: readonly string[], types: string): Detector =>
  DETECTORS.find(({ firstFile: [stem] }) => files.some((file) => file.startsWith(stem))) ??
  DETECTORS.find(({ name }) => TYPES_OF.get(name)?.test(types)) ??
  NVML;
