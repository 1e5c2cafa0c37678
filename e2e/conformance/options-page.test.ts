import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { groupBy, unique } from '../../core/base/lists';
import { words } from '../../core/base/spelling';
import { RELEASES } from '../../core/releases/release';
import { DIFFERENCES, holdsIn } from '../../core/releases/rules';
import { rulesOfKey, type KeyScope } from '../../core/site/load/key-status';
import { loadCluster } from '../../core/site/load/load-cluster';
import { OPTION_LISTS } from '../../core/site/load/option-status';
import type { StatusRule } from '../../core/site/load/status-rules';
import { INPUT_VARIABLES } from '../../core/syntax/command/input-variables';
import { OPTIONS, type OptionSpec } from '../../core/syntax/command/option-table';
import { PROVISOS, type Proviso } from '../../core/syntax/command/release-options';
import * as keys from '../../core/syntax/config/keys';

const code = (text: string): string => `\`${text}\``;
const codes = (names: readonly string[]): string =>
  names
    .toSorted((a, b) => a.localeCompare(b, 'en'))
    .map(code)
    .join(' ');
const table = (heads: readonly string[], rows: readonly (readonly string[])[]): string =>
  [heads, heads.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

const SORTED = OPTIONS.toSorted((a, b) => a.name.localeCompare(b.name, 'en'));
const own = (status: OptionSpec['status']): OptionSpec[] =>
  SORTED.filter((spec) => !spec.source && spec.status === status);
const flagsOf = (specs: readonly OptionSpec[]): string => codes(unique(specs.map(({ name }) => `--${name}`)));

function optionRow({ name, short, tools, help }: OptionSpec): string[] {
  const variables = tools.flatMap((tool) => INPUT_VARIABLES[tool].filter(({ option }) => option === name));
  return [
    [`--${name}`, ...(short ? [`-${short}`] : [])].map(code).join(', '),
    tools.length === 3 ? 'all' : tools.join(', '),
    help,
    unique(variables.map(({ variable }) => code(variable))).join(' '),
  ];
}

function otherOptions(kind: 'plugin' | 'retired', heading: string): string {
  const specs = SORTED.filter(({ source }) => source?.kind === kind);
  const rows = [...groupBy(specs, ({ help }) => help)].map(([help, same]) => {
    const only = unique(same.map(({ tools }) => tools.join(', ')));
    return [flagsOf(same), only.length === 1 && same[0]?.tools.length !== 3 ? `${help} (${only.join()})` : help];
  });
  return table(['Options', heading], rows);
}

function provisoRow({ option, rule, tools, values, otherwise }: Proviso): string[] {
  const difference = DIFFERENCES[rule];
  const last = RELEASES.findLast((release) => holdsIn(difference, release));
  const refused = difference.until ? 'Refused. The work is shown without it, with a warning' : 'Refused';
  return [
    (values?.[1] ?? `--${option}`).replace(/--[\w=-]+/, code) + (tools ? `, for ${tools.join(' and ')}` : ''),
    difference.until ? `up to ${last}` : `from ${difference.since}`,
    otherwise ?? refused,
  ];
}

type Entry = readonly [name: string, rule: StatusRule];

function statusRows(entries: readonly Entry[], heading: string): string {
  const rank = ({ status, says }: StatusRule): number =>
    ['modelled', 'not-modelled', 'no-effect'].indexOf(status) + Number(status === 'no-effect' && says === '');
  const sorted = entries.toSorted(([, a], [, b]) => rank(a) - rank(b) || a.says.localeCompare(b.says, 'en'));
  const LABELS = { modelled: 'modelled', 'not-modelled': '**not modelled**', 'no-effect': 'no effect' };
  const groups = groupBy(sorted, ([, rule]) => `${LABELS[rule.status]}\t${rule.says}\t${rule.toldWhen}`);
  const rows = [...groups].map(([cells, same]) => {
    const [status = '', ...notes] = cells.split('\t');
    return [status, codes(same.map(([name]) => name)), ...notes];
  });
  return table(['Status', heading, 'Note', 'Named when'], rows);
}

const NODE = 'NodeName=n Sockets=2 CoresPerSocket=2 RealMemory=1000';

const SCOPES: readonly { scope: KeyScope; title: string; all: keys.KeySet }[] = [
  { scope: 'slurm.conf', title: 'slurm.conf', all: keys.SLURM_KEYS },
  { scope: 'node', title: 'A NodeName line', all: keys.NODE_KEYS },
  { scope: 'partition', title: 'A PartitionName line', all: keys.PARTITION_KEYS },
  { scope: 'gres.conf', title: 'gres.conf', all: keys.GRES_KEYS },
  { scope: 'cgroup.conf', title: 'cgroup.conf', all: keys.CGROUP_KEYS },
];

const entriesOf = ({ scope, all }: (typeof SCOPES)[number]): Entry[] =>
  [...all].flatMap(([name, key]) =>
    scope === 'slurm.conf' && OPTION_LISTS.has(name) ? [] : rulesOfKey(scope, name).map((rule): Entry => [key, rule]),
  );

/** A node's Parameters takes the options of SlurmdParameters. */
const LISTS = [...OPTION_LISTS].flatMap(([name, options]) => {
  const key = keys.SLURM_KEYS.get(name);
  const entries = unique([...options.values()].flat()).flatMap((rule) => rule.names.map((own): Entry => [own, rule]));
  return key === undefined ? [] : [{ key, entries }];
});

it('docs/options.md lists what the parsers and the loader know', async () => {
  const heads = ['Option', 'Commands', 'Meaning', 'Input variables'];
  const page = `# Options and settings

Look an option or a key up here to see whether a plan follows it.

| Status | Meaning |
| --- | --- |
| modelled | The picture follows it as the plan's release of Slurm does. [Fidelity](fidelity.md) says how that is checked. |
| **not modelled** | It can change where or when real work runs. Stepscope goes on without it, and names it beside the answer. |
| no effect | It is accepted, and cannot change a job's admission, state, nodes, cores, memory, GRES, masks or shown variables. |

[Commands](#salloc-sbatch-and-srun) · [Keys](#keys) · [Options within a key](#options-within-a-key)

## salloc, sbatch and srun

An option on the command line beats its variable, and the variable beats an \`#SBATCH\` line. The variable of an option
that takes no value turns it on only if it is empty, \`yes\` or a number other than 0.

A long option that is not listed here is an error, though a preset or an inferred cluster takes it for a plugin's unless
it looks like a mistake.

### Modelled

${table(heads, own('modelled').map(optionRow))}

\`SLURM_HOSTFILE\` and \`SLURM_DIST_PLANESIZE\` are read too. srun takes its job's nodes from \`SLURM_JOB_NODELIST\`, which a
resize leaves as it was.

\`-w\`, \`-x\` and the node lists of \`scontrol update\` and of a reservation take \`block{b1}\`, \`blockwith{n1}\`, \`switch{s1}\`,
\`switchwith{n1}\` and \`feature{gpu}\`. Switches and blocks are those of the cluster's default topology.

### Not modelled

${table(
  [...heads.with(2, 'What is left out'), 'Named when'],
  own('not-modelled').map((spec) => [...optionRow(spec), spec.namedWhen ?? 'it is given']),
)}

\`--requeue=expedite\`, and the seconds of \`--immediate=SECONDS\`, are not modelled either.

### No effect

${flagsOf(own('no-effect'))}

Their input variables have no effect either.

### Options of site plugins

These are accepted on any cluster, with a note.

${otherOptions('plugin', 'Note')}

### Options that only some releases take

A plan follows its release here, on the command line, on \`#SBATCH\` lines and in completion. An option that a release lacks
makes no abbreviation ambiguous there, and its input variables are ignored. The variables of \`--segment\` are read from
${DIFFERENCES.readsSegmentVariables.since}.

${table(['Option', 'Releases', 'In the others'], PROVISOS.map(provisoRow))}

### Options of much older releases

No modelled release takes these. The work is shown as it would be once the option is put right, with a warning.

${otherOptions('retired', 'Note')}

## Keys

A key that Slurm does not know is an error. \`stepscope check\` tests the values of keys with no effect too, since a bad one
stops a daemon. The keys that hold a list of options have [tables of their own](#options-within-a-key).

${SCOPES.map((scope) => `### ${scope.title}\n\n${statusRows(entriesOf(scope), 'Keys')}`).join('\n\n')}

## Options within a key

An option that is not listed under its key is named as not modelled: Slurm 26.05 passes over it, but it may be a slip or
another release's. In \`PrologFlags\`, \`SelectTypeParameters\` and \`TaskPluginParam\` it is an error, as in Slurm, and the rest
of \`AuthInfo\` has no effect. A node's \`Parameters\` takes the options of \`SlurmdParameters\`.

${LISTS.map(({ key, entries }) => `### ${key}\n\n${statusRows(entries, 'Options')}`).join('\n\n')}

<!-- Made from the tables that the parsers use. To bring it up to date: npx vitest run e2e/conformance/options-page --update -->
`;
  await expect(page).toMatchFileSnapshot('../../docs/options.md');
});

function load(scope: KeyScope, pair: string): ReturnType<typeof loadCluster> {
  const inScope = (wanted: KeyScope): string => (scope === wanted ? pair : '');
  const lines = [
    'TaskPlugin=task/cgroup',
    inScope('slurm.conf'),
    `${NODE} ${inScope('node')}`,
    `PartitionName=p Nodes=n ${inScope('partition')}`,
  ];
  const files = { 'slurm.conf': lines.join('\n'), 'cgroup.conf': inScope('cgroup.conf') };
  return loadCluster({ files, hardware: [] });
}

const notices = (scope: KeyScope, pair: string): string[] =>
  load(scope, pair).findings.flatMap(({ severity, message }) => (severity === 'not-modelled' ? [message] : []));

/** Between them, these are sound values of every key that the loader names. */
const VALUES =
  words(`7 -1 YES USER TOPO disabled GANG CALCULATE_RUNNING lua helpers sched/backfill priority/multifactor site_factor/example
  preempt/partition_prio topology/tree nosteps,wckeys mcs/user`);

describe('the page is true', () => {
  const ofKeys = SCOPES.flatMap((scope) =>
    entriesOf(scope).map(([key, rule]) => ({ ...scope, key, rule, pair: `${key}=` })),
  );
  const ofLists = LISTS.flatMap(({ key, entries }) =>
    entries.map(([option, rule]) => ({ scope: 'slurm.conf' as const, key: option, rule, pair: `${key}=${option}` })),
  );

  it('in that the loader names what it is said to', () => {
    const samples = (pair: string): string[] =>
      pair.endsWith('=') ? VALUES.map((value) => pair + value) : [pair, `${pair}=7`, `${pair}=-1`];
    const silent = [...ofKeys, ...ofLists].filter(
      ({ scope, rule, pair }) => rule.isNamed && !samples(pair).some((own) => notices(scope, own).includes(rule.says)),
    );
    expect(silent.map(({ pair }) => pair)).toEqual([]);
  });

  it('in that the loader reads no key that is said to have no effect', () => {
    const { cluster } = load('slurm.conf', '');
    for (const { scope, rule, pair } of ofKeys.filter(({ rule }) => rule.status === 'no-effect'))
      expect(load(scope, `${pair}1`).cluster, `${pair} ${rule.says}`).toEqual(cluster);
  });

  it('in that each modelled option of a key is set in a recording', () => {
    const folder = fileURLToPath(new URL('../cases/', import.meta.url));
    const files = readdirSync(folder).filter((name) => name.endsWith('.jsonl'));
    const lists = files.flatMap(
      (name) => readFileSync(folder + name, 'utf8').match(/(?:Param\w*|Flags)=[^\s\\"]+/g) ?? [],
    );
    const recorded = new Set(lists.flatMap((list) => list.toLowerCase().split(/[=,]/)));
    const unrecorded = ofLists.filter(
      ({ key, rule }) => rule.status === 'modelled' && !recorded.has(key.toLowerCase()),
    );
    // These two need time to pass while steps wait, which no recording has.
    expect(unrecorded.map(({ key }) => key)).toEqual(['step_retry_count', 'step_retry_time']);
  });
});
