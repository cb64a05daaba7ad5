// Builds and runs the solver's peers. Their libraries come from conda-forge, into .cache/peers.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { locate } from '../../main/support/locations';

/** The milliseconds to factor and solve, by the name of the method. */
export type Peer = (blocks: number, size: number) => Record<string, number>;

function install(name: string, packages: string[]): string {
  const prefix = locate('root', '.cache', 'peers', name);
  if (existsSync(prefix)) return prefix;
  execFileSync('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', ...packages], { stdio: 'pipe' });
  return prefix;
}

function build(name: string, packages: string[], compile: (prefix: string) => string[]): string {
  const prefix = install(name, packages);
  const program = `${prefix}/peer`;
  if (existsSync(program)) return program;
  const [compiler, ...flags] = compile(prefix);
  const paths = [`-I${prefix}/include`, `-L${prefix}/lib`, '-Xlinker', `-rpath=${prefix}/lib`];
  execFileSync(compiler, ['-O2', '-o', program, ...paths, ...flags], { stdio: 'pipe' });
  return program;
}

const source = (name: string) => locate('root', 'test', 'bench', 'peers', name);

// These two make OpenBLAS take slow kernels.
const env = { ...process.env, OPENBLAS_CORETYPE: undefined, OPENBLAS_L2_SIZE: undefined };

function cpuPeer(): Peer {
  const program = build('cpu', ['libblasfeo', 'libopenblas'], () => [
    'cc',
    source('solver_cpu.c'),
    '-lblasfeo',
    '-l:libopenblas.so.0',
    '-lm',
  ]);
  return (blocks, size) => {
    const runs = ['1', '2'].map((threads) => {
      const options = { encoding: 'utf8' as const, env: { ...env, OPENBLAS_NUM_THREADS: threads } };
      return JSON.parse(execFileSync(program, [`${blocks}`, `${size}`], options));
    });
    const best = (key: string) => Math.min(...runs.map((times) => times[key]));
    return { 'LAPACK loop': best('blockLoop'), dpbtrf: best('banded'), BLASFEO: best('blasfeo') };
  };
}

function cudaPeer(): Peer {
  const program = build('cuda', ['libcudss-dev=0.7.1', 'cuda-version=13'], () => [
    'nvcc',
    source('cudss.cpp'),
    '-lcudss',
  ]);
  return (blocks, size) => {
    const text = execFileSync(program, [`${blocks}`, `${size}`], { encoding: 'utf8' });
    const [, factor, solve] = /factor +([\d.]+) +solve +([\d.]+)/.exec(text) ?? [];
    return { cuDSS: Number(factor) + Number(solve) };
  };
}

/** Solves from file to file. */
function scipyPeer(): (matrix: string, out: string) => void {
  const python = `${install('scipy', ['scipy'])}/bin/python`;
  return (matrix, out) => void execFileSync(python, [source('solver_scipy.py'), matrix, out], { env });
}

export const openPeer = (kind: string) =>
  attempt(() => (kind === 'cpu' ? cpuPeer() : kind === 'cuda' ? cudaPeer() : undefined));
export const openFilePeer = () => attempt(scipyPeer);

/** Undefined, after saying why, if the peer cannot be had. */
function attempt<Opened>(open: () => Opened): Opened | undefined {
  try {
    return open();
  } catch (error) {
    console.log(
      `The peer is left out. It needs micromamba, conda-forge and a compiler: ${String(error).split('\n')[0]}\n`,
    );
    return undefined;
  }
}
