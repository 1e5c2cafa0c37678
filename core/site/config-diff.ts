import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { unique } from '../base/lists';
import type { Files } from '../plan/plan';
import { fileText } from './load/config-files';

/** A unified diff that `patch -p1` takes; empty where nothing differs. */
export function configDiff(before: Files, after: Files): string {
  return unique([...Object.keys(after), ...Object.keys(before)])
    .filter((name) => (fileText(before, name) ?? '') !== (fileText(after, name) ?? ''))
    .map((name) =>
      createTwoFilesPatch(
        `a/${name}`,
        `b/${name}`,
        fileText(before, name) ?? '',
        fileText(after, name) ?? '',
        undefined,
        undefined,
        { context: 2, headerOptions: FILE_HEADERS_ONLY },
      ),
    )
    .join('');
}
