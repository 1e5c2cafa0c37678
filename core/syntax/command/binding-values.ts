import { LIMITS } from '../../base/limits';
import { filled } from '../../base/lists';
import { DEFAULT_CPU_BINDING, type CpuBinding, type GresBinding, type MemoryBinding } from '../../model/binding';
import type { OptionValues } from '../../model/options';
import { allOrNull, type ValueReader } from './values';

/** A list such as `0*2,1`, with its repeats written out. */
function repeated<T>(list: string | undefined, readItem: (text: string) => T | null): T[] | null {
  const items: (T | null)[] = [];
  for (const item of (list ?? '').split(',').filter(Boolean)) {
    const [, value = '', times = '1'] = /^([^*]*)(?:\*([1-9]\d{0,4}))?$/.exec(item) ?? [];
    if (items.length > LIMITS.cpusPerNode * 8) return null;
    items.push(...filled(Number(times), readItem(value)));
  }
  return allOrNull(items);
}

const readId = (text: string): number | null => (/^(\d{1,5}|0x[\da-f]{1,4})$/i.test(text) ? Number(text) : null);

const readMask = (text: string): bigint | null =>
  /^(0x)?[\da-f]{1,2048}$/i.test(text) ? BigInt(`0x${text.replace(/^0x/i, '')}`) : null;

/** Commas part words, but not the values of a list. */
const bindingWords = (text: string): string[] => text.toLowerCase().split(/;|,(?!(?:0x)?[\da-f]+(?:[,*]|$)|\d)/);

const CHATTER = /^(q|quiet|v|verbose)$/;

function cpuBindWord(word: string): Partial<CpuBinding> | null {
  const [, kind, domain, list] = /^(map|mask)_?(cpu|ldom)[:=](.*)$/.exec(word) ?? [];
  const level = /^(thread|core|socket|ldom)s?$/.exec(word)?.[1];
  if (level) return { level: `${level}s` as CpuBinding['level'] };
  if (word === 'no' || word === 'none') return { explicit: { form: 'none' } };
  if (word === 'rank_ldom') return { explicit: { form: word } };
  if (word === 'one_thread') return { oneThreadPerCore: true };
  if (word === 'rank') return { byRank: true };
  if (CHATTER.test(word)) return {};
  const ids = kind === 'map' ? repeated(list, readId) : null;
  const masks = kind === 'mask' ? repeated(list, readMask) : null;
  if (ids) return { explicit: { form: domain === 'cpu' ? 'map_cpu' : 'map_ldom', ids } };
  return masks && { explicit: { form: domain === 'cpu' ? 'mask_cpu' : 'mask_ldom', masks } };
}

export const cpuBinding: ValueReader<CpuBinding> = {
  expects:
    'none, threads, cores, sockets, ldoms, rank_ldom, map_cpu:LIST, mask_cpu:LIST, map_ldom:LIST or mask_ldom:LIST',
  choices: [
    'none',
    'threads',
    'cores',
    'sockets',
    'ldoms',
    'rank',
    'rank_ldom',
    'map_cpu:',
    'mask_cpu:',
    'map_ldom:',
    'mask_ldom:',
    'verbose',
  ],
  read: (text) =>
    allOrNull(bindingWords(text).map(cpuBindWord))?.reduce<CpuBinding>(
      (all, part) => ({ ...all, ...part }),
      DEFAULT_CPU_BINDING,
    ) ?? null,
};

export const memoryBinding: ValueReader<MemoryBinding> = {
  expects: 'none, rank, local, map_mem:LIST or mask_mem:LIST',
  choices: ['none', 'rank', 'local', 'prefer', 'map_mem:', 'mask_mem:'],
  read(text) {
    const all = bindingWords(text).filter((word) => !CHATTER.test(word) && !/^(no)?sort$/.test(word));
    const prefer = all.some((word) => /^p(refer)?$/.test(word));
    const word = all.findLast((other) => !/^p(refer)?$/.test(other)) ?? 'none';
    if (word === 'no' || word === 'none') return { form: 'none', prefer };
    if (word === 'rank' || word === 'local') return { form: word, prefer };
    const [, kind, list] = /^(map|mask)_?mem[:=](.*)$/.exec(word) ?? [];
    const ids = kind === 'map' ? repeated(list, readId) : null;
    const masks = kind === 'mask' ? repeated(list, readMask) : null;
    return ids ? { form: 'map_mem', ids, prefer } : masks && { form: 'mask_mem', masks, prefer };
  },
};

function gresBinding(name: string, text: string): GresBinding | null {
  const [form, list] = text
    .toLowerCase()
    .replace(/^verbose,?/, '')
    .split(':');
  if (form === 'none' || form === 'closest') return { name, form };
  if (form === '') return { name, form: 'none' };
  if (form === 'single' || form === 'per_task')
    return /^[1-9]\d{0,8}$/.test(list ?? '') ? { name, form, count: Number(list) } : null;
  const ids = form === 'map' || form === 'map_gpu' ? repeated(list, readId) : null;
  const masks = form === 'mask' || form === 'mask_gpu' ? repeated(list, readMask) : null;
  return ids ? { name, form: 'map', ids } : masks && { name, form: 'mask', masks };
}

export const gpuBinding: ValueReader<GresBinding[]> = {
  expects: 'closest, none, single:N, per_task:N, map_gpu:LIST or mask_gpu:LIST',
  choices: ['closest', 'none', 'single:1', 'per_task:1', 'map_gpu:', 'mask_gpu:'],
  read: (text) => allOrNull([text === '' ? null : gresBinding('gpu', text)]),
};

export const tresBinding: ValueReader<GresBinding[]> = {
  expects: 'gres/NAME:BINDING, such as gres/gpu:closest, joined by +',
  choices: gpuBinding.choices?.map((choice) => `gres/gpu:${choice.replace('_gpu', '')}`),
  read: (text) =>
    allOrNull(
      text.split('+').map((part) => {
        const [, name, binding = ''] = /^(?:gres[/:])?([\w.-]+):(.+)$/.exec(part) ?? [];
        return name === undefined ? null : gresBinding(name, binding);
      }),
    ),
};

export const acceleratorBinding: ValueReader<OptionValues['accel-bind']> = {
  expects: 'letters out of g, n and v',
  choices: ['g', 'n', 'gn'],
  read: (text) => (/^[gnv]+$/.test(text) ? { gpu: text.includes('g'), nic: text.includes('n') } : null),
};
