import { at } from '../../base/lists';
import { Recent } from '../../base/recent';
import type { Options } from '../../model/options';
import { requestWith } from '../../model/request-with';
import type { RunCommand } from '../../plan/plan';
import { readTimeLimit } from '../../syntax/command/values';
import type { JobOrder, Submission } from './job-order';

const MOST_LINES = 1024;

const TIME_FLAG = /(?<= )(?:-t ?|--time[= ])([\d:-]+)(?= |$)/;

/** The line with a 0 for each digit of its time limit, so that all else stands where it did. */
const withoutTime = (text: string, { 0: flag, index }: RegExpExecArray): string =>
  text.slice(0, index) + flag.replace(/\d/g, '0') + text.slice(index + flag.length);

/** Whether the line is plain words, and what looks like its `--time` is the very flag that gave the job its limit. */
function hasOwnTime({ components, origin }: JobOrder, { index }: RegExpExecArray): boolean {
  const given = components.length === 1 ? at(components, 0).options.time?.origin : undefined;
  return origin.text === origin.command.text && given?.from === 'flag' && given.span.start === index;
}

/**
 * A workload submits the same few lines over and over, often with other time limits, and reading one costs more than
 * placing its job.
 */
export class Repeats {
  /** What was last submitted, by whatever means. */
  last: JobOrder | null = null;
  /** What was admitted for the options of such a line. */
  readonly submissions = new WeakMap<Options, Submission>();
  private readonly orders = new Recent<string, JobOrder>(MOST_LINES);
  /** By their text, with the digits of the time limit left out. */
  private readonly timedOrders = new Recent<string, JobOrder>(MOST_LINES);
  private readonly originals = new WeakMap<Options, Options>();

  /** For a line that submitted a job from an untouched login shell, and drew no remark. */
  remember({ text }: RunCommand): void {
    if (this.last?.origin.command.text !== text) return;
    this.orders.set(text, this.last);
    const flag = TIME_FLAG.exec(text);
    if (flag && hasOwnTime(this.last, flag)) this.timedOrders.set(withoutTime(text, flag), this.last);
  }

  recall(command: RunCommand): JobOrder | null {
    const known = this.orders.get(command.text) ?? this.retimed(command);
    const { script, files, duration } = command;
    if (!known || known.origin.command.script !== script || known.origin.command.files !== files) return null;
    if (duration === undefined && known.origin.command.duration !== undefined) return null;
    const { turn, span, text, timeout } = known.origin;
    return {
      origin: { command, path: command.id, line: null, shellProcess: null, text, turn, span, timeout },
      tool: known.tool,
      components: known.components,
      environment: known.environment,
      script: known.script,
      scriptArguments: known.scriptArguments,
      duration: duration === undefined ? known.duration : { seconds: duration, source: 'given' },
    };
  }

  /** What the command sends, where it has sent the same with another time limit. */
  sentFor(options: Options): Pick<Submission, 'intent' | 'sent'> | null {
    const original = this.originals.get(options);
    const known = original && this.submissions.get(original);
    const { time } = options;
    if (!known || !time) return null;
    const { intent, sent } = known;
    const timeLimit = time.value;
    return {
      intent: { ...intent, options: { ...intent.options, time }, common: { ...intent.common, timeLimit } },
      sent: requestWith(sent, { timeLimit }),
    };
  }

  private retimed({ text }: RunCommand): JobOrder | null {
    const flag = TIME_FLAG.exec(text);
    const known = flag && this.timedOrders.get(withoutTime(text, flag));
    const written = flag?.[1] ?? '';
    const value = known ? readTimeLimit(written) : null;
    const { options: original, program } = known?.components[0] ?? {};
    if (!known || value === null || !original?.time || !program) return null;
    const options = { ...original, time: { value, text: written, origin: original.time.origin } };
    const order = { ...known, origin: { ...known.origin, text }, components: [{ options, program }] };
    this.originals.set(options, original);
    this.orders.set(text, order);
    return order;
  }
}
