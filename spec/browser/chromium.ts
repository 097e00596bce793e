import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

function findChromium() {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const found = ['chromium', 'chromium-browser', 'google-chrome']
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
  if (!found) throw new Error('No Chromium on PATH. Install it, or set CHROMIUM to its path.');
  return found;
}

export function launchChromium() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM || findChromium(),
    args: ['--disable-gpu', '--disable-quic'],
  });
}
