import { concatMap, defer, lastValueFrom, map, tap, type Observable } from 'rxjs';
import type { ConnectionConfig, McpConnection, RemoteConnection } from '../index.js';
import { Fault } from '../model/fault.js';
import { signIn } from '../oauth/index.js';
import type { Plan } from './command.js';
import type { CommandLine } from './commandLine.js';
import { EXIT, UsageError } from './exit.js';
import type { Servers } from './servers.js';
import type { Io, Terminal } from './terminal.js';
import { oneLine } from './text.js';
import { noteSignIn, userCatalogCache } from './userData.js';

const canSignIn = (config: ConnectionConfig) => 'authProvider' in config && config.authProvider;

/** The server that is meant. Its name may be left out if no other can sign in. */
function chosen({ connections }: Servers, wanted: string | undefined): string {
  const names = Object.entries(connections)
    .filter(([, config]) => canSignIn(config))
    .map(([name]) => name);
  const name = wanted ?? (names.length === 1 ? names[0] : undefined);
  if (name !== undefined && names.includes(name)) return name;
  if (names.length === 0 || (name !== undefined && Object.hasOwn(connections, name))) {
    throw new UsageError(
      'A sign-in needs an http or https server that has no Authorization header and does not turn OAuth off.',
    );
  }
  throw new UsageError(`Name one of these servers: ${oneLine(names.join(', '))}.`);
}

/** A plan that starts only the chosen server. `work` emits whether the user is signed in afterwards. */
function withOneServer(
  line: CommandLine,
  io: Io,
  work: (connection: McpConnection, terminal: Terminal) => Observable<boolean>,
): Plan {
  let name = '';
  let entry: RemoteConnection;
  return {
    options: (servers) => {
      name = chosen(servers, line.words[1]);
      entry = servers.connections[name] as RemoteConnection;
      // The others that can sign in stay, unstarted: who shares a URL decides whose an old sign-in is.
      const only = Object.entries(servers.connections).filter(([, config]) => canSignIn(config));
      return {
        connections: Object.fromEntries(only),
        initialized: false,
        // The tools that `serve` remembers may be those of another account.
        catalogCache: userCatalogCache(line, io),
      };
    },
    command: (client, terminal) =>
      work(client.connection(name), terminal).pipe(
        concatMap((isSignedIn) => noteSignIn(name, entry, isSignedIn, io)),
        map(() => EXIT.ok),
      ),
  };
}

async function openBrowser(url: string, terminal: Terminal): Promise<void> {
  if (!terminal.width('stderr')) return;
  const { default: open } = await import('open');
  await open(url).catch(() => terminal.note('No browser could be opened. Open it yourself.'));
}

/** Reads the address that the user's browser has ended up at, and finishes the sign-in with it. */
async function finishWithPasted(
  connection: McpConnection,
  terminal: Terminal,
  signal: AbortSignal,
): Promise<void> {
  const prompt = 'Your browser then shows an error page. Paste its address here: ';
  const pasted = (await terminal.ask(prompt, signal))?.trim();
  if (signal.aborted) return;
  if (pasted === undefined) throw new UsageError('The input ended before an address was pasted.');
  const askAgain = (note: string) => {
    terminal.note(note);
    return finishWithPasted(connection, terminal, signal);
  };
  if (!/[?&](?:code|error)=/.test(pasted))
    return askAgain('That is not the address. It has "code=" and "state=" in it.');
  await lastValueFrom(connection.finishAuth(pasted)).catch((error: unknown) => {
    const { authorizationUrl } = Fault.traitsOf(error);
    if (!authorizationUrl) throw error;
    return askAgain(`The server wants one more sign-in, at this address:\n${authorizationUrl}`);
  });
}

/** Signs in, and resolves to whether that was needed. Without a browser it still listens, for a port that is forwarded. */
async function signInAt(
  connection: McpConnection,
  terminal: Terminal,
  hasBrowser: boolean,
  io: Io,
) {
  const over = new AbortController();
  const signal = AbortSignal.any([io.signal, over.signal]);
  let wasNeeded = false;
  await new Promise<void>((resolve, reject) => {
    const open = async (url: string) => {
      wasNeeded = true;
      terminal.note(`Sign in at this address:\n${url}`);
      if (hasBrowser) return openBrowser(url, terminal);
      await finishWithPasted(connection, terminal, signal);
      if (!signal.aborted) resolve();
    };
    signIn(connection, { open, signal }).then(resolve, reject);
  }).finally(() => over.abort());
  return wasNeeded;
}

/** `rxmcp login [NAME]`. */
export function login(line: CommandLine, io: Io): Plan {
  return withOneServer(line, io, (connection, terminal) =>
    defer(() => signInAt(connection, terminal, line.flags.browser !== false, io)).pipe(
      tap((wasNeeded) => {
        const name = oneLine(connection.name);
        terminal.note(
          wasNeeded
            ? `Signed in to ${name}.`
            : `${name} needs no new sign-in. To change the account, run "rxmcp logout" first.`,
        );
      }),
      map(() => true),
    ),
  );
}

/** `rxmcp logout [NAME]`. */
export function logout(line: CommandLine, io: Io): Plan {
  return withOneServer(line, io, (connection, terminal) =>
    connection.signOut().pipe(
      tap((wasSignedIn) => {
        const name = oneLine(connection.name);
        terminal.note(
          wasSignedIn
            ? `Signed out of ${name}.`
            : `Nobody was signed in to ${name}. A sign-in belongs to a server's name and exact URL, so give those that "rxmcp login" had.`,
        );
      }),
      map(() => false),
    ),
  );
}
