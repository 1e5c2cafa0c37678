import { bareProgram } from './bare-program';
import { addReplayCommand } from './replay';
import { start } from './start';

const program = bareProgram();
addReplayCommand(program);
start(program);
