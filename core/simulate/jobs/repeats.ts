import { Recent } from '../../base/recent';
import type { Options } from '../../model/options';
import type { RunCommand } from '../../plan/plan';
import type { JobOrder, Submission } from './job-order';

const MOST_LINES = 1024;

/** A workload submits the same few lines over and over, and reading one costs more than placing its job. */
export class Repeats {
  /** What was last submitted, by whatever means. */
  last: JobOrder | null = null;
  /** What was admitted for the options of such a line. */
  readonly submissions = new WeakMap<Options, Submission>();
  private readonly orders = new Recent<string, JobOrder>(MOST_LINES);

  /** For a line that submitted a job from an untouched login shell, and drew no remark. */
  remember({ text }: RunCommand): void {
    if (this.last?.origin.command.text === text) this.orders.set(text, this.last);
  }

  recall(command: RunCommand): JobOrder | null {
    const known = this.orders.get(command.text);
    const { script, files, duration } = command;
    if (!known || known.origin.command.script !== script || known.origin.command.files !== files) return null;
    if (duration === undefined && known.origin.command.duration !== undefined) return null;
    const { turn, span, text } = known.origin;
    return {
      origin: { command, path: command.id, line: null, shellProcess: null, text, turn, span },
      tool: known.tool,
      components: known.components,
      environment: known.environment,
      script: known.script,
      scriptArguments: known.scriptArguments,
      duration: duration === undefined ? known.duration : { seconds: duration, source: 'given' },
    };
  }
}
