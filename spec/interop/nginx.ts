// Runs nginx on loopback, with certificates from a private CA.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { linesOf, scratchFile, until } from '../support/servers.js';
import { start } from './programs.js';

/** Makes a CA in a folder, and a server's and a client's certificate that it has signed. */
function issueCertificates(bin: string, cwd: string) {
  const issue = (name: string, ...more: string[]) => {
    const key = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes';
    const args = `req -x509 ${key} -subj /CN=${name} -keyout ${name}.key -out ${name}.pem`;
    execFileSync(join(bin, 'openssl'), [...args.split(' '), ...more], { cwd, stdio: 'pipe' });
  };
  const signed = ['-CA', 'ca.pem', '-CAkey', 'ca.key', '-addext', 'basicConstraints=CA:false'];
  issue('ca');
  issue('server', ...signed, '-addext', 'subjectAltName=IP:127.0.0.1');
  issue('client', ...signed);
  const read = (name: string) => readFileSync(join(cwd, name), 'utf8');
  return { ca: read('ca.pem'), cert: read('client.pem'), key: read('client.key') };
}

/** A port on loopback that nothing listens on. */
export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Starts nginx in front of `urls`. `directives` go into its server block. */
export async function startNginx(bin: string, urls: string[], directives = '') {
  const file = scratchFile('nginx.conf');
  const folder = dirname(file);
  const certificates = issueCertificates(bin, folder);
  const port = await freePort();
  const temporary = ['client_body', 'proxy', 'fastcgi', 'scgi', 'uwsgi'];
  writeFileSync(
    file,
    `daemon off;
    master_process off;
    user ${userInfo().username};
    pid ${folder}/pid;
    events {}
    http {
      ${temporary.map((kind) => `${kind}_temp_path ${folder}/${kind};`).join('\n')}
      log_format short '$request_method $status $sent_http_content_encoding';
      access_log ${folder}/access.log short;
      upstream replicas {
        ${urls.map((url) => `server ${new URL(url).host} max_fails=0;`).join('\n')}
        sticky cookie replica path=/ secure httponly;
      }
      server {
        listen 127.0.0.1:${port} ssl;
        http2 on;
        ssl_certificate server.pem;
        ssl_certificate_key server.key;
        root ${folder}/html;
        gzip on;
        gzip_min_length 0;
        gzip_types application/json text/event-stream;
        location = /50x.html {}
        location / { proxy_pass http://replicas; proxy_buffering off; }
        ${directives}
      }
    }`,
  );
  const { crash } = start(join(bin, 'nginx'), ['-e', 'stderr', '-c', file]);
  // It writes its pid once it listens.
  await Promise.race([until(() => linesOf(join(folder, 'pid')).length), crash]);
  return {
    ...certificates,
    url: `https://127.0.0.1:${port}${new URL(urls[0]).pathname}`,
    /** The requests that have ended, each as its method, status and content encoding. */
    log: () => linesOf(join(folder, 'access.log')),
  };
}
