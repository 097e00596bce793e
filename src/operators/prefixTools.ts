import { identity } from 'rxjs';
import { messageOf } from '../model/errors.js';
import type { PrefixGenerator, ToolOperator } from '../model/tool.js';
import { claimNames } from './claimNames.js';
import { mapTools } from './mapTools.js';
import { defaultPrefixGenerator, serverPrefix } from './prefixGenerators.js';
import { separateLookalikes } from './separateLookalikes.js';

/** Gives each tool the generator's name, whether or not another has it. */
export function renameTools(generator: PrefixGenerator): ToolOperator {
  return mapTools((tool, { warn }) => {
    try {
      const name: unknown = generator(tool.connection, tool.definition);
      if (typeof name !== 'string' || name === '') throw new Error('it must return a name');
      return name === tool.name ? tool : { ...tool, name };
    } catch (error) {
      const why = `the prefix generator threw: ${messageOf(error)}`;
      warn(`Tool "${tool.name}" is left out, because ${why}`);
      return undefined;
    }
  });
}

/**
 * Gives each tool its public name.
 *
 * @remarks
 * A duplicate name in the first list is a `duplicate-tool` error. Later, the newcomer is left out
 * with a warning, and a name once given never goes to another connection's tool. A tool for which
 * the generator throws is left out, with a warning.
 *
 * @example
 * ```ts
 * prefixTools((connection, tool) => `${connection.initializeResult.serverInfo.name}_${tool.name}`);
 * ```
 */
export function prefixTools(generator: PrefixGenerator = defaultPrefixGenerator()): ToolOperator {
  const rename = renameTools(generator);
  const separate = generator === serverPrefix() ? separateLookalikes() : identity;
  const claim = claimNames(true);
  return (source) => source.pipe(rename, separate, claim);
}
