export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** With its closing slash; empty for a bare name. */
export const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);

/** A plan names its own files, and may come from a stranger: what it names stays visible and inside one folder. */
export function safeRelativePath(name: string): string {
  const parts = name.split(/[/\\]/).filter((part) => part !== '.');
  const leavesFolder = parts.some((part) => part === '' || part === '..' || part.endsWith(':'));
  const safe = (part: string): string => part.replace(/^\.|[<>:"|?*\p{Cc}]/gu, '_') || 'untitled';
  return (leavesFolder ? parts.slice(-1) : parts).map(safe).join('/') || 'untitled';
}
