import type { Question } from './operation';

/** The processes that run the window's operations. The page posts one's name to itself, with a port, to reach it. */
export type Role = 'workbench' | 'engine';

/** What the window sends over such a port. */
export type Request =
  | { type: 'call'; id: number; namespace: string; name: string; input: unknown }
  | { type: 'abort'; id: number }
  | { type: 'answer'; id: number; questionId: number; answer: string | undefined };

export type Reply =
  | { type: 'result'; id: number; value: unknown }
  | { type: 'error'; id: number; name: string; message: string }
  | { type: 'event'; id: number; event: unknown }
  | { type: 'question'; id: number; questionId: number; question: Question };

export type Theme = 'system' | 'light' | 'dark';

/** What only the desktop can do. A choice resolves to undefined when the user cancels. */
export interface Desktop {
  chooseFolder(options: { title: string }): Promise<string | undefined>;
  chooseFile(options: { title: string; extensions?: string[] }): Promise<string | undefined>;
  saveAs(options: { name: string; content: string | Uint8Array }): Promise<string | undefined>;
  /** Shows a file in the system's file manager. */
  reveal(options: { path: string }): Promise<void>;
  copyText(options: { text: string }): Promise<void>;
  notify(options: { title: string; body: string }): Promise<void>;
  /** Names the documents whose changes would be lost if the window closed. */
  setUnsaved(options: { names: string[] }): Promise<void>;
  setTheme(options: { theme: Theme }): Promise<void>;
  openWorkspace(options: object): Promise<void>;
}

/** All that the preload script exposes to the page. */
export interface Bridge {
  /** Reports the id of each command chosen in the native menu. */
  onCommand(listener: (id: string) => void): void;
  desktop(name: keyof Desktop, options: unknown): Promise<unknown>;
}
