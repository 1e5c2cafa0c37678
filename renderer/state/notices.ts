import { host } from '../host';
import { setApp, type Choice, type Notice } from './store';

const MOST_NOTICES = 5;
/** In milliseconds: how long a notice takes to be noticed, and each of its characters to be read. */
const [TO_NOTICE, TO_READ] = [4000, 40];
/** Notices that come closer together than this many milliseconds are of one deed. */
const TOGETHER = 1000;
let [nextId, lastAt] = [0, 0];

export const readingTime = ({ text, action }: Notice): number => TO_NOTICE * (action ? 2 : 1) + TO_READ * text.length;

export const dismiss = (id: number): void =>
  setApp(({ notices }) => ({ notices: notices.filter((notice) => notice.id !== id) }));

/** The last notice is the one in front. */
export const showNext = (): void =>
  setApp(({ notices }) => ({ notices: [...notices.slice(-1), ...notices.slice(0, -1)] }));

/** An error stays until it is dismissed. Mere news of an earlier deed makes way. */
export function notify(text: string, tone: Notice['tone'] = 'info', action?: Notice['action']): void {
  const together = performance.now() - lastAt < TOGETHER;
  lastAt = performance.now();
  const stays = (notice: Notice): boolean =>
    notice.text !== text && (together || notice.tone === 'error' || notice.action !== undefined);
  setApp(({ notices }) => ({
    notices: [...notices.filter(stays), { id: nextId++, tone, text, action }].slice(-MOST_NOTICES),
  }));
}

export const reportError = (error: unknown): void =>
  notify(error instanceof Error ? error.message : String(error), 'error');

/** For event handlers: runs a task and shows what goes wrong. */
export const attempt = (task: () => Promise<unknown>): void => void task().catch(reportError);

export const copyText = (text: string, what: string): void =>
  attempt(async () => {
    await host.copy(text);
    notify(`Copied ${what}.`);
  });

export const choose = (question: Omit<Choice, 'answer'>): Promise<string | null> =>
  new Promise((resolve) => {
    function answer(option: string | null): void {
      setApp({ choice: null });
      resolve(option);
    }
    setApp({ choice: { ...question, answer } });
  });
