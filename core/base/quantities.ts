const BINARY_SUFFIXES = 'kmgtp';

/** In seconds. */
export const DAY = 86_400;

/** Slurm's number for no time limit, which it multiplies and divides like any other. */
export const UNLIMITED_MINUTES = 0xffff_ffff;

/** "4", "4k" or "2G", in powers of 1024, as GRES counts are written. */
export function parseCount(text: string): number | null {
  const [, digits, suffix, unit] = /^(\d+)(?:([kmgtp])(i?b)?)?$/i.exec(text) ?? [];
  if (digits === undefined) return null;
  const base = unit?.toLowerCase() === 'b' ? 1000 : 1024;
  const count = Number(digits) * base ** (suffix ? BINARY_SUFFIXES.indexOf(suffix.toLowerCase()) + 1 : 0);
  return Number.isSafeInteger(count) ? count : null;
}

/** "500", "64G" or "1TB", in MiB; kibibytes round up. */
export function parseMebibytes(text: string): number | null {
  const [, digits, suffix = 'm'] = /^(\d+)(?:([kmgt])b?)?$/i.exec(text) ?? [];
  if (digits === undefined) return null;
  const mebibytes = Math.ceil(Number(digits) * 1024 ** (BINARY_SUFFIXES.indexOf(suffix.toLowerCase()) - 1));
  return Number.isSafeInteger(mebibytes) ? mebibytes : null;
}

/** Slurm's time forms (M, M:S, H:M:S, D-H, D-H:M, D-H:M:S), in seconds; Infinity is unlimited. */
export function parseDuration(text: string): number | null {
  if (/^(-1|infinite|unlimited)$/i.test(text)) return Infinity;
  const [, days, clock] = /^(?:(\d{1,6})-)?(\d{1,9}(?::\d{1,9}){0,2})$/.exec(text) ?? [];
  if (clock === undefined) return null;
  const parts = clock.split(':').map(Number);
  const [hours = 0, minutes = 0, seconds = 0] = days !== undefined || parts.length === 3 ? parts : [0, ...parts];
  return ((Number(days ?? 0) * 24 + hours) * 60 + minutes) * 60 + seconds;
}

/** Time limits are whole minutes, rounded up. */
export function parseMinutes(text: string): number | null {
  const seconds = parseDuration(text);
  return seconds === null ? null : Math.ceil(seconds / 60);
}

const twoDigits = (value: number): string => String(value).padStart(2, '0');

/** As squeue prints it ("4:05", "1:04:05", "2-01:04:05"); `full` always gives the hours, as scontrol does. */
export function formatDuration(seconds: number, full = false): string {
  if (!Number.isFinite(seconds)) return 'UNLIMITED';
  const whole = Math.floor(seconds);
  const [days, hours, minutes] = [
    Math.floor(whole / 86400),
    Math.floor(whole / 3600) % 24,
    Math.floor(whole / 60) % 60,
  ];
  const tail = `${twoDigits(minutes)}:${twoDigits(whole % 60)}`;
  if (days > 0) return `${days}-${twoDigits(hours)}:${tail}`;
  if (full) return `${twoDigits(hours)}:${tail}`;
  return hours > 0 ? `${hours}:${tail}` : `${minutes}:${twoDigits(whole % 60)}`;
}
