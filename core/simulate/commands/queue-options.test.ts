import { describe, expect, it } from 'vitest';
import { planOf, site, typed } from '../../explain/testing/play';
import { loadCluster } from '../../site/load/load-cluster';
import { playPlan } from '../playback';

function played(...lines: string[]) {
  const plan = planOf(site({ nodes: 2 }), typed(...lines));
  const { world } = playPlan(plan, loadCluster(plan.cluster));
  const said = [...world.reports.values()].flatMap(({ diagnostics }) => diagnostics.map(({ message }) => message));
  return { world, said: said.join(' '), starts: world.jobs.map(({ clock }) => clock.started) };
}

const JOB = '-t 10 --wrap "sleep 60"';

describe('what a plan cannot know', () => {
  it('sets a real date aside, and says so', () => {
    const { starts, said } = played(`sbatch --begin=2024-05-01T08:00 --deadline=2024-05-02 ${JOB}`);
    expect(starts).toEqual([0]);
    expect(said).toMatch(/--begin: .*may start at once.*--deadline: .*has no deadline/);
  });

  it('keeps the hour and the length of a reservation with real dates', () => {
    const { world, said } = played(
      'scontrol create res Res=r Users=root Nodes=n1 Start=2024-05-01T08:00 End=2024-05-02T10:00',
    );
    expect(world.reservations.all).toMatchObject([{ name: 'r', start: 8 * 3600, end: 34 * 3600 }]);
    expect(said).toMatch(/no calendar/);
  });

  it('sets --reservation aside until the plan makes one', () => {
    expect(played(`sbatch --reservation=class ${JOB}`)).toMatchObject({
      starts: [0],
      said: expect.stringContaining('set aside'),
    });
    const made = 'scontrol create reservation=r users=root nodes=n1 starttime=now duration=60';
    expect(played(made, `sbatch --reservation=class ${JOB}`).starts).not.toContain(0);
  });

  it('takes a name that is nobody else’s for that of whoever types', () => {
    const endings = (name: string) =>
      played(`sbatch ${JOB}`, `sudo -u u1 sbatch ${JOB}`, `scancel ${name}`).world.jobs.map(({ ending }) => ending);
    expect(endings('-u u1')).toEqual(['completed', 'cancelled']);
    expect(endings('-u u2')).toEqual(['cancelled', 'completed']);
    expect(endings('--me')).toEqual(['cancelled', 'completed']);
  });
});

it('carries --time and --mem over to a later component, and not the count of tasks', () => {
  const { jobs } = played('sbatch -t40 -n2 --mem=1G : -N1 : -t5 --wrap "sleep 60"').world;
  expect(jobs.map(({ submission }) => submission?.sent)).toMatchObject([
    { timeLimit: 40, tasks: 2, memory: { mebibytes: 1024 } },
    { timeLimit: 40, tasks: null, memory: { mebibytes: 1024 } },
    { timeLimit: 5, tasks: null, memory: { mebibytes: 1024 } },
  ]);
});

it('takes a blank for the equals sign after scontrol update job', () => {
  expect(played(`sbatch ${JOB}`, 'scontrol update job 1 TimeLimit=2').world.jobs[0]?.timeLimit).toBe(2);
});

it.each([
  ['scontrol create reservation StartTime=soon', /StartTime takes a time/],
  ['scontrol create reservation Flags=quiet,x', /Flags takes/],
  ['scontrol create reservation CoreCnt=4', /CoreCnt is not modelled/],
  ['scontrol update reservation=r Users+=u1', /Users\+= is not modelled/],
  ['scontrol delete reservation', /Reservation must be given/],
  ['sbatch --begin=now+1h --wrap true', /--begin takes a time/],
  ['sbatch -L solver:two --wrap true', /--licenses takes/],
])('names what is wrong in %s', (line, cause) => {
  expect(played(line).said).toMatch(cause);
});
