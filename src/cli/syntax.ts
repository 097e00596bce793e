import { Command, Option } from 'commander';

/** The first word of a command line. */
export type CommandName = keyof typeof COMMANDS;

/** The three ways to name the servers. */
export type ServersBy = 'a config file' | 'a URL' | '-- COMMAND';

interface CommandSyntax {
  readonly summary: string;
  /** Each operand as the usage line shows it, with its meaning. */
  readonly operands?: Readonly<Record<string, string>>;
  readonly examples: readonly string[];
}

const JSON_ARGUMENTS = { '[JSON]': 'Its arguments, or "-" to read them from stdin' };
const SIGN_IN_NAME = { '[NAME]': 'The server. It may be left out if only one can sign in' };

/** What each command takes, and what its help says. */
export const COMMANDS = {
  status: {
    summary: "Show each server's state, protocol, tools and time to connect",
    examples: ['status .mcp.json', 'status .vscode/mcp.json --watch'],
  },
  tools: {
    summary: "List the tools, or show one tool's schema",
    operands: { '[NAME]': 'The tool to show' },
    examples: ['tools http://localhost:3000/mcp', 'tools --search "read a file" mcp.json'],
  },
  call: {
    summary: 'Call a tool',
    operands: {
      NAME: 'The tool to call',
      ...JSON_ARGUMENTS,
    },
    examples: [`call echo '{"message":"hi"}' -- node server.js`],
  },
  resources: {
    summary: 'List the resources and resource templates',
    examples: ['resources mcp.json'],
  },
  read: {
    summary: 'Print a resource',
    operands: { URI: 'The resource to read' },
    examples: [
      'read docs+file:///guide.md mcp.json',
      'read docs+file:///logo.png mcp.json > logo.png',
    ],
  },
  prompts: {
    summary: 'List the prompts',
    examples: ['prompts mcp.json'],
  },
  prompt: {
    summary: 'Have a server fill in a prompt',
    operands: { NAME: 'The prompt to get', ...JSON_ARGUMENTS },
    examples: [`prompt team_greet '{"name":"Ada"}' mcp.json`],
  },
  login: {
    summary: 'Sign in to a server, and keep the tokens for all commands',
    operands: SIGN_IN_NAME,
    examples: ['login drive mcp.json', 'login https://example.com/mcp --no-browser'],
  },
  logout: {
    summary: "Forget and revoke a server's tokens",
    operands: SIGN_IN_NAME,
    examples: ['logout drive mcp.json'],
  },
  types: {
    summary: "Print the tools' TypeScript types, or write them to a file",
    operands: { '[FILE]': 'The file to write' },
    examples: ['types src/tools.ts mcp.json', 'types src/tools.ts mcp.json --check'],
  },
  serve: {
    summary: 'Offer all servers to a host as one MCP server',
    examples: ['serve mcp.json', 'serve mcp.json --http 8080'],
  },
} satisfies Record<string, CommandSyntax>;

/** The options of a command line. */
export interface Flags {
  readonly json?: boolean;
  readonly watch?: boolean;
  /** Words for `tools`, and a switch for `serve`. */
  readonly search?: string | boolean;
  readonly idle?: string;
  readonly http?: string;
  readonly check?: boolean;
  readonly prefix?: boolean;
  readonly context?: readonly string[];
  /** `false` after `--no-browser`. */
  readonly browser?: boolean;
  readonly timeout?: string;
  readonly trace?: boolean;
  readonly config?: string;
  readonly input?: readonly string[];
  readonly inputEnv?: readonly string[];
  readonly profile?: readonly string[];
  readonly skipInvalid?: boolean;
  readonly header?: readonly string[];
  readonly headerEnv?: readonly string[];
  readonly transport?: string;
  readonly env?: readonly string[];
  readonly help?: boolean;
  readonly version?: boolean;
}

/** An option, and where it may be used. */
export interface OptionSyntax {
  readonly option: Option;
  /** Left out, it works with every command. */
  readonly commands?: readonly CommandName[];
  readonly serversBy?: ServersBy;
}

const one = (flags: string, help: string) => new Option(flags, help);
const many = (flags: string, help: string) =>
  one(flags, help).argParser((value, before: string[] = []) => [...before, value]);
const only = (option: Option, ...commands: CommandName[]) => ({ option, commands });
const given = (serversBy: ServersBy, ...options: Option[]) =>
  options.map((option) => ({ option: option.helpGroup(`With ${serversBy}:`), serversBy }));

/** Every option. */
export const OPTIONS: readonly OptionSyntax[] = [
  only(
    one('--json', 'Print JSON'),
    'status',
    'tools',
    'call',
    'resources',
    'read',
    'prompts',
    'prompt',
  ),
  only(one('-w, --watch', 'Keep running, and follow the config file'), 'status'),
  only(one('--search <WORDS>', 'List the ten best matches'), 'tools'),
  only(one('--search', 'Offer a search in place of every tool'), 'serve'),
  only(one('--idle <SECONDS>', 'Stop a server that has been unused for this long'), 'serve'),
  only(one('--http <PORT>', 'Listen on this loopback port in place of stdio'), 'serve'),
  only(one('--check', 'Fail if FILE is out of date, and write nothing'), 'types'),
  only(
    one('--prefix', "Start each tool's name with its server's"),
    'tools',
    'call',
    'types',
    'serve',
  ),
  only(
    many('--context <KEY=VALUE>', 'Send an entry in _meta (KEY:=JSON for other types)'),
    'call',
    'read',
    'prompt',
  ),
  only(one('--no-browser', 'Print the link, and read the pasted callback address'), 'login'),
  { option: one('--timeout <SECONDS>', 'The limit for the handshake and for each request') },
  { option: one('--trace', 'Print each message to and from a server on stderr') },
  { option: one('-c, --config <FILE>', 'The config file, whatever its name') },
  { option: one('-h, --help', 'Show this help') },
  { option: one('-v, --version', 'Show the version') },
  ...given(
    'a config file',
    many('--input <ID=VALUE>', 'The value of ${input:ID}. @FILE reads one from each line'),
    many('--input-env <ID=VARIABLE>', 'The same, from an environment variable'),
    many('--profile <NAME>', 'An active Spring profile'),
    one('--skip-invalid', 'Leave out a server with a mistake'),
  ),
  ...given(
    'a URL',
    many('-H, --header <HEADER>', "'Name: value'. @FILE reads one from each line"),
    many('--header-env <NAME=VARIABLE>', 'A header whose value is in an environment variable'),
    one('--transport <TYPE>', 'http or sse (default: http, then sse)'),
  ),
  ...given('-- COMMAND', many('-e, --env <NAME[=VALUE]>', 'Set a variable, or pass yours on')),
];

/** Whether a command takes an option. */
export const takes = (command: CommandName, { commands }: OptionSyntax): boolean =>
  commands?.includes(command) ?? true;

/** A command's operands, as its usage line shows them. */
export const operandsOf = (command: CommandName): CommandSyntax['operands'] & object =>
  (COMMANDS[command] as CommandSyntax).operands ?? {};

/** A parser of these options that throws, and prints nothing. Of two options with one name, it has the first. */
export function parserOf(name: string, options: readonly OptionSyntax[]): Command {
  const parser = new Command(name).helpOption(false).allowExcessArguments().exitOverride();
  for (const { option } of options)
    if (!parser.options.some(({ long }) => long === option.long)) parser.addOption(option);
  return parser.configureOutput({ outputError: () => undefined });
}
