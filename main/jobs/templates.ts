export interface Template {
  id: string;
  title: string;
  text: string;
}

function template(id: string, title: string, groups: string): Template {
  return { id, title, text: `# ${title}\ntime: '00:30:00'\ngroups:${groups}\n` };
}

function workload(kind: string, title: string, settings: string[]): Template {
  const lines = [`kind: ${kind}`, ...settings].map((line) => `\n      ${line}`).join('');
  return template(kind, title, `\n  - workload:${lines}\n    nodes: 1 # all the cores of one node`);
}

export const TEMPLATES: Template[] = [
  template(
    'serial',
    'One process',
    `
  - executable: hostname`,
  ),
  template(
    'mpi-openmp',
    'MPI with OpenMP threads, on any size of node',
    `
  - executable: ./program
    processes: 12
    nodes: 1/3 # each rank's share; OMP_NUM_THREADS follows from the node
    process_type: MPI
    thread_type: OpenMP`,
  ),
  template(
    'coupled',
    'GPU ranks coupled to a writer on half a node',
    `
  - executable: ./ocean
    arguments: [--case, north sea]
    processes: 6
    cores_per_process: 2
    gpus_per_process: 1
    process_type: MPI
    thread_type: OpenMP
    gpu_type: CUDA
  - executable: ./writer
    processes: 1
    nodes: 1/2
    process_type: MPI`,
  ),
  template(
    'sweep',
    'A parameter sweep',
    `
  - executable: echo
    arguments: [--rate, '{{rate}}', --seed, '{{seed}}']
sweep:
  rate: [0.1, 0.01]
  seed: [1, 2, 3]`,
  ),
  template(
    've-offload',
    'Vector Engine: a host program that offloads',
    `
  - executable: ./veo_exec
    cores_per_process: 2
    gpus_per_process: 1
    gpu_type: VE
    mem_per_process: 16G`,
  ),
  template(
    've-native',
    'Vector Engine: native NEC MPI',
    `
  - executable: ./a.out
    processes: 32
    gpus_per_process: 1/8 # eight ranks on each card
    gpu_type: VE
    process_type: MPI`,
  ),
  template(
    've-hybrid',
    'Vector Engine: host and VE ranks in one NEC MPI world',
    `
  - executable: ./exe.vh
    process_type: MPI
    mem_per_process: 4G
  - executable: ./exe.ve
    processes: 32
    gpus_per_process: 1/8
    gpu_type: VE
    host_cores_per_device: 4
    process_type: MPI`,
  ),
  workload('solve', 'Solve a block-tridiagonal system', ['matrix: A.mtx', 'out: x.mtx']),
  workload('simulate', 'Simulate shallow water on the sphere', ['steps: 100', 'out: state.safetensors']),
  workload('train', 'Train GraphCast', []),
];
