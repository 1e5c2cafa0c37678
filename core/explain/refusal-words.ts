import type { Refusal } from '../model/refusal';
import type { Tool } from '../model/request';
import { ERRORS } from '../slurm/errors';

/** What some of Slurm's terser errors come to, for where the allocator gave no figures. */
const MEANINGS: readonly (readonly [start: string, meaning: string])[] = [
  [ERRORS.nodeConfiguration, 'no set of nodes could give it all that it asks for, even on an idle cluster'],
  [ERRORS.taskMemory, 'its tasks need more memory on a node than there is'],
  [ERRORS.invalidGres, 'it asks for GRES that are not there, or for counts that do not agree with each other'],
  [ERRORS.tooManyCpus, 'its tasks need more CPUs than there are'],
  [
    'CPU binding outside',
    'its --cpu-bind list names CPUs that are not the step’s. The list counts over the whole node',
  ],
  ...['--ntasks-per-gpu', 'SLURM_NTASKS_PER_GPU'].map(
    (source) =>
      [
        `SLURM_TRES_PER_TASK and ${source}`,
        '--ntasks-per-gpu cannot go with the SLURM_TRES_PER_TASK that it inherits from the job. Put unset SLURM_TRES_PER_TASK before it',
      ] as const,
  ),
  ['Too few processes', 'its plane size leaves some of its nodes without a task'],
];

const asSentence = (text: string): string => (/[.!?]$/.test(text) ? text : `${text}.`);

/** Who said no, and why: by the allocator's own `obstacle`, or else by Slurm's error. */
export function refusalWords(tool: Tool, { by, error }: Refusal, obstacle: string): string {
  const who = {
    client: `${tool} refuses it before asking Slurm`,
    controller: 'Slurm refuses it',
    node: 'Slurm creates the step, but a node refuses to launch it',
  }[by];
  if (by === 'controller' && obstacle) return `${who}. ${obstacle}`;
  return asSentence(`${who}: ${MEANINGS.find(([start]) => error.startsWith(start))?.[1] ?? error}`);
}
