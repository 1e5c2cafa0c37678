// Runs the built command with the given arguments, and keeps the bytecode of every function that it needed.
import { writeFileSync } from 'node:fs';
import { bytecodeIn, runProgram } from '../cli/compiled-program';
import { DIST } from './paths';

const script = runProgram(DIST);
process.on('exit', () => writeFileSync(bytecodeIn(DIST), script.createCachedData()));
