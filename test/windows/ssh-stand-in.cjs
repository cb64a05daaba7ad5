// No Windows build of OpenSSH is at hand. Loaded first, this answers each start of ssh with the file SSH_ANSWER.
const { prototype } = process.getBuiltinModule('node:child_process').ChildProcess;
const { spawn } = prototype;

prototype.spawn = function (options) {
  const print = 'process.stdout.write(fs.readFileSync(process.env.SSH_ANSWER))';
  const standIn = { file: process.execPath, args: [process.execPath, '-e', print] };
  return spawn.call(this, options.file === 'ssh' ? { ...options, ...standIn } : options);
};
