import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import {
  decodeText,
  inRelease,
  kindOf,
  notModelledNote,
  scriptInFile,
  type Plan,
  type RunCommand,
  type Service,
} from '../core/app';
import { readBytes, readText } from './files';
import { InputError, warn } from './output';
import { readSiteFolder } from './read-folder';
import { releaseOption, type ReleaseOption } from './release-option';
import { withScriptFiles } from './script-files';

/** What `addPlanOptions` parses. */
export interface PlanOptions extends ReleaseOption {
  readonly cluster?: string;
  readonly sbatch?: string;
  readonly set?: Readonly<Record<string, string>>;
  readonly assume?: Readonly<Record<string, string>>;
}

function addValue(pair: string, earlier: PlanOptions['set']): PlanOptions['set'] {
  const split = pair.lastIndexOf('=');
  if (split < 1) throw new InvalidArgumentError("Write it as EXPRESSION=VALUE, such as '$(nproc)=16'.");
  const name = pair.slice(0, split);
  return { ...earlier, [/^\w+$/.test(name) ? `$${name}` : name]: pair.slice(split + 1) };
}

function addChoice(pair: string, earlier: PlanOptions['assume']): PlanOptions['assume'] {
  const split = pair.indexOf('=');
  if (split < 1) throw new InvalidArgumentError('Write it as KEY=VALUE, such as cores=64.');
  return { ...earlier, [pair.slice(0, split).toLowerCase()]: pair.slice(split + 1) };
}

/** The options by which a command takes a batch script in place of a plan. */
export const addPlanOptions = (command: Command): Command =>
  command
    .option(
      '-c, --cluster <folder|preset>',
      'a folder with slurm.conf, a preset, or a plan whose cluster to use (default: one inferred from the script)',
    )
    .addOption(releaseOption())
    .option(
      '--assume <key=value>',
      'another value for one of the listed assumptions, such as cores=64 (repeatable)',
      addChoice,
    )
    .option('--sbatch <options>', 'options to submit the script with, such as "-N2 --gres=gpu:4"')
    .option('--set <expression=value>', 'a value for what only running the script could tell (repeatable)', addValue);

/** In the release that was asked for, or else its own. */
export function parsePlan(service: Service, path: string, text: string, slurm?: string): Plan {
  const opened = service.readPlan({ text });
  if (!opened.ok) throw new InputError(`${path}: ${opened.problem.message}`);
  const { plan, unknownFields } = opened.value;
  if (unknownFields.length > 0) warn(`${path}: warning: these fields do nothing here: ${unknownFields.join(', ')}`);
  const note = notModelledNote(slurm ?? plan.slurm);
  if (note !== null) warn(`${path}: warning: ${note} That one is predicted.`);
  return inRelease(plan, slurm);
}

function folderPlan(service: Service, folder: string, slurm?: string): Plan {
  const read = readSiteFolder(folder);
  if (!read.ok) throw new InputError(read.problem);
  const blank = service.newPlan({ from: 'blank' });
  const imported = service.importFiles({ cluster: blank.cluster, files: read.value, slurm });
  const { cluster, siteFiles, replaced, files, releaseNote } = imported;
  if (!replaced && cluster.hardware.length === 0) {
    const main = files.find(({ name }) => name === 'slurm.conf' || name === basename(folder));
    throw new InputError(
      `${folder}: ${main ? `${main.name}: ${main.notes.join(' ')}` : 'there is no slurm.conf here'}`,
    );
  }
  if (releaseNote !== null) warn(`${folder}: note: ${releaseNote}`);
  return {
    ...blank,
    title: basename(resolve(folder)),
    slurm: imported.slurm,
    cluster,
    ...(siteFiles && { siteFiles }),
  };
}

/** A plan with no commands, on the cluster of a folder, a plan file or a preset. */
export function loadCluster(service: Service, source: string, slurm?: string): Plan {
  const found = statSync(source, { throwIfNoEntry: false });
  if (found?.isDirectory() || (found && /\.(conf|yaml)$/i.test(source))) return folderPlan(service, source, slurm);
  if (found) return { ...parsePlan(service, source, readText(source), slurm), commands: [] };
  const preset = service.openPreset({ id: source });
  if (!preset.ok) throw new InputError(`There is no folder "${source}". ${preset.problem}`);
  return { ...inRelease(preset.value, slurm), commands: [] };
}

/** The line that submits a script. */
export const sbatchLine = (name: string, options?: string): string =>
  ['sbatch', options, name.replace(/[^\w.+-]|^-/g, '_')].filter(Boolean).join(' ');

/** A file of another kind is taken for a script only where a cluster is named for it. */
function isScript(path: string, text: string, { cluster }: PlanOptions): boolean {
  if (/^\s*\{\s*"/.test(text)) return false;
  if (cluster !== undefined || /\.(sh|bash|slurm|sbatch|sl|job|pbs)$/i.test(path)) return true;
  const kind = kindOf(path, text);
  if (kind === 'script' || kind === 'plan' || /\.(stepscope|json)$/i.test(path)) return kind === 'script';
  throw new InputError(`${path}: This is not a Stepscope plan, nor a batch script: it has no #! or #SBATCH line.`);
}

/** A plan file, or a batch script. With no `--cluster` a plan keeps its cluster, and a script gets one that is inferred. */
export function loadPlan(service: Service, path: string, options: PlanOptions = {}): Plan {
  const { cluster, slurm } = options;
  return planOn(service, cluster === undefined ? undefined : loadCluster(service, cluster, slurm), path, options);
}

/** The same, where `--cluster` has been read already. */
export function planOn(service: Service, site: Plan | undefined, path: string, options: PlanOptions): Plan {
  const { sbatch, set, assume, slurm } = options;
  const saved = decodeText(readBytes(path));
  if (saved.includes('\0'))
    throw new InputError(`${path}: This file holds NUL bytes, so it is not text in UTF-8. Save it as UTF-8.`);
  const text = saved.replace(/^\uFEFF/, '');
  function assumed(plan: Plan): Plan {
    const fitted = assume && service.assume({ plan, values: assume });
    if (fitted && !fitted.ok) throw new InputError(`--assume: ${fitted.problem}`);
    return fitted?.value ?? plan;
  }
  if (!isScript(path, text, options)) {
    const plan = parsePlan(service, path, text, slurm ?? site?.cluster.release);
    return assumed(site ? service.fitPlan({ plan: { ...plan, cluster: site.cluster } }) : plan);
  }
  const name = path === '-' ? 'job.sh' : basename(path);
  const home = site ?? inRelease(service.newPlan({ from: 'inferred' }), slurm);
  const command: RunCommand = {
    kind: 'run',
    id: 'c1',
    text: sbatchLine(name, sbatch),
    script: scriptInFile(saved),
    ...(set && { given: set }),
  };
  const title = `${name} on ${site?.title ?? 'an assumed cluster'}`;
  return assumed(
    withScriptFiles(service, path, (files) =>
      service.fitPlan({ plan: { ...home, title, commands: [{ ...command, ...(files && { files }) }] } }),
    ),
  );
}
