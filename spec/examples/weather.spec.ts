import { execFile } from 'node:child_process';
import { expect } from 'chai';
import { calls, completionsEndpoint } from '../chat/completions.js';
import { sendJson, standIn } from '../chat/support.js';

const QINGDAO = { name: '青岛市', country: '中国', latitude: 36.06488, longitude: 120.38042 };
const WEATHER = {
  current: { temperature_2m: 18.4, wind_speed_10m: 12, weather_code: 2 },
  daily: {
    time: ['2026-05-01', '2026-05-02'],
    weather_code: [61, null],
    temperature_2m_min: [12.1, 11],
    temperature_2m_max: [19.5, null],
  },
};

const openMeteo = () =>
  standIn(({ url }, response) => {
    if (url.pathname === '/v1/forecast') return sendJson(response, 200, WEATHER);
    // With no match, the real service leaves `results` out.
    sendJson(response, 200, url.searchParams.get('name') === '青岛' ? { results: [QINGDAO] } : {});
  });

/** As Ollama streams Qwen: reasoning in a field of its own, then the whole call in one chunk. */
function asks(name, args) {
  const reply = calls({ index: 0, id: 'call_x7k2m9qa', name, args: JSON.stringify(args) });
  reply.deltas.unshift({ role: 'assistant', content: '', reasoning: 'A tool can do this.' });
  return reply;
}

/** Answers with the first line of the tool's result, a character at a time, after an escape character. */
const repeats = ({ messages }) => ({
  deltas: [...`\u001b答：${messages.at(-1).content.split('\n')[0]}`].map((content) => ({
    content,
  })),
});

describe('the weather example', function () {
  this.timeout(60_000);
  let ollama, meteo;
  beforeEach(async () => (meteo = await openMeteo()));
  afterEach(() => Promise.all([ollama.close(), meteo.close()]));

  /** Resolves only if the example closes all that it opened, and so ends by itself. */
  function run() {
    const env = {
      ...process.env,
      OLLAMA_URL: ollama.url,
      OLLAMA_MODEL: undefined,
      OPEN_METEO_URL: meteo.url,
      OPEN_METEO_GEOCODING_URL: meteo.url,
    };
    const args = ['--import', 'tsx', 'examples/weather/main.ts'];
    return new Promise((resolve) => {
      execFile(process.execPath, args, { env, timeout: 50_000 }, (error, stdout, stderr) =>
        resolve({ code: error ? error.code : 0, stdout, stderr }),
      );
    });
  }

  it('answers both questions with the tools of its server, and ends', async () => {
    ollama = await completionsEndpoint([
      asks('get_forecast', { city: 'Atlantis' }),
      asks('get_forecast', { city: '青岛' }),
      repeats,
      asks('to_upper_case', { input: 'user' }),
      repeats,
    ]);

    expect(await run()).to.eql({
      code: 0,
      stderr: '',
      stdout: `> 青岛天气如何？
  → get_forecast {"city":"Atlantis"}
  ← Error: No city is called "Atlantis". Try its English name.
  → get_forecast {"city":"青岛"}
  ← 青岛市, 中国
    Now: partly cloudy, 18.4 °C, wind 12 km/h
    2026-05-01: rain, 12.1 to 19.5 °C
    2026-05-02: unknown, 11 to ? °C
答：青岛市, 中国

> 将 user 转为大写
  → to_upper_case {"input":"user"}
  ← USER
答：USER

`,
    });
    const { model, tools, messages } = ollama.requests[0].body;
    expect([model, messages.at(-1).content]).to.eql(['qwen3:0.6b', '青岛天气如何？']);
    expect(tools.map((tool) => [tool.function.name, tool.function.parameters.required])).to.eql([
      ['get_forecast', ['city']],
      ['to_upper_case', ['input']],
    ]);
    const [, search, forecast] = meteo.requests.map(({ url }) =>
      Object.fromEntries(url.searchParams),
    );
    expect(search).to.include({ name: '青岛', language: 'zh' });
    expect(forecast).to.include({ latitude: '36.06488', longitude: '120.38042' });
  });

  it('says how to get Ollama when it does not answer', async () => {
    ollama = await standIn((_request, response) => response.destroy());

    const { code, stderr } = await run();

    expect(code).to.equal(1);
    expect(stderr).to.include('https://ollama.com/download').and.include('ollama pull qwen3:0.6b');
  });

  it('says how to get the model when Ollama lacks it', async () => {
    ollama = await completionsEndpoint([{ status: 404, message: "model 'qwen3:0.6b' not found" }]);

    const { code, stderr } = await run();

    expect(code).to.equal(1);
    expect(stderr).to.match(/not found\nRun: ollama pull qwen3:0.6b\n$/);
  });
});
