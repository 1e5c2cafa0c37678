import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import type { Plan, RunCommand, Service } from '../core/index';
import { readText } from './files';
import { InputError, warn } from './output';
import { readSiteFolder } from './read-folder';

/** What `addPlanOptions` parses. */
export interface PlanOptions {
  readonly cluster?: string;
  readonly sbatch?: string;
  readonly set?: Readonly<Record<string, string>>;
}

function addValue(pair: string, earlier: PlanOptions['set']): PlanOptions['set'] {
  const split = pair.lastIndexOf('=');
  if (split < 1) throw new InvalidArgumentError("Write it as EXPRESSION=VALUE, such as '$(nproc)=16'.");
  const name = pair.slice(0, split);
  return { ...earlier, [/^\w+$/.test(name) ? `$${name}` : name]: pair.slice(split + 1) };
}

/** The options by which a command takes a batch script in place of a plan. */
export const addPlanOptions = (command: Command): Command =>
  command
    .option('-c, --cluster <folder|preset>', 'a folder with slurm.conf, a preset, or a plan whose cluster to use')
    .option('--sbatch <options>', 'options to submit the script with, such as "-N2 --gres=gpu:4"')
    .option('--set <expression=value>', 'a value for what only running the script could tell (repeatable)', addValue);

export function parsePlan(service: Service, path: string, text: string): Plan {
  const opened = service.readPlan({ text });
  if (!opened.ok) {
    const hint = opened.problem.code === 'not-a-plan' ? ' For a batch script, name a cluster with --cluster.' : '';
    throw new InputError(`${path}: ${opened.problem.message}${hint}`);
  }
  const { plan, unknownFields } = opened.value;
  if (unknownFields.length > 0) warn(`${path}: warning: these fields do nothing here: ${unknownFields.join(', ')}`);
  return plan;
}

function folderPlan(service: Service, folder: string): Plan {
  const read = readSiteFolder(folder);
  if (!read.ok) throw new InputError(read.problem);
  const blank = service.newPlan({ from: 'blank' });
  const { cluster, siteFiles, replaced, files } = service.importFiles({ cluster: blank.cluster, files: read.value });
  if (!replaced && cluster.hardware.length === 0) {
    const main = files.find(({ name }) => name === 'slurm.conf' || name === basename(folder));
    throw new InputError(
      `${folder}: ${main ? `${main.name}: ${main.notes.join(' ')}` : 'there is no slurm.conf here'}`,
    );
  }
  return { ...blank, title: basename(resolve(folder)), cluster, ...(siteFiles && { siteFiles }) };
}

/** A plan with no commands, on the cluster of a folder, a plan file or a preset. */
export function loadCluster(service: Service, source: string): Plan {
  const found = statSync(source, { throwIfNoEntry: false });
  if (found?.isDirectory() || (found && /\.conf$/i.test(source))) return folderPlan(service, source);
  if (found) return { ...parsePlan(service, source, readText(source)), commands: [] };
  const preset = service.openPreset({ id: source });
  if (!preset.ok) throw new InputError(`There is no folder "${source}". ${preset.problem}`);
  return { ...preset.value, commands: [] };
}

/** The line that submits a script. */
export const sbatchLine = (name: string, options?: string): string =>
  ['sbatch', options, name.replace(/[^\w.+-]|^-/g, '_')].filter(Boolean).join(' ');

/** A plan file; or, with `--cluster`, a batch script or a plan's commands on that cluster. */
export function loadPlan(service: Service, path: string, { cluster, sbatch, set }: PlanOptions = {}): Plan {
  const text = readText(path);
  if (cluster === undefined) return parsePlan(service, path, text);
  const site = loadCluster(service, cluster);
  if (/^\s*\{\s*"/.test(text)) return { ...parsePlan(service, path, text), cluster: site.cluster };
  const name = path === '-' ? 'job.sh' : basename(path);
  const command: RunCommand = {
    kind: 'run',
    id: 'c1',
    text: sbatchLine(name, sbatch),
    script: text,
    ...(set && { given: set }),
  };
  return { ...site, title: `${name} on ${site.title}`, commands: [command] };
}
