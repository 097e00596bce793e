import { createInterface } from 'node:readline';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { Workshop } from './workshop.mjs';

const workshop = new Workshop();
serveStdio(workshop.build);
createInterface({ input: process.stdin }).on('line', (line) => workshop.note(JSON.parse(line)));
