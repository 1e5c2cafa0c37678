import { expect, test } from 'vitest';
import { copiesIn, keepSpare, readCopy, toStore, type CopyStore } from './copies';

function storeOf(texts: Record<string, string> = {}): CopyStore {
  const held = new Map(Object.entries(texts));
  let made = 0;
  return {
    spareCharacters: 10,
    newId: () => `copy${++made}`,
    ids: () => [...held.keys()],
    read: (id) => held.get(id) ?? null,
    write: (id, text) => void held.set(id, text),
    remove: (id) => void held.delete(id),
  };
}

const copy = (kind: Parameters<typeof toStore>[0], text: string, keptAt: number) =>
  toStore(kind, '', { title: 'Plan', text, lineage: 'one', lesson: null }, keptAt);

test('spare copies make way for newer ones of their kind, and unsaved work for nothing', () => {
  const store = storeOf({ left: JSON.stringify(copy('unsaved', 'much more than ten', 1)) });
  keepSpare(store, copy('downloaded', 'sent', 2));
  for (const [place, text] of ['aaaa', 'bbbb', 'cccc', 'cccc'].entries())
    keepSpare(store, copy('replaced', text, 3 + place));
  expect(copiesIn(store).map(({ text }) => text)).toEqual(['cccc', 'bbbb', 'sent', 'much more than ten']);
});

test.each([
  ['{"name":"My plan","text":"t","handle":null}', { name: '', title: 'My plan', text: 't' }],
  ['{"name":"a.stepscope","text":"t","handle":null}', { name: 'a.stepscope', text: 't' }],
  ['{"name":"a.txt","text":"t","file":{"path":"/a.txt","modified":1}}', { name: 'a.txt', file: { path: '/a.txt' } }],
  ['{"name":"cut sh', { title: 'A damaged copy', text: '{"name":"cut sh' }],
  ['null', { title: 'A damaged copy', text: 'null' }],
])('an older or damaged copy is unsaved work: %s', (stored, fields) => {
  expect(readCopy(storeOf({ id: stored }), 'id')).toMatchObject({ kind: 'unsaved', ...fields });
});
