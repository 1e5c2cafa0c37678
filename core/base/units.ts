/** Memory is in MiB everywhere, as in Slurm. */
export function formatMemory(mebibytes: number): string {
  if (mebibytes >= 1024 ** 2 && mebibytes % 1024 ** 2 === 0) return `${mebibytes / 1024 ** 2} TiB`;
  if (mebibytes >= 1024 && mebibytes % 1024 === 0) return `${mebibytes / 1024} GiB`;
  return `${mebibytes} MiB`;
}

/** "1 core", "2 cores". */
export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : plural}`;
