import { runProgram } from './compiled-program';

runProgram(import.meta.dirname);
