import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { loadConfig, parseConfig } from '../../src/config/index.js';

/** Gives each test of the calling suite an empty folder. Its `home` stands for the user's, where hosts keep rules. */
export function useFolder() {
  let root;
  beforeEach(() => (root = realpathSync(mkdtempSync(join(tmpdir(), 'rxmcp-config-')))));
  const { HOME = '', USERPROFILE = '' } = process.env;
  beforeEach(() => (process.env.HOME = process.env.USERPROFILE = join(root, 'home')));
  afterEach(() => Object.assign(process.env, { HOME, USERPROFILE }));
  afterEach(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  const path = (name = '') => join(root, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    const isData = typeof content !== 'string' && !Buffer.isBuffer(content);
    writeFileSync(path(name), isData ? JSON.stringify(content) : content);
    return path(name);
  };
  /** Writes a file and loads it, without the variables of the machine. */
  const load = (name, content, options = {}) =>
    loadConfig(write(name, content), { env: {}, ...options });
  return { path, write, load };
}

/** Parses without the variables of the machine that runs the test. */
export const parse = (input, options = {}) => parseConfig(input, { env: {}, ...options });

/** The message of the `config` error that `load` ends in. */
export async function refusal(load) {
  try {
    await load();
  } catch (error) {
    expect(error, error.stack).to.include({ name: 'McpClientError', code: 'config' });
    expect(error.cause).to.equal(undefined);
    return error.message;
  }
  return expect.fail('The config was accepted.');
}
