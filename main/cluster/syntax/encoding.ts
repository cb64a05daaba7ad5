import { type Checking, safeFix, startOf } from '../diagnostic';
import { replace } from './edit';

/** Reports ways of saving a file that its reader does not understand. False when nothing can be read from it. */
export function checkEncoding({ files, report }: Checking, file: string, consequence: string): boolean {
  const text = files[file]!;
  const start = startOf(file);
  if (text.includes('\0')) {
    report.error('encoding', start, `The file is UTF-16 or binary, so ${consequence}. Save it as UTF-8.`);
    return false;
  }
  if (text.startsWith('\uFEFF')) {
    const message = `The file starts with a byte-order mark, which is read as text, so ${consequence}.`;
    report.error('byte-order-mark', start, message, safeFix('Remove the mark', replace({ ...start, to: 1 }, '')));
  }
  if (!text.includes('\n') && /\r./.test(text)) {
    const message = `Lines end in a bare carriage return and are read as one, so ${consequence}.`;
    const edit = replace({ ...start, to: text.length }, text.replaceAll('\r', '\n'));
    report.error('line-ends', start, message, safeFix('Use Unix line ends', edit));
    return false;
  }
  return true;
}
