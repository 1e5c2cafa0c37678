import type { GivenFile } from './sort-files';

/** Where a file holds what looks like a password. The value itself is never repeated. */
interface PasswordPlace {
  readonly file: string;
  readonly line: number;
  /** The key, variable or option that it is given to. */
  readonly name: string;
}

const SECRET_NAME = /(pass|passwd|password|secret|token|jwt|[_-]key)$/i;
/** A value that starts with a slash or a dollar only says where the secret is kept. */
const SETTING = /(?<![\w-])(?:(--[\w-]+)(?:[ \t]+|=)|(\w+)[ \t]*=[ \t]*)(?=["']?[^\s"'$`/~#,-])/g;
const IN_ADDRESS = /:\/\/[^\s/:@]+:[^\s/@$]+@/;

function namesIn(line: string): string[] {
  const names = Array.from(line.matchAll(SETTING), ([, option, key]) => option ?? key ?? '');
  return [...names.filter((name) => SECRET_NAME.test(name)), ...(IN_ADDRESS.test(line) ? ['in a URL'] : [])];
}

/** Comments count too, as a plan keeps them. */
const passwordsIn = (files: readonly GivenFile[]): PasswordPlace[] =>
  files.flatMap(({ name: file, text }) =>
    text.split('\n').flatMap((line, place) => namesIn(line).map((name) => ({ file, line: place + 1, name }))),
  );

const MOST_NAMED = 6;

/** Says where files hold a password; null where they hold none. */
export function passwordNotice(files: readonly GivenFile[]): string | null {
  const places = passwordsIn(files);
  if (places.length === 0) return null;
  const named = places.slice(0, MOST_NAMED).map(({ file, line, name }) => `${file}:${line} (${name})`);
  const more = places.length > MOST_NAMED ? ` and ${places.length - MOST_NAMED} more` : '';
  return `These files hold a password or a token: ${named.join(', ')}${more}. Your saved plan keeps the files whole, so do not hand it on. What you export for other people holds none of this.`;
}
