import { runProgram } from './compiled-program';
import { tuneEngine } from './tune-engine';

runProgram(import.meta.dirname);
// Only now: under other flags the engine refuses bytecode, Node's own too.
tuneEngine();
