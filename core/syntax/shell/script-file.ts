import type { Diagnostic } from '../../model/diagnostic';
import { withoutSurroundings } from '../saved-text';

/** What sbatch refuses in the way a script was saved. These are warnings, since the script is played as it was meant. */
export function checkScriptFile(script: string): Diagnostic[] {
  const span = { start: 0, end: script.search(/[\r\n]|$/) };
  const refusal = (code: string, cause: string, remedy: string): Diagnostic => ({
    severity: 'warning',
    code,
    span,
    message: `sbatch refuses this script: ${cause}. ${remedy} What is shown assumes that you have.`,
  });
  const refusals: Diagnostic[] = [];
  if (script.startsWith('\uFEFF'))
    refusals.push(refusal('script-byte-order-mark', 'it starts with a byte order mark', 'Save it without one.'));
  else if (script.trim() !== '' && !withoutSurroundings(script).startsWith('#!'))
    refusals.push(refusal('script-no-interpreter', 'it does not start with #!', 'Make #!/bin/bash its first line.'));
  if (script.includes('\r\n'))
    refusals.push(refusal('script-dos-line-breaks', 'it has DOS line breaks (\\r\\n)', 'Convert it with dos2unix.'));
  return refusals;
}
