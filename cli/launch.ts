import { programFor, runProgram } from './compiled-program';
import { tuneEngine } from './tune-engine';

runProgram(import.meta.dirname, programFor(process.argv[2]));
// Only now: under other flags the engine refuses bytecode, Node's own too.
tuneEngine();
