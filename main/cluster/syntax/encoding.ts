import { type Checking, type Fix, type Report, safeFix, startOf } from '../diagnostic';
import { replace } from './edit';

/** Text pasted from a web page has no-break spaces, which look like blanks but join two words. */
function checkSpaces(report: Report, text: string, file: string): void {
  let from = 0;
  text.split('\n').forEach((content, index) => {
    const [code] = content.split(/[#"]/, 1);
    if (code.includes('\u00A0')) {
      const at = { file, line: index + 1, from, to: from + code.length };
      const fix = safeFix('Use plain blanks', replace(at, code.replaceAll('\u00A0', ' ')));
      report.warning('no-break-space', at, 'A no-break space is not a blank, so it becomes part of a word.', fix);
    }
    from += content.length + 1;
  });
}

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
  if (text.includes('\u00A0')) checkSpaces(report, text, file);
  return true;
}

export function unixLineEnds(text: string, file: string): Fix {
  return safeFix(
    'Use Unix line ends',
    replace({ file, from: 0, to: text.length }, text.replace(/(?<!\r)\r+(?=\n|$)/g, '')),
  );
}

/** The kernel reads a script's first line byte for byte. */
export function checkScript(checking: Checking, file: string, consequence: string): void {
  const text = checking.files[file];
  if (text === undefined || !checkEncoding(checking, file, consequence) || !text.includes('\r\n')) return;
  const message = `Windows line ends become part of the commands, so ${consequence}.`;
  checking.report.error('line-ends', startOf(file), message, unixLineEnds(text, file));
}
