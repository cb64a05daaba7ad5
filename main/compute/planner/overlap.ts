import { spanOf, type Layout } from '../layout';

/** Steps of search after which two views are assumed to overlap. Slices and permutations need a few dozen. */
const WORK_LIMIT = 20_000;

/** `stride` times any whole number from 0 to `most`. */
interface Term {
  stride: number;
  most: number;
}

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/** Smallest stride first. */
function termsOf(...layouts: Layout[]): Term[] {
  const terms: Term[] = [];
  for (const { shape, strides } of layouts) {
    for (let dim = shape.length - 1; dim >= 0; dim--) {
      if (strides[dim] === 0 || shape[dim] <= 1) continue;
      // For so few terms, inserting each in place takes a fraction of the time of `sort`.
      let at = terms.length;
      for (; at > 0 && terms[at - 1].stride > strides[dim]; at--) terms[at] = terms[at - 1];
      terms[at] = { stride: strides[dim], most: shape[dim] - 1 };
    }
  }
  return terms;
}

/** Largest stride first. A term is folded into a smaller one whose multiples leave no gap between its own. */
function foldedTermsOf(layout: Layout): Term[] {
  const terms: Term[] = [];
  for (const term of termsOf(layout)) {
    const host = terms.find(({ stride, most }) => term.stride % stride === 0 && term.stride / stride <= most + 1);
    if (host) host.most += (term.stride / host.stride) * term.most;
    else terms.push(term);
  }
  return terms.reverse();
}

/**
 * Whether the terms can add up to `total`: a bounded Diophantine equation. The larger terms can only supply multiples
 * of their common divisor, so the search cuts the terms in two where that leaves the fewest choices. Between the
 * dimensions of two slices, it leaves at most two.
 */
function reachable(terms: Term[], total: number): boolean {
  const reachBelow = [0];
  terms.forEach(({ stride, most }, i) => reachBelow.push(reachBelow[i] + stride * most));
  let work = 0;
  const search = (begin: number, end: number, target: number): boolean => {
    if (target === 0 || ++work > WORK_LIMIT) return true;
    let [divisor, cut, step, fewest, most] = [0, 0, 0, 0, Infinity];
    for (let i = end - 1; i >= begin; i--) {
      divisor = gcd(terms[i].stride, divisor);
      const low = Math.ceil(Math.max(0, target - (reachBelow[i] - reachBelow[begin])) / divisor);
      const high = Math.floor(Math.min(target, reachBelow[end] - reachBelow[i]) / divisor);
      if (low > high) return false;
      if (i > begin && high - low < most - fewest) [cut, step, fewest, most] = [i, divisor, low, high];
    }
    if (end - begin <= 1) return end > begin;
    for (let count = fewest; count <= most; count++) {
      if (search(begin, cut, target - count * step) && search(cut, end, count * step)) return true;
    }
    return false;
  };
  return search(0, terms.length, total);
}

/** Whether two views of one storage share an element. Exact, except that it says yes past a limit on work. */
export function mayOverlap(a: Layout, b: Layout): boolean {
  const spanA = spanOf(a);
  const spanB = spanOf(b);
  if (spanA === 0 || spanB === 0 || a.offset >= b.offset + spanB || b.offset >= a.offset + spanA) return false;
  // Counting b's indices from its last element makes every coefficient positive.
  return a.offset === b.offset || reachable(termsOf(a, b), b.offset + spanB - 1 - a.offset);
}

/** Whether every element of `inner` is surely in `outer`. It may say no when they are. */
export function surelyCovers(outer: Layout, inner: Layout): boolean {
  let shift = inner.offset - outer.offset;
  const span = spanOf(outer);
  if (shift < 0 || span === 0 || shift + spanOf(inner) > span) return false;
  const [around, inside] = [foldedTermsOf(outer), foldedTermsOf(inner)];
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
