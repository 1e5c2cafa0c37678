import { succeed, type Result } from '../base/result';
import type { CaseAnswer } from './replay/case-format';
import { readCase } from './replay/read-case';
import { replayCase } from './replay/replay-case';
import { createService as createWholeService, type Service as WholeService } from './service';

/** The methods that programs may rely on. The others serve the window, and change with it. */
const PUBLIC_METHODS = [
  'newPlan',
  'listPresets',
  'openPreset',
  'readPlan',
  'writePlan',
  'editCommands',
  'fitPlan',
  'assume',
  'reportPlan',
  'simulate',
  'inspect',
  'checkFiles',
  'importFiles',
  'exportCluster',
] as const;

type Shared = Pick<WholeService, (typeof PUBLIC_METHODS)[number]>;

/** Each method takes one plain value and returns one. None changes its request, reads a file or runs a program. */
export interface Service extends Shared {
  /** Plays one line of a file of cases, and answers in the form in which real Slurm is recorded. */
  replay(request: { text: string }): Result<CaseAnswer, string>;
}

/** A service keeps its last few runs, so use one for all questions about a plan. */
export function createService(): Service {
  const methods = Object.entries(createWholeService());
  return {
    ...(Object.fromEntries(methods.filter(([name]) => PUBLIC_METHODS.some((one) => one === name))) as Shared),
    replay({ text }) {
      const read = readCase(text);
      return read.ok ? succeed(replayCase(read.value)) : read;
    },
  };
}
