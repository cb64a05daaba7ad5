import { spanOf, type Layout } from '../layout';

/** Steps of search after which two views are assumed to overlap. Slices and permutations need a few dozen. */
const WORK_LIMIT = 20_000;

/** `stride` times any whole number from 0 to `most`. */
interface Term {
  stride: number;
  most: number;
}

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/** Largest stride first. A term is folded into a smaller one whose multiples leave no gap between its own. */
function termsOf(...layouts: Layout[]): Term[] {
  const all = layouts.flatMap(({ shape, strides }) => shape.map((n, dim) => ({ stride: strides[dim], most: n - 1 })));
  const terms: Term[] = [];
  for (const term of all.filter(({ stride, most }) => stride > 0 && most > 0).sort((a, b) => a.stride - b.stride)) {
    const host = terms.find(({ stride, most }) => term.stride % stride === 0 && term.stride / stride <= most + 1);
    if (host) host.most += (term.stride / host.stride) * term.most;
    else terms.push(term);
  }
  return terms.reverse();
}

/** Whether the terms can add up to `target`: a bounded Diophantine equation, searched with range and divisor cuts. */
function reachable(terms: Term[], target: number): boolean {
  const reach = new Array<number>(terms.length + 1).fill(0);
  const divisor = new Array<number>(terms.length + 1).fill(0);
  for (let i = terms.length - 1; i >= 0; i--) {
    reach[i] = reach[i + 1] + terms[i].stride * terms[i].most;
    divisor[i] = gcd(terms[i].stride, divisor[i + 1]);
  }
  let work = 0;
  const search = (i: number, rest: number): boolean => {
    if (rest === 0 || ++work > WORK_LIMIT) return true;
    if (rest > reach[i] || rest % divisor[i] !== 0) return false;
    const { stride, most } = terms[i];
    const fewest = Math.max(0, Math.ceil((rest - reach[i + 1]) / stride));
    for (let count = Math.min(most, Math.floor(rest / stride)); count >= fewest; count--) {
      if (search(i + 1, rest - count * stride)) return true;
    }
    return false;
  };
  return search(0, target);
}

/** Whether two views of one storage share an element. Exact, except that it says yes past a limit on work. */
export function mayOverlap(a: Layout, b: Layout): boolean {
  const [spanA, spanB] = [spanOf(a), spanOf(b)];
  if (spanA === 0 || spanB === 0 || a.offset >= b.offset + spanB || b.offset >= a.offset + spanA) return false;
  // Counting b's indices from its last element makes every coefficient positive.
  return a.offset === b.offset || reachable(termsOf(a, b), b.offset + spanB - 1 - a.offset);
}

/** Whether every element of `inner` is surely in `outer`. It may say no when they are. */
export function surelyCovers(outer: Layout, inner: Layout): boolean {
  const [around, inside] = [termsOf(outer), termsOf(inner)];
  let shift = inner.offset - outer.offset;
  if (shift < 0 || spanOf(outer) === 0) return false;
  // Express inner's start and each of its steps in outer's coordinates, and see that none runs out of range.
  for (const { stride, most } of around) {
    let used = Math.floor(shift / stride);
    shift -= used * stride;
    for (const term of inside) {
      const steps = Math.floor(term.stride / stride);
      used += steps * term.most;
      term.stride -= steps * stride;
    }
    if (used > most) return false;
  }
  return shift === 0 && inside.every(({ stride }) => stride === 0);
}

/** Whether two indices of a view may address one element, which would make writing to it a race. */
export function mayRepeatElements({ shape, strides }: Layout): boolean {
  if (shape.includes(0)) return false;
  const dims = [...shape.keys()].filter((dim) => shape[dim] > 1).sort((a, b) => strides[a] - strides[b]);
  let reach = 0;
  return dims.some((dim) => {
    const collides = strides[dim] <= reach;
    reach += strides[dim] * (shape[dim] - 1);
    return collides;
  });
}
