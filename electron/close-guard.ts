import { dialog, type BrowserWindow } from 'electron';

export interface CloseGuard {
  /** The name of the plan that has unsaved changes, or null. */
  setUnsaved(name: string | null): void;
  /** The save was cancelled or failed, so the window stays. */
  stayOpen(): void;
}

/** Keeps the window open until unsaved changes are saved or given up. */
export function guardClosing(window: BrowserWindow, actions: { save(): void; discard(): void }): CloseGuard {
  let unsaved: string | null = null;
  let asking = false;
  let closeOnceSaved = false;

  async function ask(name: string): Promise<void> {
    asking = true;
    const { response } = await dialog.showMessageBox(window, {
      type: 'question',
      message: `Save the changes to ${name}?`,
      detail: 'They will be lost if you don’t.',
      buttons: ['Save', 'Don’t save', 'Cancel'],
      defaultId: 0,
      cancelId: 2,
      noLink: true,
    });
    asking = false;
    closeOnceSaved = response === 0;
    if (response === 0) actions.save();
    if (response === 1) {
      actions.discard();
      window.destroy();
    }
  }

  window.on('close', (event) => {
    if (unsaved === null) return;
    event.preventDefault();
    if (!asking) void ask(unsaved);
  });

  return {
    setUnsaved(name) {
      unsaved = name;
      if (name === null && closeOnceSaved) window.close();
    },
    stayOpen: () => {
      closeOnceSaved = false;
    },
  };
}
