import { ipcMain, type IpcMainInvokeEvent, type WebContents } from 'electron';
import * as z from 'zod';
import { messageOf, type OpenedFile, type Reply } from '../core/app';
import { CHANNELS } from './channels';
import { REQUESTS, type Handlers, type RequestName } from './protocol';
import { isAppUrl } from './security';

const requestName = z.enum(Object.keys(REQUESTS) as RequestName[]);

/** The one way from the page into the main process. It checks who asks, and what. */
export function openGateway(
  page: WebContents,
  handlers: Handlers,
  openDropped: (path: string) => Promise<OpenedFile>,
): void {
  const isOurs = ({ sender, senderFrame }: IpcMainInvokeEvent): boolean =>
    sender === page && senderFrame === page.mainFrame && isAppUrl(senderFrame.url);

  function handle(channel: string, respond: (...values: unknown[]) => unknown): void {
    ipcMain.handle(channel, async (event, ...values: unknown[]): Promise<Reply> => {
      if (!isOurs(event)) return { error: 'The request was refused: it did not come from the Stepscope window.' };
      try {
        return { value: await respond(...values) };
      } catch (error) {
        const isMalformed = error instanceof z.ZodError;
        return { error: isMalformed ? `The request was refused: ${z.prettifyError(error)}` : messageOf(error) };
      }
    });
  }

  handle(CHANNELS.request, (givenName, payload) => {
    const name = requestName.parse(givenName);
    return (handlers[name] as (payload: unknown) => unknown)(REQUESTS[name].parse(payload));
  });
  handle(CHANNELS.dropped, (path) => (path === '' ? null : openDropped(z.string().parse(path))));
}
