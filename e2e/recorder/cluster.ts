import { readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { upTo } from '../../core/base/lists';
import { nearestRelease } from '../../core/releases/release';
import { rulesOf } from '../../core/releases/rules';
import { RECORDING_SETTINGS, type RecordedCase } from '../../core/service/replay/case-format';
import { DATABASE_FILE } from '../../core/site/load/database/read-database';
import { CLOCK_LIBRARY } from './clock';
import { CONTROLLER_READY, fillDatabase, startDatabase } from './database';
import { joined } from './dice';
import { eventually, type Sandbox } from './sandbox';
import { fieldsOf, hostsIn, linesOf, type Fields } from './slurm-text';
import { Users } from './users';

/** Where the daemons keep things, and what makes them quick and talkative. None of it bears on placement. */
const DAEMON_SETTINGS = `ClusterName=recorder
SlurmctldHost=login
SlurmUser=root
StateSaveLocation=/run/state
SlurmdSpoolDir=/run/spool-%n
SlurmdPidFile=/run/%n.pid
SlurmctldLogFile=/run/case/logs/controller
SlurmdLogFile=/run/case/logs/node-%n
SlurmctldDebug=verbose
SlurmdDebug=verbose
CommunicationParameters=NoInAddrAny
SlurmdParameters=config_overrides
ProctrackType=proctrack/pgid
MailProg=/usr/bin/true
KillWait=1
`;
/** Without a clock, steps and the scheduler's passes are read from the logs. */
const LOG_SETTINGS = `DebugFlags=Steps,CPU_Bind,Gres
SlurmSchedLogFile=/run/case/logs/scheduler
SlurmSchedLogLevel=1
`;
/** The nodes keep the machine's time, so they are not held to the controller's. Jobs that are over stay known. */
const CLOCK_SETTINGS = `SlurmdTimeout=0
MinJobAge=10000000
CompleteWait=60
AccountingStorageHost=login
`;

/** Backfill keeps no count in the log. With `bf_interval=1` it makes two passes in this time. */
const BACKFILL_MS = 3000;

/** Of several lines with one key, only the last counts. */
const lastValue = (conf: string, key: string): string =>
  [...conf.matchAll(new RegExp(`^${key}=(\\S+)`, 'gim'))].at(-1)?.[1] ?? '';

/** This line repeats the case's own options, but for the time between passes. */
function schedulerParameters(own: string, interval: number): string {
  const written = lastValue(own, 'SchedulerParameters');
  const options = written.split(',').filter((option) => !/^(sched_interval=\d+)?$/i.test(option));
  const quick = `sched_interval=${interval},sched_min_interval=0,batch_sched_delay=0`;
  // Of an option that is given twice, the first counts.
  return `\nSchedulerParameters=${(interval === 0 ? [quick, ...options] : [...options, quick]).join()}\n`;
}

/** Only under `Hetjob` does backfill log the jobs that it starts. */
function debugFlags(own: string): string {
  return `DebugFlags=${joined(',', 'Hetjob', lastValue(own, 'DebugFlags'))}\n`;
}

const slurmConf = (own: string, clock: boolean): string =>
  clock
    ? DAEMON_SETTINGS + RECORDING_SETTINGS + own + schedulerParameters(own, 0) + debugFlags(own) + CLOCK_SETTINGS
    : DAEMON_SETTINGS + LOG_SETTINGS + RECORDING_SETTINGS + own + schedulerParameters(own, 1);

/** A Slurm that cannot turn cgroups off finds none, since the root has no /sys. */
const idleCgroupPlugin = (version: string): string =>
  rulesOf(nearestRelease(version)).hasHashAndStepManagerSettings ? 'disabled' : 'cgroup/v1';

const NO_ACCOUNTS = '/opt/recorder/no-accounts.so';

const passesIn = (log: string): number => log.split('Running job scheduler').length - 1;

/** A major number that Linux keeps for local use, so that no driver answers. */
const UNUSED_MAJOR = 120;

/** A node as the case describes it. */
export interface Machine {
  /** For HWLOC_SYNTHETIC. */
  readonly synthetic: string;
  /** The NUMA domain of each CPU, in the kernel's order. */
  readonly domains: readonly number[];
}

export function machineOf(node: Fields, hardware: RecordedCase['hardware']): Machine {
  const threads = Number(node.ThreadsPerCore);
  const cores = Number(node.Sockets) * Number(node.CoresPerSocket);
  const { sockets = Number(node.Sockets), numaPerSocket = 1, l3PerSocket = numaPerSocket } = hardware;
  const ids = upTo(cores * threads).map((place) =>
    hardware.cpuNumbering === 'threads-adjacent' ? place : (place % threads) * cores + Math.floor(place / threads),
  );
  const domains = upTo(ids.length).map((id) => Math.floor((ids.indexOf(id) * sockets * numaPerSocket) / ids.length));
  const levels = `package:${sockets} numa:${numaPerSocket} l3:${l3PerSocket / numaPerSocket} core:${cores / sockets / l3PerSocket}`;
  return { synthetic: `${levels} pu:${threads}(indexes=${ids.join()})`, domains };
}

/** A real slurmctld, and a real slurmd for each node. */
export class Cluster {
  nodes = new Map<string, Fields>();
  readonly users: Users;

  constructor(readonly sandbox: Sandbox) {
    this.users = new Users(sandbox.folder);
  }

  async start({ files, hardware, clock = false }: Pick<RecordedCase, 'files' | 'hardware' | 'clock'>): Promise<void> {
    const { sandbox } = this;
    const own = (files['slurm.conf'] ?? '').replaceAll('task/cgroup', 'task/pretend_cgroup');
    const all = {
      ...files,
      'slurm.conf': `PluginDir=${sandbox.slurm.pluginFolders.join(':')}\n${slurmConf(own, clock)}`,
      'cgroup.conf': `CgroupPlugin=${idleCgroupPlugin(sandbox.slurm.version)}\n${files['cgroup.conf'] ?? ''}`,
    };
    for (const [name, text] of Object.entries(all))
      writeFileSync(join(sandbox.folder, 'etc', basename(name)), `${text}\n`);
    const names = [...own.matchAll(/^NodeName=(\S+)/gim)].flatMap(([, list]) => hostsIn(list));
    const addresses = names.map((name, place) => `127.1.${place >> 7}.${(place % 128) + 1} ${name}\n`);
    writeFileSync(join(sandbox.folder, 'hosts'), `127.0.0.1 login localhost\n${addresses.join('')}`);
    const paths = [...(files['gres.conf'] ?? '').matchAll(/Files?=(\S+)/gi)].flatMap(([, list]) => hostsIn(list));
    const detected = files['fake_gpus.conf']?.match(/\/dev\/[^,|]+/g) ?? [];
    const devices = [...new Set([...paths, ...detected])].filter((path) => /^\/dev\/[\w/-]+$/.test(path));
    await sandbox.run(
      devices.map((path, minor) => `mkdir -p $(dirname ${path}); mknod ${path} c ${UNUSED_MAJOR} ${minor}`).join(';'),
    );

    this.users.addNamedIn(own);
    const database = files[DATABASE_FILE];
    if (database !== undefined) {
      await startDatabase(sandbox, all['slurm.conf']);
      this.users.add(await fillDatabase(sandbox, database));
    }
    const preloaded = joined(':', clock ? CLOCK_LIBRARY : '', database === undefined ? NO_ACCOUNTS : '');
    const controller = sandbox.start(`LD_PRELOAD=${preloaded} exec slurmctld -D`);
    await controller.prints(CONTROLLER_READY);
    const daemons = [controller];
    await this.readNodes();
    for (const [name, node] of this.nodes) {
      const { synthetic, domains } = machineOf(node, hardware);
      const machine = `HWLOC_SYNTHETIC='${synthetic}' MACHINE_DOMAINS='${domains.join(' ')}'`;
      const slurmd = `${machine} LD_PRELOAD=/opt/recorder/machine.so exec slurmd -D`;
      daemons.push(sandbox.start(`mkdir /run/spool-${name}; unshare --uts sh -c "hostname ${name}; ${slurmd}"`));
    }
    await eventually('the nodes to register', async () => {
      for (const daemon of daemons) daemon.assertAlive();
      // Asking the controller costs far more than looking at what the daemons have printed.
      if (!daemons.slice(1).every(({ output }) => output.includes('slurmd started on'))) return null;
      await this.readNodes();
      return [...this.nodes.values()].every(({ SlurmdStartTime }) => SlurmdStartTime !== 'None') || null;
    });
    const invalid = [...this.nodes].filter(([, { State }]) => State?.includes('INVALID_REG')).map(([name]) => name);
    if (invalid.length > 0) throw new Error(`Slurm finds ${invalid.join()} invalid. --log says why.`);
  }

  /** How many passes have looked at a job that did not start on submission, up to the one that started it. */
  passesOver(jobId: string): number {
    const [, since = ''] = this.sandbox
      .read('logs/scheduler')
      .split(`JobId=${jobId} allocated resources: NodeList=(null)`);
    return passesIn(since.split(`JobId=${jobId} initiated`)[0] ?? '');
  }

  /** A pass holds its lock on the jobs to its end, so whoever asks about them after this sees its outcome. */
  async awaitPasses(count: number): Promise<void> {
    const passes = (): number => passesIn(this.sandbox.read('logs/scheduler'));
    const goal = passes() + count;
    await eventually('the scheduler', () => passes() >= goal || null);
  }

  /** Waits for two passes, since what one does, such as holding a job, can let the next start another job. */
  async awaitScheduler(): Promise<void> {
    if (/^SchedulerType=sched\/backfill/im.test(this.sandbox.read('etc/slurm.conf'))) await pause(BACKFILL_MS);
    await this.awaitPasses(2);
  }

  async show(what: string): Promise<string[]> {
    return linesOf((await this.sandbox.run(`scontrol --oneliner --details show ${what}`)).output);
  }

  private async readNodes(): Promise<void> {
    this.nodes = new Map((await this.show('nodes')).map(fieldsOf).map((node) => [node.NodeName ?? '', node]));
  }

  /** Gives a reader of all that is logged from now on. A job's steps are logged on its node if it has a step manager. */
  watchLogs(): () => string {
    const read = (): [string, string][] =>
      readdirSync(join(this.sandbox.folder, 'logs')).map((name) => [name, this.sandbox.read(`logs/${name}`)]);
    const before = new Map(read().map(([name, text]) => [name, text.length]));
    return () =>
      read()
        .map(([name, text]) => text.slice(before.get(name)).replace(/^\[[^\]]*\] (\[[^\]]*\] )?/gm, ''))
        .join('');
  }
}
