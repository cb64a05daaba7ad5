import type { Lines } from './shell';

/** Remembers the command before it, which must end in "&". */
export const REMEMBER = 'started+=("$!")';

/** Runs `starts`, which start commands in the background and remember them. Fails if any of them does. */
export function awaitAll(starts: Lines): Lines {
  return [
    'started=()',
    ...starts,
    'status=0',
    'for process in "${started[@]}"; do wait "$process" || status=$?; done',
    '(exit "$status")',
  ];
}

export function inBackground(command: Lines): Lines {
  return [...command.slice(0, -1), `${command.at(-1)} &`, REMEMBER];
}

export function together(commands: Lines[]): Lines {
  return commands.length === 1 ? commands[0] : awaitAll(commands.flatMap(inBackground));
}

/** Makes a folder for this launch's own files. Its path is relative and has no space, which smpirun would split. */
export const MAKE_SCRATCH: Lines = [
  'scratch=$(mktemp -d ./.slipway-XXXXXXXX) || exit',
  `trap 'rm -rf "$scratch"' EXIT`,
];
