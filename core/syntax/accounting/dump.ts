import { field, fieldOf, type AccountingStatement, type Entity, type Field, type Line } from './statement';

const DUMP_LINE = /^\s*(qos|cluster|machine|parent|account|project|user) +- +(['"].*|[^\s:]+\s*(?:[:#].*)?)$/i;

const ENTITIES: Readonly<Record<string, Entity>> = {
  qos: 'qos',
  cluster: 'cluster',
  machine: 'cluster',
  account: 'account',
  project: 'account',
  user: 'user',
};

export const isDumpLine = (text: string): boolean => DUMP_LINE.test(text);

/** Colons part the fields. One that no key follows is a part of its value, as in `gres/gpu:a100=2` and `1:00:00`. */
function fieldsOf(text: string): Field[] {
  const parts: string[] = [];
  for (const [part] of (/^(?:[^#'"]|'[^']*'?|"[^"]*"?)*/.exec(text)?.[0] ?? '').matchAll(
    /(?:[^:'"]+|'[^']*'?|"[^"]*"?)+/g,
  )) {
    const continues = parts.length > 1 && (/^\d+\s*$/.test(part) || /[=,]gres\/[\w.-]+$/i.test(parts.at(-1) ?? ''));
    parts.push(continues ? `${parts.pop()}:${part}` : part);
  }
  return parts.map(fieldOf).filter(({ value }) => value !== '');
}

/** The lines of `sacctmgr dump`. Each account and user belongs to the Cluster and the Parent that were named last. */
export function readDump(lines: readonly Line[]): AccountingStatement[] {
  let cluster: Field[] = [];
  let parent = 'root';
  return lines.flatMap(({ text, line, span }) => {
    const [, title, rest = ''] = DUMP_LINE.exec(text) ?? [];
    if (title === undefined) return [];
    const own = fieldsOf(rest);
    const name = own[0]?.value ?? '';
    const entity = ENTITIES[title.toLowerCase()];
    if (!entity) parent = name;
    if (entity === 'cluster') [cluster, parent] = [[field('Cluster', name)], 'root'];
    const isMember = entity === 'account' || entity === 'user';
    const place = isMember ? [...cluster, field(entity === 'user' ? 'Account' : 'Parent', parent)] : [];
    return entity ? [{ action: 'dump' as const, entity, where: [], fields: [...place, ...own], line, span }] : [];
  });
}
