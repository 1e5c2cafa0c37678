import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from './sandbox';
import { linesOf } from './slurm-text';

/** A case's accounting database: a sacctmgr script, or what `sacctmgr dump` wrote. */
export const DATABASE_FILE = 'sacctmgr.txt';

const SLURMDBD_SETTINGS = `DbdHost=login
SlurmUser=root
PidFile=/run/slurmdbd.pid
LogFile=/run/case/logs/slurmdbd
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
`;

const DUMP_LINE = /^(Cluster|Parent|Account|User|QOS) - /i;
/** sacctmgr fails on a command that changes nothing, which leaves the database as the case means it. */
const HARMLESS = /already exists|Nothing (new added|modified)/i;

export async function startDatabase(sandbox: Sandbox): Promise<void> {
  writeFileSync(join(sandbox.folder, 'etc/slurmdbd.conf'), SLURMDBD_SETTINGS, { mode: 0o600 });
  await sandbox.start('exec /opt/recorder/database').prints('ready for connections');
  await sandbox.start('exec slurmdbd -D').prints('slurmdbd version');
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
