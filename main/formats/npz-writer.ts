import { Zip, ZipPassThrough } from 'fflate';

/** An archive of .npy files, without compression and with a fixed date, so that equal arrays give equal files. */
export function* npzChunks(members: Readonly<Record<string, Iterable<Uint8Array>>>): Generator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const archive = new Zip((_, chunk) => ready.push(chunk));
  for (const [name, chunks] of Object.entries(members)) {
    const member = Object.assign(new ZipPassThrough(`${name}.npy`), { mtime: new Date(1980, 0, 2) });
    archive.add(member);
    for (const chunk of chunks) {
      member.push(chunk);
      yield* ready.splice(0);
    }
    member.push(new Uint8Array(), true);
  }
  archive.end();
  yield* ready;
}
