import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { digits, rowTitle, table } from './markdown.mjs';

const TOP = 25;

/** Joins the rounds' profiles end to end, under the first one's root. */
function concatenate(profiles) {
  const [{ nodes, samples, timeDeltas, startTime }, ...others] = structuredClone(profiles);
  for (const profile of others) {
    const offset = nodes.reduce((max, { id }) => Math.max(max, id), 0);
    const shift = (id) => id + offset;
    const [root, ...rest] = profile.nodes;
    nodes[0].children.push(...root.children.map(shift));
    for (const node of rest) {
      nodes.push({ ...node, id: shift(node.id), children: node.children?.map(shift) });
    }
    profile.samples.forEach((id, i) => {
      samples.push(id === root.id ? nodes[0].id : shift(id));
      timeDeltas.push(profile.timeDeltas[i]);
    });
  }
  const endTime = timeDeltas.reduce((sum, delta) => sum + delta, startTime);
  return { nodes, samples, timeDeltas, startTime, endTime };
}

const shortPath = (url) => url.replace(/^file:.*\/node_modules\/|^file:.*\/(?=dist\/|bench\/)/, '');

const owner = (path) =>
  path.match(/^node:internal\/deps\/\w+|^node(?=:)|^(@[^/]+\/)?[^/]+/)?.[0] ?? 'V8 and native code';

/** The share of the busy samples that falls to each key, largest first. */
function shares({ nodes, samples }, keyOf) {
  const frames = new Map(nodes.map(({ id, callFrame }) => [id, callFrame]));
  const busy = samples.map((id) => frames.get(id)).filter((f) => f.functionName !== '(idle)');
  return [...Map.groupBy(busy, keyOf)]
    .map(([key, hits]) => [(100 * hits.length) / busy.length, key])
    .sort(([a], [b]) => b - a);
}

function describe({ functionName, url, lineNumber }) {
  const place = url && ` ${shortPath(url)}:${lineNumber + 1}`;
  return `\`${functionName || '(anonymous)'}\`${place}`;
}

/** Writes each profile to a temporary folder, and gives a section on each. */
export function reportProfiles(cells) {
  const folder = mkdtempSync(join(tmpdir(), 'rxmcp-bench-'));
  return cells.flatMap((cell) =>
    cell.series
      .filter(({ profiles }) => profiles?.length)
      .map(({ profiles, work }) => {
        const profile = concatenate(profiles);
        const name = [cell.name, cell.era, work.label].filter(Boolean).join('-');
        const file = join(folder, `${name.replace(/[ ,]/g, '')}.cpuprofile`);
        writeFileSync(file, JSON.stringify(profile));
        const top = (keyOf, count) =>
          shares(profile, keyOf)
            .slice(0, count)
            .map(([share, key]) => [`${digits(share)}%`, key]);
        const owners = top(({ url }) => owner(shortPath(url)), 8);
        return [
          `## Profile: ${[rowTitle(cell, work), cell.era].filter(Boolean).join(', ')}`,
          file,
          `Main thread, by package: ${owners.map((row) => row.join(' ')).join(', ')}.`,
          table(['self time', 'function'], top(describe, TOP)),
        ].join('\n\n');
      }),
  );
}
