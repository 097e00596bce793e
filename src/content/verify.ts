import type { ReadResourceResult } from '@modelcontextprotocol/client';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { parse } from 'yaml';
import { excerpt } from '../data/text.js';
import { sameData } from '../data/values.js';
import { McpClientError, type Skill } from '../index.js';
import { messageOf } from '../model/errors.js';
import { problemOf } from './skillEntries.js';
import { plainUri } from './uris.js';

type Contents = ReadResourceResult['contents'][number];

const bytesOf = (file: Contents) =>
  'text' in file
    ? utf8ToBytes(file.text)
    : Uint8Array.from(atob(file.blob), (char) => char.charCodeAt(0));

function frontmatterOf(markdown: string): unknown {
  const [, yaml] = /^\uFEFF?---\n([^]*?)^---[\t ]*$/m.exec(markdown.replaceAll('\r\n', '\n')) ?? [];
  if (yaml === undefined || !/^\uFEFF?---/.test(markdown)) throw new Error('it has no frontmatter');
  return parse(yaml, { logLevel: 'error', prettyErrors: false });
}

/** The file in a result. Throws what is wrong with it. */
function checkedFile(skill: Skill, uri: string, { contents }: ReadResourceResult): Contents {
  const isTheFile = (each: { uri: string }) => plainUri(each.uri) === plainUri(uri);
  const problem = problemOf(skill);
  if (problem) throw new Error(`the skill is malformed, since ${problem}`);
  const file = contents.find(isTheFile);
  if (!file) throw new Error('the server sent another file');
  const bytes = bytesOf(file);
  if (skill.resources !== 'dynamic') {
    const listed = skill.resources.find(isTheFile);
    if (!listed) throw new Error('the skill does not list it');
    if (bytes.length !== listed.size)
      throw new Error(`its size is ${bytes.length} bytes, and the skill lists ${listed.size}`);
    if (`sha256:${bytesToHex(sha256(bytes))}` !== listed.digest)
      throw new Error('its digest is not the one that the skill lists');
  }
  if (!isTheFile(skill)) return file;
  const text = 'text' in file ? file.text : new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  if (!sameData(frontmatterOf(text), skill.frontmatter))
    throw new Error('its frontmatter is not the one that the skill lists');
  return {
    uri: file.uri,
    mimeType: file.mimeType ?? 'text/markdown',
    ...(file._meta && { _meta: file._meta }),
    text,
  };
}

/** A result with only the skill's file in it. Throws `protocol` if the file is not what the skill's entry says. */
export function verify(
  connection: string,
  skill: Skill,
  uri: string,
  result: ReadResourceResult,
): ReadResourceResult {
  try {
    return { ...result, contents: [checkedFile(skill, uri, result)] };
  } catch (error) {
    const message = `The skill file "${excerpt(uri)}" of connection "${connection}" failed its check: ${excerpt(messageOf(error))}.`;
    throw new McpClientError('protocol', message, { connection });
  }
}
