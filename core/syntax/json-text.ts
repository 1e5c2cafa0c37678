import { fail, succeed, type Result } from '../base/result';

/** Engines say where they stopped either by its offset, or by quoting the ten characters on each side of it. */
function offsetOf(error: unknown, text: string): number {
  const [, position, excerpt] = /position (\d+)|\.\.\."(.*)"(?:\.\.\.)? is not/s.exec(String(error)) ?? [];
  return excerpt === undefined ? Number(position ?? -1) : text.indexOf(excerpt) + 10;
}

/** A JSON object, or what is wrong with its text. */
export function parseJsonObject(text: string): Result<unknown, string> {
  try {
    return succeed(JSON.parse(text));
  } catch (error) {
    if (!text.trimStart().startsWith('{')) return fail('there is text before its opening brace');
    if (!text.trimEnd().endsWith('}')) return fail('it is cut short');
    const offset = offsetOf(error, text);
    return fail(`it is not valid JSON${offset < 0 ? '' : ` at line ${text.slice(0, offset).split('\n').length}`}`);
  }
}
