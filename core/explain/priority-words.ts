import { counted } from '../base/units';
import type { FactorName, PriorityAssumption, PriorityFactors, PriorityTerm } from '../model/priority';

/** One line of the sum. `--nice` has only points. */
export interface PriorityRow {
  readonly name: string;
  readonly factor: string;
  readonly weight: string;
  readonly points: string;
}

/** How a job's priority adds up. */
export interface PriorityWords {
  readonly priority: number;
  readonly summary: string;
  /** Only what has a weight, in the order of `sprio`'s columns. */
  readonly rows: readonly PriorityRow[];
  /** Empty where nothing is assumed. */
  readonly assumed: string;
}

const NAMES: readonly (readonly [FactorName, string])[] = [
  ['age', 'Age'],
  ['assoc', 'Association'],
  ['fairshare', 'Fair-share'],
  ['jobSize', 'Job size'],
  ['partition', 'Partition'],
  ['qos', 'QOS'],
];

const ASSUMED: Readonly<Record<PriorityAssumption, string>> = {
  'no-slurmdbd': 'Slurm ignores the weights of age and fair-share, because slurm.conf names no slurmdbd.',
  'equal-shares':
    'The plan has no accounting database, so each user and account is taken to have an equal share and no past usage.',
  'no-past-usage': 'Only the jobs of this plan count as usage: what was used before is taken to be nothing.',
  'no-database': 'Each QOS and association is taken to have a priority of 0. The output of sacctmgr would tell.',
  'no-association': 'The accounting database has no association for this job, so it gets nothing for fair-share.',
  'size-as-asked':
    'Its size is taken from the CPUs that it asks for. Under sched/builtin, Slurm later counts those that it expects to give, which may be more.',
  'several-qos':
    'One QOS stands for all that it names: the lowest if it is in one partition, and otherwise the highest. Slurm tries each.',
  'no-sshare':
    'Nobody is taken to have run sshare -a. Under DEPTH_OBLIVIOUS that lowers the factor of those who share an account with an idle user.',
};

const rounded = (value: number, places: number): string => String(Number(value.toFixed(places)));

const rowOf = (name: string, { factor, weight, points }: PriorityTerm): PriorityRow => ({
  name,
  factor: rounded(factor, 4),
  weight: String(Number(weight.toPrecision(10))),
  points: rounded(points, 1),
});

function summaryOf({ source, priority, nice }: PriorityFactors, isWeighted: boolean): string {
  if (source === 'given') return `Its priority of ${priority} was set with --priority, and nothing changes it.`;
  if (source === 'basic') {
    const moved = `, and --nice moves this one ${nice > 0 ? 'back' : 'forward'} by ${counted(Math.abs(nice), 'submission')}`;
    return `Under priority/basic, jobs are taken in the order of submission${nice === 0 ? '' : moved}.`;
  }
  if (!isWeighted)
    return `Its priority is ${priority}. No factor has a weight, so jobs of one priority are taken in the order of submission.`;
  return `Its priority is ${priority}: the sum of the points, rounded down${priority === 1 ? ', and never less than 1' : ''}.`;
}

export function priorityWords(factors: PriorityFactors): PriorityWords {
  const { source, priority, terms, tres, nice, assumed } = factors;
  const weighted = [
    ...NAMES.map(([key, name]) => ({ name, term: terms[key] })),
    ...[...tres].map(([name, term]) => ({ name: `TRES ${name}`, term })),
  ].filter(({ term }) => term.weight !== 0);
  const rows = weighted.map(({ name, term }) => rowOf(name, term));
  if (source === 'multifactor' && nice !== 0)
    rows.push({ name: 'Nice', factor: '', weight: '', points: String(-nice) });
  return {
    priority,
    summary: summaryOf(factors, weighted.length > 0),
    rows,
    assumed: assumed.map((assumption) => ASSUMED[assumption]).join(' '),
  };
}
