import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { bytecodeIn, programIn, runProgram } from './compiled-program';

let folder: string;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'stepscope-bytecode-'));
  mkdirSync(dirname(programIn(folder, 'main')));
  writeFileSync(
    programIn(folder, 'main'),
    `require('node:fs').appendFileSync(__dirname + '/runs', 'ran ') // no line end`,
  );
});

afterEach(() => rmSync(folder, { recursive: true }));

const runs = () => readFileSync(join(folder, 'runs'), 'utf8');

it('runs without bytecode, and then from the bytecode that it gave', () => {
  writeFileSync(bytecodeIn(folder, 'main'), runProgram(folder, 'main').createCachedData());
  expect(runProgram(folder, 'main').cachedDataRejected).toBe(false);
  expect(runs()).toBe('ran ran ');
});

it.each(['', 'not bytecode'.repeat(20)])('runs from the source where the bytecode is damaged', (bytecode) => {
  writeFileSync(bytecodeIn(folder, 'main'), bytecode);
  runProgram(folder, 'main');
  expect(runs()).toBe('ran ');
});
