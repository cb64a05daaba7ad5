import { Scalar, YAMLMap, isCollection, isMap, isNode, isScalar, isSeq, parseDocument, type Document } from 'yaml';
import { UserError } from '../support/errors';
import { adjustJobDocument, keepTextAsWritten, keyOf, wrapGroups } from './document';
import type { KeyPath } from './job-error';
import { SYNONYMS, spellingIn } from './pilot';

/** Sets the value at `path`. Without a value, the key or item is removed. */
export interface Change {
  path: KeyPath;
  value?: unknown;
}

export type JobValues = Record<string, unknown> & { groups: Record<string, unknown>[] };

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** What the file says, valid or not, under RFC 7's names. Undefined when it is not YAML of a job's shape. */
export function valuesOf(text: string): JobValues | undefined {
  const document = parseDocument(text, { merge: true, logLevel: 'error' });
  if (document.errors.length > 0) return undefined;
  let file: unknown;
  try {
    adjustJobDocument(document);
    file = document.toJS() ?? {};
  } catch {
    return undefined;
  }
  if (!isRecord(file)) return undefined;
  const groups = file.groups ?? [];
  if (!Array.isArray(groups) || !groups.every(isRecord)) return undefined;
  const renamed = groups.map((group, index) => {
    const spelt = Object.keys(SYNONYMS).map((key) => [key, group[spellingIn(file, ['groups', index, key])[2]]]);
    return { ...group, ...Object.fromEntries(spelt) };
  });
  return { ...file, groups: renamed };
}

/** Changes only what differs, so that the comments on the rest of a list or map stay. */
function assign(document: Document, path: KeyPath, value: unknown): void {
  const old = document.getIn(path, true);
  if (isMap(old) && isRecord(value)) {
    old.items = old.items.filter(({ key }) => Object.hasOwn(value, String(key)));
    for (const [key, item] of Object.entries(value)) assign(document, [...path, key], item);
  } else if (isSeq(old) && Array.isArray(value)) {
    const unused = [...old.items];
    old.items = value.map((item) => {
      const same = unused.findIndex((node) => isScalar(node) && node.value === item);
      return same < 0 ? document.createNode(item) : unused.splice(same, 1)[0];
    });
  } else if (!isScalar(old) || old.value !== value) {
    const node = document.createNode(value, { flow: Array.isArray(value) && !value.some(isRecord) });
    if (isScalar(old) || isCollection(old))
      Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore });
    document.setIn(path, node);
  }
}

/** A key with a comment stays, without a value, which counts as absent. */
function remove(document: Document, path: KeyPath): void {
  if (!document.hasIn(path)) return;
  const parent = document.getIn(path.slice(0, -1), true);
  const pair = isMap(parent) ? parent.items.find((item) => keyOf(item) === path.at(-1)) : undefined;
  const nodes = [pair?.key, pair?.value].filter(isNode);
  if (path.slice(0, -1).includes('workload') || !nodes.some((node) => node.comment ?? node.commentBefore)) {
    document.deleteIn(path);
    return;
  }
  pair!.value = Object.assign(new Scalar(null), { source: '', comment: nodes.at(-1)!.comment });
}

function apply(document: Document, { path: named, value }: Change): void {
  const path = spellingIn(document.toJS(), named);
  if (value === undefined) return remove(document, path);
  for (let length = 1; length < path.length; length++) {
    const parent = path.slice(0, length);
    const node = document.getIn(parent, true);
    if (isScalar(node) && node.value === null) document.deleteIn(parent);
  }
  assign(document, path, value);
}

/** The text after `changes`, with its comments, its order of keys and its line ends. JSON stays JSON. */
export function editJob(text: string, file: string, changes: Change[]): string {
  const document = parseDocument(text, { logLevel: 'error' }) as Document;
  if (!valuesOf(text)) throw new UserError('The job is not valid YAML, so the form cannot change it. Mend the text.');
  if (!isCollection(document.contents)) document.contents = new YAMLMap();
  wrapGroups(document);
  keepTextAsWritten(document);
  for (const change of changes) apply(document, change);
  const written = /\.json$/i.test(file)
    ? `${JSON.stringify(document.toJS(), undefined, 2)}\n`
    : document.toString({ lineWidth: 0, flowCollectionPadding: false, indentSeq: !/^groups:.*\s+?^- /m.test(text) });
  return text.includes('\r\n') ? written.replace(/\r?\n/g, '\r\n') : written;
}
