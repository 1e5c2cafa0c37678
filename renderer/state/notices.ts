import { host } from '../host';
import { setApp, type Choice, type Notice } from './store';

const [MOST_NOTICES, INFO_MILLISECONDS] = [3, 5000];
let nextId = 0;

export const dismiss = (id: number): void =>
  setApp(({ notices }) => ({ notices: notices.filter((notice) => notice.id !== id) }));

/** An error stays until it is dismissed. */
export function notify(text: string, tone: Notice['tone'] = 'info', action?: Notice['action']): void {
  const id = nextId++;
  setApp(({ notices }) => ({
    notices: [...notices.filter((notice) => notice.text !== text), { id, tone, text, action }].slice(-MOST_NOTICES),
  }));
  if (tone === 'info') setTimeout(() => dismiss(id), INFO_MILLISECONDS * (action ? 2 : 1));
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
