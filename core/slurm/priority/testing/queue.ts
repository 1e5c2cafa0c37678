import { at } from '../../../base/lists';
import { playCommand } from '../../../simulate/play';
import { World } from '../../../simulate/world';
import { loadCluster } from '../../../site/load/load-cluster';
import { Priorities } from '../priorities';

/** Priorities on a site, with a clock and jobs that the test moves by hand. */
export function queueOn(files: Record<string, string>) {
  const { cluster } = loadCluster({ files, hardware: [] });
  const priorities = new Priorities(cluster);
  const { calcPeriod } = cluster.settings.scheduling.priority;
  let [now, ids] = [0, 0];

  function submit(text: string) {
    const world = new World({ cluster, files });
    playCommand(world, { kind: 'run', id: '0', text });
    const record = world.records.get('j:0');
    if (record?.kind !== 'job' || !record.submission) throw new Error(`${text} was refused`);
    const { admitted } = record.submission;
    const job = {
      id: ++ids,
      admitted,
      serial: priorities.nextSerial(admitted),
      given: admitted.request.priority,
      eligibleSince: now,
      testedCpus: null,
    };
    priorities.of(job, at(admitted.partitions, 0), now);
    const factors = (asked = priorities) => asked.factors(job, at(admitted.partitions, 0), now);
    return { ...job, allocation: record.allocation, factors };
  }

  function start(text: string): number {
    const { id, admitted, allocation } = submit(text);
    if (!allocation) throw new Error(`${text} did not start`);
    priorities.started(id, admitted, allocation, now);
    return id;
  }

  function wait(seconds: number): void {
    const until = now + seconds;
    for (let pass = now - (now % calcPeriod) + calcPeriod; pass <= until; pass += calcPeriod)
      priorities.recalculate(pass);
    now = until;
  }

  return {
    cluster,
    priorities,
    submit,
    start,
    wait,
    idle(seconds: number): void {
      now += seconds;
    },
    stop: (id: number) => priorities.stopped(id, now),
  };
}

export const siteWith = (conf: string, database?: string): Record<string, string> => ({
  'slurm.conf': `SelectType=select/cons_tres\n${conf}\nNodeName=n[1-4] CPUs=8\nPartitionName=main Nodes=ALL Default=YES\n`,
  ...(database !== undefined && { 'sacctmgr.txt': database }),
});

export const SLURMDBD = 'AccountingStorageType=accounting_storage/slurmdbd\n';
