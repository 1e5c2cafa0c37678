// Runs the built command with the given arguments, and keeps the bytecode of every function that it needed.
import { writeFileSync } from 'node:fs';
import { bytecodeIn, programFor, runProgram } from '../cli/compiled-program';
import { DIST } from './paths';

const name = programFor(process.argv[2]);
const script = runProgram(DIST, name);
process.on('exit', () => writeFileSync(bytecodeIn(DIST, name), script.createCachedData()));
