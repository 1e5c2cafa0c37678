import type { Command } from 'commander';
import { createService, CURRENT_RELEASE, inRelease } from '../core/app';
import { print, printJson, table } from './output';
import { releaseOption, type ReleaseOption } from './release-option';

function list({ json, slurm }: ReleaseOption & { json?: boolean }): void {
  const service = createService();
  const presets = service
    .listPresets()
    .filter(
      ({ plan }) =>
        !slurm ||
        service.describeCluster(inRelease(plan, slurm)).findings.every(({ severity }) => severity !== 'error'),
    )
    .map(({ id, plan }) => ({ id, title: plan.title }));
  if (json) printJson(presets);
  else print(table([['PRESET', 'MACHINE'], ...presets.map(({ id, title }) => [id, title])]).join('\n'));
}

export function addListCommand(program: Command): void {
  program
    .command('presets')
    .description('list the machines that --cluster knows by name')
    .addOption(releaseOption(CURRENT_RELEASE))
    .option('--json', 'print JSON')
    .action(list);
}
