import { at } from '../../../core/base/lists';
import type { RecordedWork } from '../../../core/service/replay/case-format';
import { joined, type Dice } from '../dice';
import { inState, type Commands } from '../question';
import { jobOptions, stepOptions } from './options';
import type { Site } from './site';

type Works = readonly RecordedWork[];

const JOBS_TRIED = 8;

/** Jobs that come and go. At most two are pending, so that the rest do not merely queue behind them. */
export function* siteJobs(dice: Dice, site: Site): Commands {
  for (let left = dice.between(5, 6); left > 0; left--) {
    const tool = dice.oneOf('salloc', 'salloc', 'srun', 'srun', 'sbatch');
    let works = yield { run: joined(' ', tool, jobOptions(dice, site)) };
    const mayPend = dice.chance(0.2) ? 1 : 0;
    if (inState(works, 'job', 'running').length > 0 && dice.chance(0.12))
      works = yield { end: dice.oneOf(...inState(works, 'job', 'running')) };
    while (inState(works, 'job', 'pending').length > mayPend)
      works = yield { end: dice.oneOf(...inState(works, 'job', 'pending'), ...inState(works, 'job', 'running')) };
  }
}

/** Submits jobs until one runs. It is then the last command. */
function* runningJob(dice: Dice, site: Site): Commands<Works | null> {
  for (let tried = 0; tried < JOBS_TRIED; tried++) {
    const works = yield { run: joined(' ', dice.oneOf('salloc', 'sbatch'), jobOptions(dice, site)) };
    const state = works.at(-1)?.job?.state;
    if (state === 'running') return works;
    if (state === 'pending') yield { end: works.length - 1 };
  }
  return null;
}

/** Steps in one job, which may have a neighbour on its nodes. Waiting steps would race, so no second one is started. */
export function* siteSteps(dice: Dice, site: Site): Commands {
  if (dice.chance(0.15)) yield* runningJob(dice, site);
  const started = yield* runningJob(dice, site);
  const job = started?.at(-1)?.job;
  if (!started || !job) return;
  const host = started.length - 1;
  const count = dice.between(5, 6);
  for (let place = 0; place < count; place++) {
    // A bare srun shows what the job hands down.
    const options = place === 0 && dice.chance(0.6) ? '' : stepOptions(dice, site, job);
    let works = yield { run: joined(' ', 'srun', options), in: host };
    if (works.at(-1)?.step?.state === 'running' && dice.chance(options === '' ? 0.9 : 0.5))
      works = yield { end: works.length - 1 };
    while (inState(works, 'step', 'waiting').length > 0) {
      const waiting = at(inState(works, 'step', 'waiting'), 0);
      const running = inState(works, 'step', 'running');
      works = yield { end: running.length > 0 && dice.chance(0.8) ? dice.oneOf(...running) : waiting };
    }
  }
}
