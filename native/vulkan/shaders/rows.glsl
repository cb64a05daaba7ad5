// Work on the rows of matrices. size(0) rows of size(1) columns are dealt out, each to size(2) lanes. A lane's columns
// are that far apart, so neighbouring lanes touch neighbouring memory, and all of a lane's loads fly at once.

uint ownRow() { return invocationIndex() / size(2); }
uint ownColumn(uint j) { return invocationIndex() % size(2) + j * size(2); }

uint at(uint operand, uint row, uint column) { return views[operand].offset + within(operand, row, column); }

// Runs the statement that follows for each `column` of the lane's first `count`, numbered by `j`.
#define FOR_COLUMNS(count) \
  [[unroll]] for (uint j = 0, column = ownColumn(0); j < (count); j++, column += size(2)) if (column < size(1))
