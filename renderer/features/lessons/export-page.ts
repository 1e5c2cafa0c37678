import { showExport } from '../../state/export-choice';

export const exportPage = (): Promise<void> => Promise.resolve(showExport('html'));
