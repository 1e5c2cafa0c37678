import fc from 'fast-check';
import { applyVariant, editCommands, isLive, phaseAt } from '../../../core/app';
import { addVariant, makeThePlan, reviseVariant } from '../../features/compare/compare-state';
import { addScript, deleteCommand, editCommand, endWork, setDuration } from '../../state/commands';
import { changeCommands, changePlan, redo, undo } from '../../state/document';
import { showPlan } from '../../state/plan-files';
import { endTime, positionAtTime, seek } from '../../state/playback';
import { service } from '../../state/service';
import { getApp, positionOf, setApp } from '../../state/store';
import { enterDraft } from '../../state/typing';
import { workItems } from '../../state/work-menu';

/** What the user meant, kept apart from the plan. Each program has a name of its own, which gives its duration. */
export interface Intent {
  programs: number;
  /** For each command from a job's menu, the command that made the job. */
  readonly aimedAt: Map<string, string>;
}

/** An id comes again after an undo. */
export const aimOf = (id: string, text: string): string => `${id} ${text.replace(/ [\d_]+$/, '')}`;

export const programOf = (text: string): string | undefined => /\.\/p\d+/.exec(text)?.[0];
export const secondsFor = (text: string): number => 100 + 7 * Number(programOf(text)?.slice(3));

const LINES = [
  'salloc -N1 -n4 --mem=8G',
  'salloc -N2 --exclusive -t 10',
  'salloc -N1 --gpus=2 --mem=8G -t 5',
  'salloc -p none',
  'sbatch --array=1-2 -n1 --mem=1G -t 3',
  'srun -n1 --exact --mem=1G PROGRAM',
  'srun -n2 --overlap PROGRAM',
  'srun -N2 -n2 --mem=1G -t 4 PROGRAM',
  'srun -n1 --mem=1G sleep 300',
  'squeue',
  'scontrol update NodeName=gpu2 State=DOWN Reason=test',
  'scontrol update NodeName=gpu2 State=RESUME',
];

const pick = <Item>(items: readonly Item[], number: number): Item | undefined => items[number % items.length];
const anyCommand = (number: number): string => pick(getApp().plan.commands, number)?.id ?? '';

function liveWork(number: number) {
  const state = getApp();
  const live = state.played?.simulation.work.filter((work) => {
    const phase = phaseAt(work, positionOf(state));
    return phase && isLive(phase);
  });
  return pick(live ?? [], number);
}

function type(intent: Intent, line: string): void {
  setApp(({ draft }) => ({ draft: { ...draft, text: line.replace('PROGRAM', `./p${intent.programs++}`) } }));
  enterDraft();
}

type Act = (intent: Intent, a: number, b: number) => unknown;

export const ACTS = {
  type: (intent, a) => type(intent, pick(LINES, a) ?? ''),
  script(intent) {
    const steps = [0, 1, 2].map(() => `srun -n1 ./p${intent.programs++}`);
    addScript('job.sh', ['#!/bin/bash', '#SBATCH -n2 --mem=2G', ...steps, ''].join('\n'));
    changeCommands({ kind: 'edit', id: getApp().script ?? '', durations: { 4: secondsFor(steps[1] ?? '') } });
  },
  reword({ aimedAt }, a) {
    editCommand(anyCommand(a));
    const { draft } = getApp();
    if (draft.editing === null) return;
    // A number that was shown as no job's, and is entered again, means whichever job has it now.
    if (getApp().played?.simulation.reports.get(draft.editing)?.diagnostics.length)
      aimedAt.delete(aimOf(draft.editing, draft.text));
    setApp({ draft: { ...draft, text: draft.text.replace('-p none', '-n2').replace(/-n\d/, '-n3') } });
    enterDraft();
  },
  rewriteScript(intent, a, b) {
    const command = pick(
      getApp().plan.commands.filter((one) => 'script' in one),
      a,
    );
    const lines = command?.script?.split('\n') ?? [];
    const changed = b % 2 === 0 ? lines.toSpliced(2, 0, `srun -n1 ./p${intent.programs++}`) : lines.toSpliced(2, 1);
    if (command) changeCommands({ kind: 'edit', id: command.id, script: changed.join('\n') });
  },
  drag(_, a) {
    const work = liveWork(a);
    if (work && programOf(work.text)) setDuration(work, secondsFor(work.text));
  },
  end(_, a) {
    const work = liveWork(a);
    if (work) endWork(work);
  },
  menu({ aimedAt }, a, b) {
    const [work, { played, plan }] = [liveWork(a), getApp()];
    if (!work || !played) return;
    const items = workItems(work, played.simulation.cluster);
    pick(
      items.filter(({ label }) => /^(Cancel job|Suspend|Resume|Requeue)/.test(label)),
      b,
    )?.run();
    const added = getApp().plan.commands.find(({ id }) => !plan.commands.some((old) => old.id === id));
    // A hasty user can reach the menu of a job that has just been undone.
    if (added && plan.commands.some(({ id }) => id === work.command))
      aimedAt.set(aimOf(added.id, added.kind === 'run' ? added.text : ''), work.command);
  },
  select: (_, a) => setApp({ selected: liveWork(a)?.key ?? null }),
  move: (_, a, b) => anyCommand(a) && changeCommands({ kind: 'move', id: anyCommand(a), position: b % 8 }),
  remove: (_, a) => anyCommand(a) && deleteCommand(anyCommand(a)),
  noticeUndo: () =>
    getApp()
      .notices.findLast(({ action }) => action?.label === 'Undo')
      ?.action?.run(),
  scrub(_, a, b) {
    const simulation = getApp().played?.simulation;
    if (!simulation) return;
    const time = a % (endTime(simulation) + 1);
    if (b % 3 === 0) seek(a % (simulation.events.length + 1));
    else seek(positionAtTime(simulation, time), time);
  },
  memory(_, a) {
    const { plan } = getApp();
    const conf = plan.cluster.files['slurm.conf']?.replace(/RealMemory=\d+/, `RealMemory=${100_000 + a}`) ?? '';
    changePlan({ ...plan, cluster: { ...plan.cluster, files: { ...plan.cluster.files, 'slurm.conf': conf } } });
  },
  caption: (_, a) => anyCommand(a) && changeCommands({ kind: 'edit', id: anyCommand(a), caption: `Note ${a}` }),
  fork(_, a, b) {
    const place = addVariant({ name: 'Fork' });
    const { plan } = applyVariant(getApp().plan, { name: '' });
    const command = pick(
      plan.commands.filter((one) => one.kind === 'run' && programOf(one.text)),
      a,
    );
    if (command?.kind === 'run' && b % 2 === 0) {
      const edited = editCommands(plan, {
        kind: 'edit',
        id: command.id,
        text: command.text.replace('srun', 'srun -l'),
      });
      if (edited.ok) reviseVariant(place, edited.value.plan);
    } else {
      const conf = plan.cluster.files['slurm.conf']?.replace(/CoresPerSocket=\d+/, '$& Weight=5') ?? '';
      reviseVariant(place, {
        ...plan,
        cluster: { ...plan.cluster, files: { ...plan.cluster.files, 'slurm.conf': conf } },
      });
    }
  },
  adopt: (_, a) => makeThePlan(a % (getApp().plan.variants?.length || 1)),
  undo: () => undo(),
  redo: () => redo(),
  async reload() {
    const opened = await service.readPlan({ text: await service.writePlan({ plan: getApp().plan }) });
    if (!opened.ok) throw new Error(opened.problem.message);
    showPlan(opened.value.plan);
  },
} satisfies Record<string, Act>;

const OFTEN: Partial<Record<keyof typeof ACTS, number>> = {
  type: 8,
  scrub: 3,
  menu: 3,
  drag: 3,
  move: 2,
  remove: 3,
  fork: 2,
};

/** `hasty` goes on before the window has caught up. */
export const anyAct = fc.record({
  name: fc.oneof(
    ...(Object.keys(ACTS) as (keyof typeof ACTS)[]).map((name) => ({
      arbitrary: fc.constant(name),
      weight: OFTEN[name] ?? 1,
    })),
  ),
  a: fc.noBias(fc.nat(999)),
  b: fc.noBias(fc.nat(999)),
  hasty: fc.constantFrom(false, false, false, false, true),
});
