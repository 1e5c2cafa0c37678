import { baseName } from '../../base/paths';
import { commaList, quoted } from '../../base/spelling';
import type { Files } from '../../plan/plan';
import { findPair, readStatements, type Pair } from '../../syntax/config/statements';
import { fileText, includedFiles } from './config-files';
import { startOf, type Findings } from './findings';
import { MOST_SLURM_NODES } from './key-forms';

/** Files beside slurm.conf without which a plugin does not start: any one of them will do. */
const COMPANIONS: readonly (readonly [key: string, plugin: string, ...files: string[]])[] = [
  ['jobsubmitplugins', 'lua', 'job_submit.lua'],
  ['jobcomptype', 'lua', 'jobcomp.lua'],
  ['burstbuffertype', 'lua', 'burst_buffer.lua'],
  ['nodefeaturesplugins', 'helpers', 'helpers.conf'],
  ['namespacetype', 'tmpfs', 'job_container.conf'],
  ['jobcontainertype', 'tmpfs', 'job_container.conf'],
  ['namespacetype', 'linux', 'namespace.yaml'],
];

/** Only a file that is meant for real daemons says where they keep their state, and as whom they run. */
const DAEMON_KEYS = ['statesavelocation', 'slurmuser', 'slurmdspooldir'];

const REQUIRED = [['ClusterName'], ['SlurmctldHost', 'ControlMachine']] as const;

function checkCompanions(settings: readonly Pair[], folder: readonly string[], findings: Findings): void {
  for (const [key, plugin, file = ''] of COMPANIONS) {
    const pair = findPair(settings, key);
    if (pair && commaList(pair.value).some((name) => baseName(name) === plugin) && !folder.includes(file))
      findings.error(
        'file-missing',
        pair,
        `${pair.key}=${pair.value} needs ${file} beside slurm.conf, and it is not there.`,
      );
  }
}

function checkRequired(settings: readonly Pair[], findings: Findings): void {
  if (!findPair(settings, ...DAEMON_KEYS)) return;
  for (const [key, ...older] of REQUIRED)
    if (!findPair(settings, ...[key, ...older].map((name) => name.toLowerCase())))
      findings.lacking('key-missing', startOf('slurm.conf'), `Slurm does not start without ${key}.`);
}

/** An absolute path may lead out of the folder, to a file that is there on the cluster. */
function checkIncludes(files: Files, read: ReadonlySet<string>, findings: Findings): void {
  for (const file of read) {
    const text = fileText(files, file) ?? '';
    for (const statement of /^\s*include\s/im.test(text) ? readStatements(file, text) : []) {
      const { include } = statement;
      if (include?.includes('*'))
        findings.error(
          'include-pattern',
          statement,
          'Slurm does not expand * in Include: name each file on a line of its own.',
        );
      else if (include && !include.startsWith('/') && includedFiles(files, include).length === 0)
        findings.error('file-missing', statement, `Slurm cannot include ${quoted(include)}: it is not in the folder.`);
    }
  }
}

/** What is wrong only with a folder that is all that the daemons get. A plan may hold just a part of one. */
export interface Folder {
  /** The names of all the files beside slurm.conf. */
  readonly names: readonly string[];
  readonly files: Files;
  /** The files that the loader read. */
  readonly read: ReadonlySet<string>;
}

export function checkFolder(folder: Folder, settings: readonly Pair[], nodes: number, findings: Findings): void {
  checkIncludes(folder.files, folder.read, findings);
  checkCompanions(settings, folder.names, findings);
  checkRequired(settings, findings);
  if (nodes > MOST_SLURM_NODES + 1)
    findings.error(
      'too-many-nodes',
      startOf('slurm.conf'),
      `There are ${nodes} nodes, and Slurm takes ${MOST_SLURM_NODES}.`,
    );
}
