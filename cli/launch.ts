import { programFor, runProgram } from './compiled-program';
import { tuneEngine } from './tune-engine';

const name = programFor(process.argv[2]);
runProgram(import.meta.dirname, name);
// Only now: under other flags the engine refuses bytecode, Node's own too.
tuneEngine(name);
