import type { Span } from '../../model/diagnostic';

const CONTROL_VERBS = 'job|step|suspend|resume|u?hold|release|requeue(?:hold)?|top';

/** Each captures a stretch of a line in which a number is a job's. */
const PLACES = [
  /\bscancel\s([^;&|]*)/dg,
  new RegExp(`\\bscontrol\\s[^;&|]*?\\b(?:(?:${CONTROL_VERBS})[ =]+|(?:job|step)id=)([\\d_.+,[\\] -]*)`, 'dgi'),
  /\bsqueue\s[^;&|]*?(?<=\s)(?:--jobs?[ =]|-[a-z]*j ?)(\S+)/dg,
  /\s--jobid[ =](\S+)/dg,
  /(?:\s--dep\w*[ =]|\s-d ?(?=\D)|\bdependency=)["']?((?:after|expand|singleton)\S*)/dgi,
];

/** The options of scancel that take a value, with it; and a list of array indexes. */
const NOT_JOBS = /(?<!\S)(?:-[swpntu]|--(?:signal|nodelist|partition|name|state|user))[ =]*\S+|\[[^\]]*\]/g;

/** Where a typed line names jobs by their numbers: the 7 of `scancel 7.0`, `JobId=7` or `afterok:7+10`. */
export function jobNumbersIn(text: string): Span[] {
  if (!/scancel|scontrol|squeue|jobid|after|expand/i.test(text)) return [];
  const stretches = PLACES.flatMap((place) =>
    [...text.matchAll(place)].flatMap(({ indices }) => indices?.slice(1) ?? []),
  );
  return stretches
    .flatMap(([from, to] = [0, 0]) => {
      const stretch = text.slice(from, to).replace(NOT_JOBS, (other) => ' '.repeat(other.length));
      const numbers = [...stretch.matchAll(/(?<![^\s,:"'])\d+(?![a-z\d>])/gi)];
      return numbers.map(({ index, 0: digits }) => ({ start: from + index, end: from + index + digits.length }));
    })
    .sort((a, b) => a.start - b.start);
}
