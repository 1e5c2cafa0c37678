import type { Command } from 'commander';
import { createService } from '../core/app';
import { print, printJson, table } from './output';

function list({ json }: { json?: boolean }): void {
  const presets = createService()
    .listPresets()
    .map(({ id, plan }) => ({ id, title: plan.title }));
  if (json) printJson(presets);
  else print(table([['PRESET', 'MACHINE'], ...presets.map(({ id, title }) => [id, title])]).join('\n'));
}

export function addListCommand(program: Command): void {
  program
    .command('presets')
    .description('list the machines that --cluster knows by name')
    .option('--json', 'print JSON')
    .action(list);
}
