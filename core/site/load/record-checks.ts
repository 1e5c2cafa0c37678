import { quoted } from '../../base/spelling';
import { counted } from '../../base/units';
import { findPair, subjectOf, type Statement } from '../../syntax/config/statements';
import type { Findings } from './findings';
import { PER_NODE_LISTS, valuesPerNode } from './node-lines';
import { recordsOf, type ConfigRecord } from './records';

/** A NodeName line gives one address, host name or port for all of its nodes, or one for each. */
function checkAddresses({ head, pairs }: ConfigRecord, findings: Findings): void {
  if (head.value === '') findings.error('bad-value', head, 'NodeName has no value.');
  for (const pair of PER_NODE_LISTS.flatMap((name) => findPair(pairs, name) ?? [])) {
    const [nodes, values] = [valuesPerNode(head), valuesPerNode(pair)];
    if (!nodes || !findings.countNames(pair, nodes.length + (values?.length ?? 0))) return;
    const isPort = (port: string): boolean => parseInt(port, 10) > 0 && parseInt(port, 10) <= 0xffff;
    if (!values) findings.error('bad-list', pair, `${quoted(pair.value)} is not a list such as n[01-04],m7.`);
    else if (pair.name === 'port' && !values.every(isPort)) findings.badValue(pair, 'ports from 1 to 65535');
    else if (values.length > 1 && values.length !== nodes.length) {
      const message = `${pair.key} lists ${values.length} for ${counted(nodes.length, 'node')}: it takes one for each, or one for all.`;
      findings.error('address-count', pair, message);
    }
  }
}

function checkNodeDefaults(statement: Statement, findings: Findings): void {
  if (subjectOf(statement) !== 'nodename' || statement.pairs[0]?.value.toUpperCase() !== 'DEFAULT') return;
  for (const pair of statement.pairs.filter(({ name }) => name !== 'port' && PER_NODE_LISTS.includes(name)))
    findings.error('address-in-default', pair, `NodeName=DEFAULT cannot have a ${pair.key}.`);
}

/** What Slurm holds against a line of slurm.conf that describes nodes or a power action, taken as a whole. */
export function checkRecords(statements: readonly Statement[], findings: Findings): void {
  for (const statement of statements) checkNodeDefaults(statement, findings);
  for (const record of recordsOf(statements, 'nodename')) checkAddresses(record, findings);
  for (const { head, pairs } of recordsOf(statements, 'poweraction'))
    if (!findPair(pairs, 'location') || !findPair(pairs, 'program'))
      findings.error('bad-value', head, 'A PowerAction needs a Location and a Program.');
}
