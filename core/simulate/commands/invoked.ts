import { namedFile } from '../../site/load/config-files';
import type { ValueContext } from '../../syntax/command/values';
import type { Invocation } from '../../syntax/shell/actions';
import { fileAt } from '../../syntax/shell/paths';
import { Scope } from '../../syntax/shell/scope';
import type { JobRecord } from '../records';

/** What a Slurm command came to: whether its script must wait for it, and the jobs that it submitted. */
export interface Invoked {
  readonly blocks: boolean;
  readonly jobs?: readonly JobRecord[];
}

export const AT_ONCE: Invoked = { blocks: false };

export const contextFor = ({ environment, files }: Invocation): ValueContext => ({
  environment,
  readFile: (name) => fileAt(name, Scope.of(environment, {}, {}, { files })) ?? namedFile(files, name),
});
