import { Scalar, YAMLMap, YAMLSeq, isMap, isScalar, isSeq, visit, type Document, type Pair } from 'yaml';
import { jobKeys } from './schema';

/** Keys whose values are text even where YAML would read a number: 007, 1.10 and 1e3 must arrive as written. */
const TEXT_KEYS = new Set([
  ...['name', 'uid', 'account', 'qos', 'stage', 'sweep', 'executable', 'arguments', 'environment', 'modules'],
  ...['partition', 'constraint', 'nodelist', 'exclude', 'gres_type', 'dependencies'],
]);
const GROUP_MARKS = ['executable', 'workload', 'processes', 'ranks', 'cpu_processes'];

export const keyOf = ({ key }: Pair): string => String(isScalar(key) ? key.value : key);

/** RFC 7 writes a bare list of groups, and RADICAL-Pilot a single task. Both become a job with `groups`. */
export function wrapGroups(document: Document): void {
  const { contents } = document;
  if (isSeq(contents)) {
    document.contents = new YAMLMap();
    document.set(document.createNode('groups'), contents);
  } else if (isMap(contents) && !contents.has('groups') && GROUP_MARKS.some((key) => contents.has(key))) {
    const [groups, group] = [new YAMLSeq(), new YAMLMap()];
    const isJobKey = (pair: Pair): boolean => keyOf(pair) in jobKeys || keyOf(pair) === '$schema';
    group.items = contents.items.filter((pair) => !isJobKey(pair));
    groups.items = [group];
    contents.items = [...contents.items.filter(isJobKey), document.createPair('groups', groups)];
  }
}

function forEachPair(document: Document, visitPair: (pair: Pair) => symbol | undefined): void {
  visit(document, {
    Pair: (_, pair) => (keyOf(pair) === 'workload' && !hasNoValue(pair) ? visit.SKIP : visitPair(pair)),
  });
}

const hasNoValue = ({ value }: Pair): boolean => isScalar(value) && value.value === null;

/** The only key of a map in braces, if it has no value. */
function loneKey(node: unknown): unknown {
  return isMap(node) && node.flow && node.items.length === 1 && !node.items[0].value ? node.items[0].key : undefined;
}

export function keepTextAsWritten(document: Document): void {
  // YAML reads an unquoted {{name}} as a map in a map.
  visit(document, {
    Map(_, map) {
      const name = loneKey(loneKey(map));
      return isScalar(name)
        ? Object.assign(new Scalar(`{{${name.source}}}`), { range: map.range, comment: map.comment })
        : undefined;
    },
  });
  forEachPair(document, (pair) => {
    if (!TEXT_KEYS.has(keyOf(pair)) || hasNoValue(pair)) return undefined;
    visit(pair.value as YAMLMap, {
      Scalar(_, scalar) {
        if (['number', 'boolean'].includes(typeof scalar.value) || scalar.value === null) scalar.value = scalar.source;
      },
    });
    return visit.SKIP;
  });
}

/** Prepares a job file for its schema. A key without a value counts as absent. */
export function adjustJobDocument(document: Document): void {
  wrapGroups(document);
  keepTextAsWritten(document);
  forEachPair(document, (pair) => (hasNoValue(pair) ? visit.REMOVE : undefined));
}
