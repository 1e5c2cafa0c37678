import { fail, succeed, type Result } from '../../base/result';
import { caseSchema, type RecordedCase } from './case-format';

export function readCase(line: string): Result<RecordedCase, string> {
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    return fail('this line is not JSON');
  }
  const { data, error } = caseSchema.safeParse(json);
  const [issue] = error?.issues ?? [];
  return data ? succeed(data) : fail(`this is not a case: ${issue?.path.join('.')} (${issue?.message})`);
}
