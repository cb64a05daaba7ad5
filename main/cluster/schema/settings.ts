import type { TextEdit } from '../diagnostic';
import type { ConfigFiles } from '../model';
import { appendLine, setValue } from '../syntax/edit';
import type { Pair } from '../syntax/lexer';
import { parseBoolean, parseList } from '../syntax/values';

/** The single-valued keys of a file, by their usual spelling. */
export class Settings {
  readonly pairs = new Map<string, Pair>();

  constructor(
    private readonly files: ConfigFiles,
    private readonly file: string,
  ) {}

  pair(key: string): Pair | undefined {
    return this.pairs.get(key);
  }

  text(key: string): string | undefined {
    return this.pairs.get(key)?.value;
  }

  isOn(key: string): boolean {
    return parseBoolean(this.text(key)) === true;
  }

  /** Whether a list has this word, in any case and with or without a plugin's prefix. */
  has(key: string, word: string): boolean {
    const bare = (item: string): string => item.slice(item.indexOf('/') + 1).toLowerCase();
    return parseList(this.text(key)).some((item) => bare(item) === bare(word));
  }

  set(key: string, value: string): TextEdit {
    const pair = this.pairs.get(key);
    return pair ? setValue(pair, value) : appendLine(this.files, this.file, `${key}=${value}`);
  }

  /** No edit is made when the word is there, or when the file is not. */
  addWord(key: string, word: string): TextEdit[] {
    if (this.has(key, word) || !Object.hasOwn(this.files, this.file)) return [];
    const others = parseList(this.text(key)).filter((item) => !/(^|\/)none$/i.test(item));
    return [this.set(key, [...others, word].join(','))];
  }
}
