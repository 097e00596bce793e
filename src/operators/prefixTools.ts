import { pipe } from 'rxjs';
import { renamer } from '../catalog/names/renamer.js';
import { messageOf } from '../model/errors.js';
import type { PrefixGenerator, ToolOperator } from '../model/tool.js';
import { claimNames } from './claimNames.js';
import { mapLists, mapTools } from './mapTools.js';
import { defaultPrefixGenerator, namerOf, type CatalogNamer } from './prefixGenerators.js';
import { toolWarnings } from '../model/warnings.js';

/** Gives each tool the generator's name, whether or not another has it. */
function renameEach(generator: PrefixGenerator): ToolOperator {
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

function renameAll(namer: CatalogNamer): ToolOperator {
  const rename = renamer();
  const warnerFor = toolWarnings();
  return mapLists((tools, warn) => {
    const names = namer(tools);
    const named = tools.map((tool, index) => {
      const name = names[index];
      if (name !== undefined) return rename(tool, name);
      warnerFor(
        tool,
        warn,
      )(`Tool "${tool.name}" is left out, because another would have its name.`);
      return undefined;
    });
    return Object.freeze(named.filter((tool) => tool !== undefined));
  });
}

/**
 * Gives each tool its public name.
 *
 * @remarks
 * `defaultPrefixGenerator()` and `serverPrefix()` give no name twice. With any other generator,
 * a duplicate name in the first list is a `duplicate-tool` error. Later, the newcomer is left out
 * with a warning, and a name once given never goes to another connection's tool. A tool for which
 * the generator throws is left out, with a warning.
 *
 * @example
 * ```ts
 * prefixTools((connection, tool) => `${connection.initializeResult.serverInfo.name}_${tool.name}`);
 * ```
 */
export function prefixTools(generator: PrefixGenerator = defaultPrefixGenerator()): ToolOperator {
  const namer = namerOf(generator);
  if (namer) return renameAll(namer);
  return pipe(renameEach(generator), claimNames(true));
}
