import { fail, succeed, type Result } from '../../base/result';
import type { TextEdit } from '../../model/diagnostic';
import { findPair, type Statement } from '../../syntax/config/statements';
import { replaceText, replaceValue, setPairs } from '../../syntax/config/text-edits';
import { recordsOf } from '../load/records';
import { nameProblem } from './check-draft';

/** Which nodes a partition holds is part of each kind's draft. */
export type PartitionEdit =
  { readonly kind: 'rename'; readonly to: string } | { readonly kind: 'make-default' } | { readonly kind: 'remove' };

export function editPartition(
  statements: readonly Statement[],
  name: string,
  edit: PartitionEdit,
): Result<TextEdit[], string> {
  const records = recordsOf(statements, 'partitionname');
  const own = records.find(({ head }) => head.value === name);
  if (!own) return fail(`There is no partition ${name}.`);
  switch (edit.kind) {
    case 'rename': {
      const taken = records.some((record) => record !== own && record.head.value === edit.to);
      const problem = taken ? `There is a partition ${edit.to} already.` : nameProblem(edit.to);
      return problem === null ? succeed([replaceValue(own.head, edit.to)]) : fail(problem);
    }
    case 'make-default': {
      const others = records.filter((record) => record !== own && findPair(record.pairs, 'default'));
      return succeed([
        ...setPairs(own.statement, { Default: 'YES' }),
        ...others.flatMap(({ statement }) => setPairs(statement, { Default: 'NO' })),
      ]);
    }
    case 'remove':
      return records.length > 1
        ? succeed([replaceText(own.statement, '')])
        : fail('A cluster needs at least one partition.');
  }
}
