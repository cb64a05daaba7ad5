import { ArrayReader } from '../../formats/array-reader';
import type { ArraySource } from '../../formats/arrays';
import { runFile } from '../../runs/folder';
import { UserError } from '../../support/errors';
import { readText } from '../../support/files';
import { pickArray } from '../../workloads/solver/named-arrays';
import { REPORT_FORMAT, RESULT_FILES, type SolveReport } from '../../workloads/solver/report';
import { type Field, fieldOf, type Selection, type Series, seriesOf } from '../../workloads/solver/series';

export async function readReport(workspace: string, id: string): Promise<SolveReport> {
  const path = runFile(workspace, id, `results/${RESULT_FILES.report}`);
  const report = JSON.parse(await readText(path)) as SolveReport;
  if (report.format === REPORT_FORMAT) return report;
  throw new UserError(`${path} has format ${report.format}, and this Slipway reads ${REPORT_FORMAT}. Update Slipway.`);
}

async function withResults<Result>(
  workspace: string,
  id: string,
  { system, column, component = 0 }: Selection,
  use: (report: SolveReport, open: (name: string) => Promise<ArraySource>) => Promise<Result>,
): Promise<Result> {
  const report = await readReport(workspace, id);
  if (system >= report.systems || column >= report.columns || component >= report.size) {
    throw new UserError(
      `Run ${id} has no system ${system + 1}, right-hand side ${column + 1} or row ${component + 1}.`,
    );
  }
  const reader = new ArrayReader();
  try {
    return await use(report, async (name) => {
      const path = runFile(workspace, id, `results/${name}`);
      return (await pickArray(await reader.open(path), '', path)).slice();
    });
  } finally {
    await reader.close();
  }
}

export function readSeries(workspace: string, id: string, selection: Selection): Promise<Series> {
  return withResults(workspace, id, selection, async (report, open) => {
    const deviations = report.hasDeviations ? await open(RESULT_FILES.deviations) : undefined;
    return seriesOf(report, await open(RESULT_FILES.solution), deviations, selection);
  });
}

export function readField(workspace: string, id: string, selection: Selection): Promise<Field> {
  return withResults(workspace, id, selection, async (report, open) =>
    fieldOf(report, await open(RESULT_FILES.solution), selection),
  );
}
