import * as z from 'zod';
import { LIMITS } from '../base/limits';
import { isUuid } from '../model/gpu-uuids';
import { DEVICE_FILE } from './plan';

const partsOfNode = z.int().min(1).max(LIMITS.cpusPerNode);

const gpuCores = z.array(z.string().nullable()).max(LIMITS.devicesPerNode).optional();

const listedGpuSchema = z.looseObject({
  cpus: z.string().nullable(),
  numa: z.int().min(0).nullable(),
  type: z.string().nullable(),
  links: z.array(z.int()).max(LIMITS.devicesPerNode).nullable(),
});

const listedSchema = z.looseObject({
  shape: z
    .looseObject({ sockets: partsOfNode, coresPerSocket: partsOfNode, threadsPerCore: partsOfNode })
    .refine((shape) => shape.sockets * shape.coresPerSocket * shape.threadsPerCore <= LIMITS.cpusPerNode, {
      error: `over the limit of ${LIMITS.cpusPerNode} CPUs`,
    })
    .optional(),
  memory: z.number().min(0).optional(),
  gpus: z.array(listedGpuSchema).max(LIMITS.devicesPerNode).optional(),
  gpuCores,
});

const deviceFile = z.string().regex(DEVICE_FILE, { error: 'not the path of one device file, such as /dev/nvidia0' });

const uuids = z
  .record(z.string(), z.string().refine(isUuid, { error: 'not a UUID that starts with GPU- or MIG-' }))
  .optional();

const migSchema = z.looseObject({
  profile: z.string().max(255),
  files: z.array(deviceFile).length(2).optional(),
  uuids,
});

const gpuSchema = z.looseObject({
  file: deviceFile.optional(),
  model: z.string().max(255).optional(),
  cores: z.string().optional(),
  links: z.array(z.int().min(-1)).max(LIMITS.devicesPerNode).optional(),
  uuids,
  mig: z.array(migSchema).max(LIMITS.migInstancesPerGpu).optional(),
});

const gpusSchema = z
  .array(gpuSchema)
  .max(LIMITS.devicesPerNode)
  .refine((gpus) => gpus.every(({ file }, place) => !file || gpus.findIndex((gpu) => gpu.file === file) === place), {
    error: 'two GPUs have one device file',
  })
  .refine(
    (gpus) => gpus.every(({ links }, place) => !links || (links.length === gpus.length && links.indexOf(-1) === place)),
    {
      error: 'links need a number for each GPU, with -1 for the GPU itself',
    },
  );

export const hardwareSchema = z.looseObject({
  nodes: z.string().optional(),
  nodeType: z.string().optional(),
  cpuNumbering: z.enum(['threads-last', 'threads-adjacent']).optional(),
  osCpus: z
    .array(
      z
        .int()
        .min(0)
        .max(LIMITS.cpusPerNode * 8),
    )
    .max(LIMITS.cpusPerNode)
    .optional(),
  sockets: partsOfNode.optional(),
  numaPerSocket: partsOfNode.optional(),
  l3PerSocket: partsOfNode.optional(),
  gpus: gpusSchema.optional(),
  gpuCores,
  listed: listedSchema.optional(),
});
