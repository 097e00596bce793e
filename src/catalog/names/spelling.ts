import { digest } from '../../data/digest.js';

const MAX_LENGTH = 64;

const format = (name: string) => name.replace(/[^\p{L}\p{N}_]/gu, '_');

/** The end of a name that fits beside `extra` other characters. It never starts inside a surrogate pair. */
export function fitName(name: string, extra = 0): string {
  const length = MAX_LENGTH - extra;
  return name.length <= length ? name : name.slice(-length).replace(/^[\udc00-\udfff]/, '');
}

/** A tool's default name, if no other has it. */
export function plainName(tool: string): string {
  return fitName(format(tool));
}

/** A tool's name after its connection, with a digest that sets it apart from any that look alike. */
export function digestedName(connection: string, tool: string, salt = ''): string {
  const whole = `${connection}_${tool}`;
  return `${fitName(format(whole), 9)}_${digest(whole + salt)}`;
}

/** A tool's name under `serverPrefix()`, if no other would have it. */
export function serverName(connection: string, tool: string): string {
  const name = format(`${connection}_${tool}`);
  return name === fitName(name) ? name : digestedName(connection, tool);
}

/** Whether `serverPrefix()` may give a tool this name. */
export function isServerName(name: string, connection: string, tool: string): boolean {
  return name === serverName(connection, tool) || name === digestedName(connection, tool);
}
