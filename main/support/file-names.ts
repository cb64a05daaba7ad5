/** Windows also keeps the names of its devices, with any extension, and drops a last dot or blank. */
// eslint-disable-next-line no-control-regex
const REFUSED_BY_WINDOWS = /[<>:"\\|?*\x01-\x1f]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)/i;

/** Whether one file or folder can have this very name. */
export function isFileName(name: string, platform = process.platform): boolean {
  return !/[/\0]|^\.{0,2}$/.test(name) && !(platform === 'win32' && REFUSED_BY_WINDOWS.test(name));
}

/** The same for all paths that the platform's usual file system takes for one file. */
export function fileKey(path: string, platform = process.platform): string {
  if (platform === 'darwin') return path.normalize().toLowerCase();
  return platform === 'win32' ? path.toLowerCase() : path;
}
