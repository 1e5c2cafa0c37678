import { isAbsolute, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { unique, type Severity } from '../core/app';
import { version } from '../package.json';

/** A finding as `check` prints it. */
export interface ShownFinding {
  readonly file: string;
  readonly line: number;
  readonly severity: Severity;
  readonly code: string;
  readonly message: string;
  readonly fix: string | null;
  readonly waived?: true;
}

const LEVELS: Readonly<Record<Severity, string>> = {
  error: 'error',
  warning: 'warning',
  'not-modelled': 'note',
  info: 'note',
};

/** Code scanning finds a file by its path from the top of the checkout, which is where a CI job runs. */
function uriOf(file: string): string {
  const path = relative('.', file);
  const isOutside = path.split(sep)[0] === '..' || isAbsolute(path);
  return isOutside ? pathToFileURL(resolve(file)).href : path.split(sep).map(encodeURIComponent).join('/');
}

/** In a SARIF message, braces mark a placeholder and `[text](target)` a link. */
const plainText = (text: string): string =>
  (text.includes('](') ? text.replace(/[\\[\]]/g, '\\$&') : text).replace(/[{}]/g, '$&$&');

/** A SARIF 2.1.0 log. */
export function sarifLog(findings: readonly ShownFinding[], notRead: readonly string[]): object {
  const results = findings.map(({ file, line, severity, code, message, fix, waived }) => ({
    ruleId: code,
    level: LEVELS[severity],
    message: { text: plainText(fix === null ? message : `${message} Fix: ${fix}.`) },
    locations: [{ physicalLocation: { artifactLocation: { uri: uriOf(file) }, region: { startLine: line } } }],
    ...(waived && { suppressions: [{ kind: 'external' }] }),
  }));
  const rules = unique(findings.map(({ code }) => code)).map((id) => ({ id }));
  const toolExecutionNotifications = notRead.map((file) => ({
    level: 'note',
    message: { text: plainText(`Not read: ${file}`) },
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Stepscope', version, rules } },
        invocations: [{ executionSuccessful: true, toolExecutionNotifications }],
        results,
      },
    ],
  };
}
