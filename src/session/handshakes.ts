import type { InitializeResult, ServerCapabilities } from '@modelcontextprotocol/client';
import type * as t from 'io-ts';
import { concatMap, map, type Observable } from 'rxjs';
import { excerpt } from '../data/text.js';
import { isRecord } from '../data/values.js';
import { VERSION_KEY } from '../transports/http/protocolHeaders.js';
import type { SendExtras } from '../transports/link.js';
import type { Channel } from './channel.js';
import type { Fields } from './fields.js';
import * as codecs from './messageCodecs.js';
import { repair, repairWarner } from './repair.js';

export const MODERN_VERSION = '2026-07-28';
/** The first is the one that is asked for. */
const LEGACY_VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05', '2024-10-07'];
const META = 'io.modelcontextprotocol/';
/** The modern extension that lets `tools/call` answer with a task. */
const TASKS_EXTENSION = `${META}tasks`;

/** The members of an object that fit its codec once they are repaired. A detail of a handshake is no reason to lose a server. */
function soundPart({ host }: Channel, codec: t.PartialC<t.Props>, raw: unknown): Fields {
  const repaired = repair(codec, raw, repairWarner(host, 'its handshake'));
  return Object.fromEntries(
    Object.entries(isRecord(repaired) ? repaired : {}).flatMap(([key, value]) => {
      if (codec.is({ [key]: value })) return [[key, value]];
      // A capability that is declared in any form is there.
      return codec === codecs.capabilities && value ? [[key, {}]] : [];
    }),
  );
}

function describeServer(channel: Channel, version: string, raw: Fields, info: unknown) {
  const { instructions } = raw;
  return {
    protocolVersion: version,
    capabilities: soundPart(channel, codecs.capabilities, raw.capabilities) as ServerCapabilities,
    // A modern server need not say who it is.
    serverInfo: {
      name: channel.host.name,
      version: '',
      ...soundPart(channel, codecs.serverInfo, info),
    },
    ...(typeof instructions === 'string' && { instructions }),
  };
}

/** The legacy handshake. */
export function initialize(channel: Channel): Observable<InitializeResult> {
  const { rpc, host, faults } = channel;
  const { clientInfo, capabilities } = host;
  const params = { protocolVersion: LEGACY_VERSIONS[0], capabilities, clientInfo };
  return rpc.request('initialize', params).pipe(
    concatMap(async (raw) => {
      const version = LEGACY_VERSIONS.find((known) => known === raw.protocolVersion);
      if (!version) {
        const given = excerpt(faults.secrets.redact(JSON.stringify(raw.protocolVersion ?? null)));
        throw faults.make('protocol', `speaks a protocol version that is not supported: ${given}.`);
      }
      rpc.link.setProtocolVersion?.(version);
      await rpc.notify('notifications/initialized');
      return describeServer(channel, version, raw, raw.serverInfo);
    }),
  );
}

/** What each modern message says about this client. */
export function envelopeOf({ host: { clientInfo, capabilities } }: Channel): Fields {
  const extensions = { [TASKS_EXTENSION]: {}, ...capabilities.extensions };
  return {
    [VERSION_KEY]: MODERN_VERSION,
    [`${META}clientInfo`]: clientInfo,
    [`${META}clientCapabilities`]: { ...capabilities, extensions },
  };
}

/** The modern era's first request. It fails with `protocol` unless the server speaks our version. */
export function discover(channel: Channel, extras?: SendExtras): Observable<InitializeResult> {
  return channel.rpc.request('server/discover', { _meta: envelopeOf(channel) }, extras).pipe(
    map((raw) => {
      const { supportedVersions: versions, _meta } = raw;
      if (!Array.isArray(versions) || !versions.includes(MODERN_VERSION))
        throw channel.faults.make('protocol', `does not offer ${MODERN_VERSION}.`);
      const info = isRecord(_meta) ? _meta[`${META}serverInfo`] : undefined;
      return describeServer(channel, MODERN_VERSION, raw, info ?? raw.serverInfo);
    }),
  );
}
