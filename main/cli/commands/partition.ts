import { resolve } from 'node:path';
import { Option } from '@commander-js/extra-typings';
import type { MethodOutcome, PartitionReport, PartitionSummary } from '../../api/partitions';
import { sum } from '../../support/collections';
import { METHODS } from '../../workloads/partition/methods';
import { defineCommand, wholeNumber } from '../command';
import { session } from '../session';
import { table } from '../table';

const over = (imbalance: number): string => `${(100 * (imbalance - 1)).toFixed(1)}%`;

function describe({ height, width, meshNodes, parts, method, graphs }: PartitionReport): string {
  const { g2m, mesh, m2g } = graphs;
  const byGraph = Object.entries({ 'grid to mesh': g2m, mesh, 'mesh to grid': m2g }).map(([name, graph]) => [
    name,
    sum(graph.edgesPerPart),
    graph.cutEdges,
    graph.halo,
    over(graph.imbalance),
  ]);
  const byPart = mesh.traffic.map((sent, part) => [
    part,
    mesh.destinationsPerPart[part],
    mesh.edgesPerPart[part],
    m2g.destinationsPerPart[part],
    sum(sent),
    sum(mesh.traffic.map((row) => row[part])),
  ]);
  return [
    `${height}x${width} grid, ${meshNodes} mesh nodes; parts: ${parts} (${method})`,
    table(['Graph', 'Edges', 'Cut edges', 'Halo rows', 'Busiest part over the mean'], byGraph),
    table(['Part', 'Mesh nodes', 'Mesh edges', 'Grid nodes', 'Mesh rows sent', 'Received'], byPart),
  ].join('\n\n');
}

function sideBySide(outcomes: MethodOutcome[]): string {
  const figures = ({ g2m, mesh, m2g }: PartitionSummary): (string | number)[] => [
    over(mesh.imbalance),
    over(m2g.imbalance),
    ...[mesh, g2m, m2g].map(({ halo }) => halo),
  ];
  const rows = outcomes.flatMap(({ method, graphs }) => (graphs ? [[method, ...figures(graphs)]] : []));
  const header = [
    'Method',
    'Mesh edges over',
    'Grid nodes over',
    'Mesh halo',
    'Grid-to-mesh halo',
    'Mesh-to-grid halo',
  ];
  return [table(header, rows), ...outcomes.flatMap(({ problem }) => problem ?? [])].join('\n');
}

export default defineCommand('partition', "Build GraphCast's graphs and share them out among parts", (command) =>
  command
    .option('--grid <HxW>', 'rows and columns of the grid (default: 256x512)')
    .option('--level <L>', 'refinements of the icosahedron (default: 6)', wholeNumber(0))
    .option('--graph <file>', 'read the graphs from a safetensors file, in place of --grid and --level')
    .option('--parts <P>', 'how many parts', wholeNumber(1))
    .addOption(new Option('--method <name>', `how to choose the owners (default: ${METHODS[0]})`).choices(METHODS))
    .option('--owners <file>', 'read the owners from a text, JSON or safetensors file')
    .option('--compare', 'also show every method side by side')
    .option('--out <file>', 'write the graphs and their owners as safetensors')
    .action(async ({ graph, owners, out, compare, ...rest }) => {
      const { api, report } = session(command);
      const { grid, level, parts, method } = rest;
      const source = { grid, level, parts, method, graph: graph && resolve(graph), owners: owners && resolve(owners) };
      const result = await api.partitions.build({ ...source, out: out && resolve(out) });
      const methods = compare && (await api.partitions.compare(source));
      report({ ...result, methods }, () => describe(result) + (methods ? `\n\n${sideBySide(methods)}` : ''));
    }),
);
