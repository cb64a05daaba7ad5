import { app, protocol, session } from 'electron';
import { readFile } from 'node:fs/promises';
import { extname, join, posix } from 'node:path';

export const PAGE_URL = 'slipway://app/index.html';

// Styles are inline because CodeMirror and Vue set them from script.
const CONTENT_SECURITY_POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
  "require-trusted-types-for 'script'; trusted-types vue";

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
};

async function serve(request: Request): Promise<Response> {
  const { host, pathname } = new URL(request.url);
  const path = join(import.meta.dirname, '..', 'renderer', posix.normalize(pathname));
  const type = CONTENT_TYPES[extname(path)];
  if (host !== 'app' || !type) return new Response(null, { status: 404 });
  const headers = {
    'content-type': type,
    'content-security-policy': CONTENT_SECURITY_POLICY,
    'x-content-type-options': 'nosniff',
  };
  return readFile(path).then(
    (content) => new Response(new Uint8Array(content), { headers }),
    () => new Response(null, { status: 404 }),
  );
}

/** Serves the bundled page, and lets it reach nothing else. Call before the application is ready. */
export function confinePage(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: 'slipway', privileges: { standard: true, secure: true, codeCache: true } },
  ]);
  app.on('web-contents-created', (_, contents) => {
    contents.on('will-frame-navigate', (event) => event.preventDefault());
    contents.on('will-attach-webview', (event) => event.preventDefault());
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  });
  app.once('ready', () => {
    protocol.handle('slipway', serve);
    session.defaultSession.setPermissionRequestHandler((_contents, _permission, grant) => grant(false));
    session.defaultSession.setPermissionCheckHandler(() => false);
    session.defaultSession.on('will-download', (event) => event.preventDefault());
    // The spelling checker would download its dictionaries.
    session.defaultSession.setSpellCheckerLanguages([]);
  });
}
