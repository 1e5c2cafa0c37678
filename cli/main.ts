import { readFileSync } from 'node:fs';
import { caseSchema } from '../core/service/replay/case-format';
import { replayCase } from '../core/service/replay/replay-case';

for (const line of readFileSync(process.argv[3] ?? '', 'utf8')
  .trim()
  .split('\n'))
  console.log(JSON.stringify(replayCase(caseSchema.parse(JSON.parse(line)))));
