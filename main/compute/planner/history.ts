import type { Layout } from '../layout';

export interface Access {
  dispatch: number;
  view: number;
  layout: Layout;
}

export type Meet = (earlier: Access) => void;

/** What is outstanding on one storage. An overwritten access is not: its conflicts are the write's too. */
export interface History {
  /** Meets the writes that a view must wait for. */
  look(layout: Layout, meetWrite: Meet): void;
  noteRead(access: Access): void;
  write(access: Access, meetRead: Meet, meetWrite: Meet): void;
}
