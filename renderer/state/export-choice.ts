import { create } from 'zustand';

export type ExportFormat = 'html' | 'svg' | 'png' | 'csv' | 'sh';

/** What the export dialog is open on; null where it is closed. */
export const useExportFormat = create<{ readonly format: ExportFormat | null }>(() => ({ format: null }));

export const showExport = (format: ExportFormat | null): void => useExportFormat.setState({ format });
