/**
 * Whether a node's features satisfy a --constraint expression; undefined when it is malformed.
 * As in Slurm, "&" and "|" apply from left to right. A bracketed list of counts admits any of its features.
 */
export function satisfies(constraint: string, features: string[]): boolean | undefined {
  const counted = (list: string): string => (list.includes('*') ? list.replace(/[&,]/g, '|') : list);
  const tokens = constraint.replace(/\[[^[\]]*\]/g, counted).match(/[()[\]&|,]|[^()[\]&|,\s]+/g) ?? [];
  const outer: { value: boolean; operator: string }[] = [];
  let value = true;
  let operator: string | undefined = '&';
  const combine = (left: boolean, by: string, right: boolean): boolean => (by === '|' ? left || right : left && right);
  for (const token of tokens) {
    const isOperator = '&|,'.includes(token);
    if (')]'.includes(token)) {
      const enclosing = outer.pop();
      if (!enclosing || operator) return undefined;
      value = combine(enclosing.value, enclosing.operator, value);
    } else if (operator === undefined) {
      if (!isOperator) return undefined;
      operator = token;
    } else if (isOperator) {
      return undefined;
    } else if ('(['.includes(token)) {
      outer.push({ value, operator });
      [value, operator] = [true, '&'];
    } else {
      value = combine(value, operator, features.includes(token.replace(/\*\d+$/, '')));
      operator = undefined;
    }
  }
  return outer.length === 0 && operator === undefined ? value : undefined;
}
