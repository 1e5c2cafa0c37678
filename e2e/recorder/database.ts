import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DATABASE_FILE } from '../../core/site/load/database/read-database';
import type { Process, Sandbox } from './sandbox';
import { linesOf } from './slurm-text';

const SLURMDBD_SETTINGS = `DbdHost=login
SlurmUser=root
PidFile=/run/slurmdbd.pid
LogFile=/run/case/logs/slurmdbd
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
`;

const FIRST_CONTROLLER = `SlurmctldHost=login
SlurmUser=root
StateSaveLocation=/run/first-state
MailProg=/usr/bin/true
AccountingStorageType=accounting_storage/slurmdbd
NodeName=login
`;
export const CONTROLLER_READY = 'Running as primary';

/** The data lives in memory where only its case can reach it, so it is small and needs no passwords. */
const DATA = '/run/database';
const STORAGE = [
  `--no-defaults --user=root --datadir=${DATA} --innodb-buffer-pool-size=32M --innodb-log-file-size=8M`,
  '--innodb-file-per-table=0 --innodb-undo-tablespaces=0 --innodb-doublewrite=0 --innodb-use-native-aio=0',
].join(' ');
const SERVER = `--socket=${DATA}.socket --bind-address=127.0.0.1 --skip-grant-tables --innodb-snapshot-isolation=OFF`;

const DUMP_LINE = /^(Cluster|Parent|Account|User|QOS) - /i;
/** sacctmgr fails on a command that changes nothing, which leaves the database as the case means it. */
const HARMLESS = /already exists|Nothing (new added|modified)/i;

async function startDaemons(sandbox: Sandbox): Promise<Process[]> {
  const mariadb = sandbox.start(`exec mariadbd ${STORAGE} ${SERVER}`);
  await mariadb.prints('ready for connections');
  const slurmdbd = sandbox.start('exec slurmdbd -D');
  await slurmdbd.prints('slurmdbd version');
  return [slurmdbd, mariadb];
}

/** Makes a data folder with the cluster's tables and its TRES, which only a controller can register. */
async function prepare(sandbox: Sandbox, registered: string, ready: string): Promise<void> {
  // A folder is an empty database. slurmdbd stops if it has to make its own.
  await sandbox.run(`mariadb-install-db ${STORAGE} --skip-test-db --skip-name-resolve; mkdir ${DATA}/slurm_acct_db`);
  const daemons = await startDaemons(sandbox);
  writeFileSync(join(sandbox.folder, 'first.conf'), FIRST_CONTROLLER + registered);
  const controller = sandbox.start('exec slurmctld -D -f /run/case/first.conf');
  await controller.prints(CONTROLLER_READY);
  for (const daemon of [controller, ...daemons]) await daemon.kill('SIGTERM');
  // Another case may be making the same folder. The first to finish wins.
  await sandbox.run(`own=$(mktemp -d ${ready}.XXXXXX); mv -T ${DATA} $own && mv -T $own ${ready} || rm -r $own`);
}

/** Making the tables takes seconds, so cases with the same Slurm, cluster name and TRES start from copies of one folder. */
export async function startDatabase(sandbox: Sandbox, slurmConf: string): Promise<void> {
  writeFileSync(join(sandbox.folder, 'etc/slurmdbd.conf'), SLURMDBD_SETTINGS, { mode: 0o600 });
  const registered = slurmConf.match(/^\s*(ClusterName|AccountingStorageTRES)\s*=.*\n/gim)?.join('') ?? '';
  const hash = createHash('sha256').update(registered).digest('hex').slice(0, 16);
  const ready = `/opt/recorder/database-${sandbox.slurm.version}-${hash}`;
  if ((await sandbox.run(`test -d ${ready}`)).status !== 0) await prepare(sandbox, registered, ready);
  await sandbox.run(`cp -r ${ready} ${DATA}`);
  await startDaemons(sandbox);
}

/** The commands that a text stands for. The lines of a dump are loaded together, where the last of them stands. */
export function commandsIn(text: string): { readonly commands: string[]; readonly dump: string[] } {
  const lines = linesOf(text)
    .map((line) => line.trim().replace(/^(sudo )?sacctmgr +((-i|--immediate) +)?/, ''))
    .filter((line) => !line.startsWith('#'));
  const last = lines.findLastIndex((line) => DUMP_LINE.test(line));
  // `load` refuses a QOS that preempts one of the same file, unless that one exists.
  const qos = lines.flatMap((line) => /^QOS - '?([^':]+)/i.exec(line)?.[1] ?? []).map((name) => `add qos ${name}`);
  const commands = lines.flatMap((line, place) => {
    if (place === last) return [...qos, 'load /run/case/dump'];
    return DUMP_LINE.test(line) ? [] : [line];
  });
  return { commands, dump: lines.filter((line) => DUMP_LINE.test(line)) };
}

/** Gives the users that the database then has. */
export async function fillDatabase(sandbox: Sandbox, text: string): Promise<string[]> {
  const { commands, dump } = commandsIn(text);
  writeFileSync(join(sandbox.folder, 'dump'), `${dump.join('\n')}\n`);
  for (const command of commands) {
    // xargs takes off quotes as a shell would, and runs nothing that the line holds.
    writeFileSync(join(sandbox.folder, 'command'), `${command}\n`);
    const { status, output } = await sandbox.run('xargs sacctmgr --immediate </run/case/command');
    if (status !== 0 && !HARMLESS.test(output)) throw new Error(`${DATABASE_FILE}: “${command}” failed: ${output}`);
  }
  return linesOf((await sandbox.run('sacctmgr --noheader --parsable2 show user format=user')).output);
}
