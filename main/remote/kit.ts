import { quote } from 'shlex';
import { UserError } from '../support/errors';
import { revisionOf, sha256 } from '../support/files';
import { uploadArchive } from './archive';
import type { Host } from './host';
import { type Kit, type KitFiles, gatherKit } from './kit-contents';
import { inLoginShell } from './session';
import { parsePairs, siteOf } from './site';

const OLDEST_NODE = 20;
const RECHECK_MS = 10_000;
const BUILD_KIT = 'Build the portable kit with "npm run build -- kit", or use a packaged Slipway.';

// Clusters seldom have a recent CMake, so these repeat what native/*/CMakeLists.txt asks for.
const BUILDS: Record<string, string> = {
  comm: 'mpicxx -std=c++17 -pthread -fPIC -fvisibility=hidden native/comm/*.cc',
  cuda:
    'nvcc -std=c++20 --threads 4 --expt-relaxed-constexpr -Xcompiler=-fPIC,-fvisibility=hidden ' +
    '-gencode=arch=compute_80,code=[sm_80,compute_80] -gencode=arch=compute_90a,code=sm_90a ' +
    'native/addon/*.cc $(find native/cuda -name "*.cu")',
};
const COMMON_FLAGS =
  '-O2 -shared -Inative -Iinclude -DNAPI_VERSION=8 -DNAPI_CPP_EXCEPTIONS -DNODE_ADDON_API_CPP_EXCEPTIONS_ALL -ldl';

export interface KitNeeds {
  /** The job's `module load` lines and the like. */
  environment: string[];
  mpi: boolean;
  cuda: boolean;
}

export type Report = (label: string, done?: number, total?: number) => void;

/** Puts `files` in the folder `target`, which appears whole. */
async function unpack(host: Host, files: KitFiles, target: string, label: string, report: Report): Promise<void> {
  const present = async (): Promise<boolean> =>
    (await host.run(`look for ${label}`, `[ ! -d ${quote(target)} ] || echo present`)).trim() !== '';
  if (await present()) return;
  // Another process may be doing the same. If it is quicker, it removes the archive from under this upload.
  try {
    await uploadArchive(host, files, `${target}.tgz`, (sent, size) => report(`Sending ${label}`, sent, size));
  } catch (error) {
    if (await present().catch(() => false)) return;
    throw error;
  }
  const script = `target=${quote(target)}; fresh=$(mktemp -d "$target.XXXXXX") || exit
    tar -xmzf "$target.tgz" -C "$fresh" && mv -T "$fresh" "$target"
    rm -rf "$fresh"; [ -d "$target" ] && rm -f "$target.tgz"`;
  await host.run(`unpack ${label}`, script);
}

async function findNode(host: Host, kit: Kit, needs: KitNeeds, report: Report): Promise<string> {
  const ask = `node -p '"node=" + (parseInt(process.versions.node) >= ${OLDEST_NODE} ? process.execPath : "")' || true`;
  const { node } = parsePairs(await host.run('look for Node', inLoginShell(ask, needs.environment)));
  if (node) return node;
  if (!kit.node) throw new UserError(`${host.name} has no Node ${OLDEST_NODE} or newer. ${BUILD_KIT}`);
  const target = `${(await siteOf(host)).root}/kits/node-${(await sha256(kit.node)).slice(0, 24)}`;
  await unpack(host, new Map([['node', kit.node]]), target, 'Node', report);
  return `${target}/node`;
}

async function checkLoads(host: Host, node: string, dir: string, needs: KitNeeds): Promise<void> {
  const load =
    'try { process.dlopen({ exports: {} }, process.argv[1]) } catch (e) { console.error(e.message), process.exit(1) }';
  const script = `${quote(node)} -e ${quote(load)} ${quote(`${dir}/build/native/slipway-cpu.node`)}`;
  const { status, stderr } = await host.persist(() => host.attempt(inLoginShell(script, needs.environment)));
  if (status === 0) return;
  const { glibc } = await siteOf(host);
  const library = glibc ? `glibc ${glibc}` : 'a C library other than glibc';
  throw new UserError(
    `The worker does not load on ${host.name}, which has ${library}: ${stderr.trim().split('\n').at(-1)}\n${BUILD_KIT}`,
  );
}

/** Builds modules with the site's own compilers, once for each kit and environment. Returns their folder. */
async function buildModules(host: Host, dir: string, modules: string[], needs: KitNeeds): Promise<string> {
  const target = `${dir}/site/${revisionOf(JSON.stringify([modules, needs.environment])).slice(0, 16)}`;
  const steps = modules.map((name) => {
    const [compiler] = BUILDS[name].split(' ');
    return `type -P ${compiler} >/dev/null || {
        echo "${compiler} is not on the PATH. Add the module that has it to the job's modules." >&2; exit 1; }
      ${BUILDS[name]} ${COMMON_FLAGS} -o "$fresh/slipway-${name}.node" >&2 || exit`;
  });
  const script = `target=${quote(target)}; [ -d "$target" ] && exit
    cd ${quote(dir)} && mkdir -p site && fresh=$(mktemp -d "$target.XXXXXX") || exit
    trap 'rm -rf "$fresh"' EXIT
    ${steps.join('\n')}
    ln -s "$PWD"/build/native/*.node "$fresh" && mv -T "$fresh" "$target"; [ -d "$target" ]`;
  await host.run(`build the ${modules.join(' and ')} module`, inLoginShell(script, needs.environment));
  return target;
}

/** Makes sure that the host can run a workload. Returns the worker's command, less the run folder. */
export function prepareKit(host: Host, needs: KitNeeds, report: Report): Promise<string[]> {
  return host.remember(`kit ${JSON.stringify(needs)}`, RECHECK_MS, async () => {
    const [kit, site] = await Promise.all([gatherKit(), siteOf(host)]);
    if (kit.machine === undefined) throw new UserError(`This Slipway has no worker for Linux. ${BUILD_KIT}`);
    if (kit.machine !== site.machine) {
      throw new UserError(
        `${host.name} is an ${site.machine} machine, and this Slipway's worker is for ${kit.machine}. ` +
          `Start built-in workloads from a Slipway built on ${site.machine} Linux.`,
      );
    }
    const dir = `${site.root}/kits/${kit.hash}`;
    await unpack(host, kit.files, dir, 'the worker kit', report);
    const node = await findNode(host, kit, needs, report);
    await checkLoads(host, node, dir, needs);
    const lacksCuda = needs.cuda && !kit.files.has('build/native/slipway-cuda.node');
    const modules = [...(needs.mpi ? ['comm'] : []), ...(lacksCuda ? ['cuda'] : [])];
    if (modules.length > 0) report(`Building native modules on ${host.name}`);
    const native = modules.length > 0 ? await buildModules(host, dir, modules, needs) : `${dir}/build/native`;
    return ['env', `SLIPWAY_NATIVE_DIR=${native}`, node, `${dir}/out/worker/worker.mjs`];
  });
}
