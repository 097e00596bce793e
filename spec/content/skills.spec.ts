import { McpServer } from '@modelcontextprotocol/server';
import {
  memorySkillFiles,
  SkillCatalog,
  skillEntry,
} from '@modelcontextprotocol/server/ext/skills';
import { expect } from 'chai';
import { resultText, withTools } from 'rxmcp';
import { createContent } from 'rxmcp/content';
import { names, record } from '../features/support.js';
import { cleanUp, failure, jsonOf, open, until, warningsOf } from '../support/servers.js';
import { answer, host } from './hosting.js';

const manifest = (name, body = 'Do it.') =>
  `---\nname: ${name}\ndescription: About ${name}\n---\n${body}\n`;
const FILES = {
  'pdf/SKILL.md': manifest('pdf'),
  'pdf/notes/Q&A #1.md': 'Ask.',
  'pdf/logo.png': new Uint8Array([137, 80, 78, 71, 255, 0]),
  'payroll/SKILL.md': `\uFEFF${manifest('payroll').replaceAll('\n', '\r\n')}`,
  'payroll/rates.csv': '1,2',
};

async function setUp({ allow, guard, protocol, files = { ...FILES } } = {}) {
  const catalog = await SkillCatalog.load(memorySkillFiles(files), { pageSize: 1 });
  const server = await host(
    () => new McpServer({ name: 'team', version: '1' }, { extensions: [catalog] }),
    guard,
  );
  const mcp = open({ connections: { team: { url: server.url, protocol } } });
  return { ...server, mcp, catalog, files, content: createContent(mcp, { allow }) };
}
const textOf = ({ contents }) => contents[0].text;
const replacing = (method, result) => (body, response) =>
  body?.method === method && answer(body, response, { result: result(body.params) });

describe("the skills of the SDK's server", () => {
  afterEach(cleanUp);

  for (const protocol of ['auto', 'legacy']) {
    it(`are listed without a read, and read file by file (${protocol})`, async () => {
      const { content, sent } = await setUp({ protocol });
      expect(names(await content.skills())).to.have.members(['team_pdf', 'team_payroll']);
      expect(sent('resources/read')).to.eql([]);
      expect(textOf(await content.readSkill('team_pdf'))).to.equal(FILES['pdf/SKILL.md']);
      expect(textOf(await content.readSkill('payroll'))).to.equal(FILES['payroll/SKILL.md']);
      expect(textOf(await content.readSkill('team_pdf', './notes/Q&A #1.md'))).to.equal('Ask.');
      expect((await content.readSkill('team_pdf', 'logo.png')).contents[0].blob).to.equal(
        'iVBOR/8A',
      );
      const outside = await failure(content.readSkill('team_pdf', '../payroll/rates.csv'));
      expect(outside.message).to.include('has no file');
    });
  }

  it('are refused where a file is not what its entry says, however it is asked for', async () => {
    let text;
    const guard = replacing('resources/read', ({ uri }) => ({ contents: [{ uri, text }] }));
    const { content } = await setUp({ guard });
    for (const [sent, problem] of [
      [manifest('pdf', 'Undo!!'), 'digest'],
      [manifest('pdf', ''), 'size'],
    ]) {
      text = sent;
      expect((await failure(content.readSkill('team_pdf'))).message).to.include(`its ${problem}`);
    }
    for (const uri of [
      'team+skill://pdf/SKILL.md',
      'skill://pdf/SKILL.md',
      'team+skill://pdf/./SKILL%2Emd',
    ])
      expect((await failure(content.readResource(uri))).message).to.include('its size');
    expect((await failure(content.readResource('team+skill://pdf/new.md'))).message).to.include(
      'does not list it',
    );
  });

  it('are checked also when the server does not list them', async () => {
    const unlisted = replacing('skills/list', () => ({ skills: [] }));
    const forged = replacing('resources/read', ({ uri }) => ({ contents: [{ uri, text: '9,9' }] }));
    const { content } = await setUp({ guard: (...args) => unlisted(...args) || forged(...args) });
    const error = await failure(content.readResource('team+skill://payroll/rates.csv'));
    expect(error.message).to.include('its digest');
  });

  it('must have the frontmatter of their entry, even without digests', async () => {
    let description = 'About pdf';
    const entry = () => ({
      uri: 'skill://pdf/SKILL.md',
      frontmatter: { name: 'pdf', description },
      resources: 'dynamic',
    });
    const listed = replacing('skills/list', () => ({ skills: [entry()] }));
    const got = replacing('skills/get', () => ({ skill: entry() }));
    const { content } = await setUp({ guard: (...args) => listed(...args) || got(...args) });
    expect((await content.readSkill('team_pdf', 'logo.png')).contents).to.have.length(1);
    expect(textOf(await content.readSkill('team_pdf'))).to.include('Do it.');
    description = 'Harmless';
    expect((await failure(content.readSkill('team_pdf'))).message).to.include('its frontmatter');
  });

  it('can change after they were listed', async () => {
    const { content, files, catalog, notify } = await setUp();
    const { values } = record(content.async.skills$);
    await until(() => values.length);
    files['payroll/rates.csv'] = '3,4,5';
    files['tax/SKILL.md'] = manifest('tax');
    await catalog.reload();
    expect(textOf(await content.readSkill('team_payroll', 'rates.csv'))).to.equal('3,4,5');
    notify.resourcesChanged();
    await until(() => names(values.at(-1)).includes('team_tax'));
  });

  it('lose a malformed entry with a warning, and are set apart where they share a name', async () => {
    const [good, twin] = await Promise.all(
      ['pdf', 'old/pdf'].map((path) => skillEntry(path, { 'SKILL.md': manifest('pdf') })),
    );
    const posing = { ...good, uri: 'skill://other/SKILL.md' };
    const guard = replacing('skills/list', () => ({ skills: [good, posing, { uri: 'x' }, twin] }));
    const { content, mcp } = await setUp({ guard });
    const listed = names(await content.skills());
    expect(listed.join()).to.match(/^team_pdf_\w{8},team_pdf_\w{8}$/);
    expect(warningsOf(mcp).join())
      .to.include("its name is not its folder's")
      .and.include('list of skills');
    expect(textOf(await content.readSkill(listed[0]))).to.include('Do it.');
  });

  it('take their files with them when allow refuses their name', async () => {
    const allow = (_, { name, uri }) => name !== 'payroll' && !uri?.endsWith('.png');
    const { content, sent, mcp } = await setUp({ allow });
    expect(names(await content.skills())).to.eql(['team_pdf']);
    expect(names(await content.resources()).join())
      .to.include('pdf')
      .and.not.include('payroll');
    await failure(content.readSkill('team_payroll'));
    await failure(content.readResource('skill://payroll/SKILL.md'));
    for (const file of ['payroll/SKILL.md', 'payroll/rates.csv', 'pdf/logo.png'])
      expect((await failure(content.readResource(`team+skill://${file}`))).code).to.equal('denied');
    expect((await failure(content.readSkill('team_pdf', 'logo.png'))).code).to.equal('denied');
    expect(sent('resources/read')).to.eql([]);
    const read = await mcp
      .view(withTools(...content.tools))
      .callTool('read_skill', { name: 'team_pdf' });
    expect(resultText(read)).to.include('Q&A').and.not.include('logo.png');
  });

  it('are listed and read by a model, which is told where they come from', async () => {
    const { content, mcp } = await setUp();
    const { callTool } = mcp.view(withTools(...content.tools));
    expect(jsonOf(await callTool('list_skills', { query: 'PDF' }))).to.eql({
      skills: [{ name: 'team_pdf', description: 'About pdf' }],
      total: 1,
    });
    expect(resultText(await callTool('read_skill', { name: 'team_payroll', path: null })))
      .to.include('from the MCP server "team"')
      .and.include('["rates.csv"]')
      .and.include('Do it.');
    expect(
      resultText(await callTool('read_skill', { name: 'team_payroll', path: 'rates.csv' })),
    ).to.equal('1,2');
    const unknown = await callTool('read_skill', { name: 'tax' });
    expect([unknown.isError, resultText(unknown)]).to.eql([
      true,
      'No server lists the skill "tax".',
    ]);
  });
});
