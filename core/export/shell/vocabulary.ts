import { words } from '../../base/spelling';

const SHELL_WORDS =
  words(`cut echo expr false head hostname hostnames let nproc paste scontrol sed seq show sleep tail test true
  UNKNOWN`);

/** `$name` and `${name`, up to the end of the name. */
const REFERENCE = /\$(?:\{[#!]?)?([a-z_]\w*|\d|[@*!#])/gi;
/** Where a bare word names a variable. */
const ARITHMETIC = /\(\(.*?\)\)|(?<=\$\{[#!]?\w+)\[[^\]]*\]/g;
const BARE_NAME = /(?<![\w$])[a-z_]\w*/gi;
const TOKEN = /[\p{L}\p{N}]+/gu;
/** A count with its unit, or a short flag such as -n1 or -eq. */
const TOO_SHORT_TO_TELL = /^(\d{1,6}[a-z]{0,2}|[a-z]{1,2}\d{0,3})$/i;
const ADDRESS = /\d\.\d+\.\d/;

/** The variables that a piece of shell text reads. */
export function referencesIn(text: string): Set<string> {
  const bare = (text.match(ARITHMETIC) ?? []).flatMap((sum) => sum.match(BARE_NAME) ?? []);
  return new Set([...Array.from(text.matchAll(REFERENCE), ([, name = '']) => name), ...bare]);
}

/**
 * The words that go anyway: those of the Slurm commands as they are shared. A piece of a script is copied only if it is
 * made of these, numbers and variables' names, so that copying it tells nothing more.
 */
export class Vocabulary {
  private readonly tokens = new Set(SHELL_WORDS);

  learn(text: string): void {
    for (const token of text.match(TOKEN) ?? []) this.tokens.add(token);
  }

  coversValue(value: string): boolean {
    if (ADDRESS.test(value) || /[\p{Cc}\p{Co}]/u.test(value)) return false;
    return (value.match(TOKEN) ?? []).every((token) => TOO_SHORT_TO_TELL.test(token) || this.tokens.has(token));
  }

  covers(shellText: string): boolean {
    const literal = shellText.replace(ARITHMETIC, (sum) => sum.replace(BARE_NAME, ' ')).replace(REFERENCE, ' ');
    // A Slurm command inside a word has arguments of its own.
    return !/\s#|(\$\(|`).*\b(srun|sbatch|salloc)\b/.test(shellText) && this.coversValue(literal);
  }
}
