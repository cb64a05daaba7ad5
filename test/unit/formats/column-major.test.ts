import { expect, test } from 'vitest';
import { fromColumnMajor } from '../../../main/formats/column-major';

test.each([[[7]], [[0, 3, 2]], [[3, 5]], [[9001, 2]], [[2, 9001]], [[211, 13, 13]], [[3, 1, 101, 6, 6]]])(
  'puts each value of shape %j in its row-major place',
  (shape) => {
    const source = Float64Array.from({ length: shape.reduce((a, b) => a * b) }, (_, at) => at);
    const expected = source.map((_, at) =>
      shape.reduceRight((place, size) => {
        const index = at % size;
        at = (at - index) / size;
        return place * size + index;
      }, 0),
    );
    expect(fromColumnMajor(shape, source)).toEqual(expected);
  },
);
