import { rmSync } from 'node:fs';
import * as z from 'zod';
import type { FilePlace, OpenedFile } from '../../renderer/host/host';
import { createAutosave } from '../../renderer/host/shared/autosave';
import { causeOf, readJson, writeWhole } from './disk';
import type { Places } from './places';

const workSchema = z.object({
  name: z.string(),
  text: z.string(),
  file: z.object({ path: z.string(), modified: z.number().nullable() }).nullable(),
});

type Work = z.infer<typeof workSchema>;

export interface Recovery {
  keep(place: FilePlace, unsaved: string | null): void;
  recover(): OpenedFile | null;
  flush(): void;
}

/** A copy of unsaved work, apart from the user's own file, which only Save changes. */
export function createRecovery(path: string, places: Places, report: (message: string) => void): Recovery {
  // Outlives a crash of the page even where the disk takes nothing.
  let latest: Work | null = null;
  const autosave = createAutosave<Work>(
    (work) => (work ? writeWhole(path, JSON.stringify(work)) : rmSync(path, { force: true })),
    (error) => report(`No recovery copy can be kept: ${causeOf(error)}. Save the plan somewhere else.`),
  );
  return {
    keep(place, unsaved) {
      latest = unsaved === null ? null : { name: place.name, text: unsaved, file: places.find(place) };
      autosave.set(latest);
    },
    recover() {
      const work = latest ?? readJson(path, workSchema);
      if (!work) return null;
      const handle = work.file && places.grant(work.file.path, work.file.modified).handle;
      return { name: work.name, text: work.text, handle };
    },
    flush: () => void autosave.flush(),
  };
}
