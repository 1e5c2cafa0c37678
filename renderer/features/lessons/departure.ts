import { inRelease, type Lesson, type Plan, type PlanCommand } from '../../../core/app';

/** Where a plan stops being the lesson that it started as. */
export interface Departure {
  /** The first of the plan's commands for which the lesson's words may not hold; -1 where none of them do. */
  readonly at: number;
  /** How many of the lesson's commands come before it. */
  readonly slide: number;
}

const ONLY_LOOKS = /^(\S*[$#%>]\s+)?(squeue|sinfo|sprio|sshare|sacct|sstat|scontrol\s+(-\S+\s+)*show)(\s[^;&\n]*)?$/;

/** One that is typed at a later time holds back those after it. */
const onlyLooks = (command: PlanCommand): boolean =>
  command.kind === 'run' && command.at === undefined && ONLY_LOOKS.test(command.text);

/** An edit may put the fields of a command in another order. */
const inOrder = (_name: string, value: unknown): unknown =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

const isSame = (one: unknown, other: unknown): boolean =>
  one === other || JSON.stringify(one, inOrder) === JSON.stringify(other, inOrder);

/** Any change ties the job numbers in all lines to their jobs, which alters nothing. */
const isSameCommand = (one: PlanCommand, other: PlanCommand | undefined): boolean =>
  one === other || isSame({ ...one, jobs: undefined }, { ...other, jobs: undefined });

/** Another release is no departure: the lesson's bar says where it matters. */
const hasClusterOf = (lesson: Plan, plan: Plan): boolean => isSame(inRelease(lesson, plan.slurm).cluster, plan.cluster);

/** Null while the plan plays as the lesson does. */
export function departureFrom(lesson: Plan, plan: Plan): Departure | null {
  if (!hasClusterOf(lesson, plan)) return { at: -1, slide: 0 };
  let slide = 0;
  for (const [at, command] of plan.commands.entries()) {
    if (isSameCommand(command, lesson.commands[slide])) slide += 1;
    else if (!onlyLooks(command)) return { at, slide };
  }
  return slide < lesson.commands.length ? { at: plan.commands.length, slide } : null;
}

/** One of the app's own lessons, saved with a student's commands among its own, is still that lesson. */
export function asPublished(opened: Plan, lessons: readonly Lesson[]): Plan {
  const told = opened.commands.filter(({ caption, question }) => caption ?? question);
  const found = lessons.find(
    ({ plan }) =>
      plan.commands.length === told.length &&
      plan.commands.every((command, place) => isSameCommand(command, told[place])) &&
      hasClusterOf(plan, opened),
  );
  return found?.plan ?? opened;
}
