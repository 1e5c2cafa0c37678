import type { ClusterSource, Plan, PlanCommand, Variant } from '../plan/plan';

/** One part of a shared plan, as text for its owner to look over. */
export interface SharedPart {
  readonly name: string;
  readonly text: string;
}

const asJson = (values: readonly unknown[]): string => values.map((value) => JSON.stringify(value)).join('\n');

function commandLines(command: PlanCommand): string[] {
  if (command.kind === 'end')
    return [`(the end of ${[command.target, command.part, command.nodes].filter(Boolean).join(' ')})`];
  const script = (command.script ?? '').split('\n').filter((line) => line.trim() !== '');
  const given = Object.entries(command.given ?? {}).map(([expression, value]) => `${expression} is ${value}`);
  return [command.text, ...[...script, ...given].map((line) => `    ${line}`)];
}

const lessonLines = ({ caption, question }: PlanCommand): string[] => [
  ...(question ? [question.text, ...question.choices.map((choice) => `  ${choice}`)] : []),
  ...(caption ? [caption] : []),
];

const clusterParts = ({ files, hardware, nodeStates }: ClusterSource): SharedPart[] => [
  ...Object.entries(files).map(([name, text]) => ({ name, text })),
  { name: 'Hardware', text: asJson([...hardware, ...(nodeStates ? [nodeStates] : [])]) },
];

function variantParts({ name, cluster, edits = [] }: Variant): SharedPart[] {
  const own = cluster ? clusterParts(cluster).map((part) => `${part.name}:\n${part.text}`) : [];
  return [{ name: `Variant ${name}`, text: [...own, asJson(edits)].join('\n').trim() || 'The same as the plan.' }];
}

/** All the text that a plan holds. */
export function contentsOf({ title, description, commands, cluster, variants = [], workload }: Plan): SharedPart[] {
  const parts = [
    { name: 'Title and opening words', text: [title, description ?? ''].join('\n') },
    { name: 'Commands', text: commands.flatMap(commandLines).join('\n') },
    { name: 'Captions and questions', text: commands.flatMap(lessonLines).join('\n') },
    ...clusterParts(cluster),
    ...variants.flatMap(variantParts),
    {
      name: 'Workload',
      text: (workload?.kinds ?? [])
        .map(
          ({ flags, weight, minutes, user }) =>
            `${weight}x${minutes}m: ${user ? `sudo -u ${user} sbatch ` : ''}${flags}`,
        )
        .join('\n'),
    },
  ];
  return parts.map(({ name, text }) => ({ name, text: text.trimEnd() })).filter(({ text }) => text !== '');
}
