import { createProgram } from './program';
import { start } from './start';

start(createProgram());
