import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** The path of a browser: the one in this variable, or the first of these names on PATH. */
export function findBrowser(variable: string, names: string[]) {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const found =
    process.env[variable] ||
    names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found)
    throw new Error(`No ${names[0]} on PATH. Install it, or set ${variable} to its path.`);
  return found;
}

export function launchChromium() {
  return chromium.launch({
    executablePath: findBrowser('CHROMIUM', ['chromium', 'chromium-browser', 'google-chrome']),
    args: ['--disable-gpu', '--disable-quic'],
  });
}
