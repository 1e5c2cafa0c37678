import type { Command } from 'commander';
import { addAdviseCommand } from './advise';
import { bareProgram } from './bare-program';
import { addCheckCommand } from './check';
import { addCompareCommand } from './compare';
import { addExportCommand } from './export';
import { addFindCommand } from './find';
import { addImportCommand } from './import';
import { addListCommand } from './list';
import { addReplayCommand } from './replay';
import { addRunCommand } from './run';
import { addServeCommand } from './serve';
import { addUpgradeCommand } from './upgrade';
import { addScriptCommand, addVerifyCommand } from './verify';

export function createProgram(): Command {
  const program = bareProgram();
  addRunCommand(program);
  addCheckCommand(program);
  addImportCommand(program);
  addExportCommand(program);
  addCompareCommand(program);
  addUpgradeCommand(program);
  addAdviseCommand(program);
  addFindCommand(program);
  addScriptCommand(program);
  addVerifyCommand(program);
  addListCommand(program);
  addReplayCommand(program);
  addServeCommand(program);
  return program;
}
