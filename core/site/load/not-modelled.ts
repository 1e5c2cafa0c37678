import { findPair, type Pair, type Statement } from '../../syntax/config/statements';
import type { Findings } from './findings';

interface Rule {
  readonly key: string;
  /** The values that the rule is about. */
  readonly when: RegExp;
  readonly says: string;
}

const ANY = /./;
const NOT_NONE = /^(?!(\w+\/)?(none|no|off|0)$)./i;

/** These change where or when real jobs run, and the picture leaves them out. */
const NOT_MODELLED: readonly Rule[] = [
  {
    key: 'topologyplugin',
    when: /tree|block|torus|ring/,
    says: 'Switch topology is not modelled: nodes are chosen as on a flat network.',
  },
  { key: 'topology', when: ANY, says: 'Switch topology is not modelled: nodes are chosen as on a flat network.' },
  { key: 'schedulertype', when: /backfill/, says: 'Backfill is not modelled: pending jobs start first in, first out.' },
  {
    key: 'prioritytype',
    when: /multifactor/,
    says: 'Fair-share and other priority factors are not modelled: pending jobs start first in, first out.',
  },
  {
    key: 'accountingstorageenforce',
    when: /limits|qos|safe|all/i,
    says: 'QOS and association limits are not modelled.',
  },
  { key: 'qos', when: ANY, says: 'QOS limits are not modelled.' },
  { key: 'preempttype', when: NOT_NONE, says: 'Preemption is not modelled.' },
  { key: 'preemptmode', when: /gang/i, says: 'Gang scheduling is not modelled.' },
  { key: 'reqresv', when: NOT_NONE, says: 'Reservations are not modelled.' },
  {
    key: 'jobsubmitplugins',
    when: NOT_NONE,
    says: 'Job submit plugins can rewrite any request, and are not modelled.',
  },
  { key: 'clifilterplugins', when: NOT_NONE, says: 'CLI filter plugins can rewrite any option, and are not modelled.' },
  { key: 'nodefeaturesplugins', when: NOT_NONE, says: 'Changeable node features are not modelled.' },
  { key: 'mcsplugin', when: NOT_NONE, says: 'MCS labels are not modelled: every job belongs to one user.' },
  { key: 'licenses', when: ANY, says: 'Licences are not modelled.' },
  { key: 'suspendprogram', when: ANY, says: 'Power saving is not modelled: every node counts as powered up.' },
  { key: 'alternate', when: ANY, says: 'Alternate partitions are not modelled.' },
  { key: 'exclusiveuser', when: /^y/i, says: 'ExclusiveUser is not modelled: every job is taken to be one user’s.' },
  { key: 'exclusivetopo', when: /^y/i, says: 'ExclusiveTopo is not modelled.' },
  {
    key: 'priorityjobfactor',
    when: /^(?!1$)./,
    says: 'PriorityJobFactor is not modelled: jobs of one tier start first in, first out.',
  },
  { key: 'gresconf', when: ANY, says: 'GresConf counts only for dynamic nodes, which are not modelled.' },
  { key: 'schedulerparameters', when: /bf_busy_nodes/i, says: 'bf_busy_nodes is not modelled.' },
  ...['allowaccounts', 'allowgroups', 'allowqos', 'denyaccounts', 'denyqos'].map((key) => ({
    key,
    when: /^(?!all$)./i,
    says: 'Accounts, groups and QOS are not modelled: every job may use this partition.',
  })),
];

const ruleFor = (pair: Pair): Rule | undefined =>
  NOT_MODELLED.find(({ key, when }) => key === pair.name && when.test(pair.value));

/** Why a key is not modelled, for one that has a rule, whatever its value. */
export const whyNotModelled = (name: string): string | undefined => NOT_MODELLED.find(({ key }) => key === name)?.says;

/** Says each thing once, where it is first set. */
export function noteNotModelled(statements: readonly Statement[], findings: Findings): void {
  const said = new Set<string>();
  for (const { pairs } of statements) {
    for (const pair of pairs) {
      const rule = ruleFor(pair);
      if (!rule || said.has(rule.says) || pair !== findPair(pairs, pair.name)) continue;
      findings.add('not-modelled', 'not-modelled', pair, rule.says);
      said.add(rule.says);
    }
  }
}
