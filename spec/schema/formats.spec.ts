import { CfWorkerJsonSchemaValidator } from '@modelcontextprotocol/client/validators/cf-worker';
import { expect } from 'chai';
import fc from 'fast-check';
import { checkValue } from '../../src/schema/checkValue.js';
import { runs } from './support.js';

const SAMPLES = {
  date: ['2024-02-29', '2100-02-28', '0000-12-31'],
  time: ['23:59:60', '08:15:30.25+01:00', '10:00:00z'],
  'date-time': ['2031-04-09T08:15:30.250Z', '2031-04-30 23:59:59-0100'],
  duration: ['P1Y2M3DT4H5M6.5S', 'P2W', 'PT1M'],
  email: ['a.b+c@example.com', 'x@y'],
  hostname: ['a-1.example.com.', 'x'],
  ipv4: ['192.168.01.255', '0.0.0.0'],
  ipv6: ['::1', '1:2:3:4:5:6:7:8', 'fe80::ffff:1.2.3.4'],
  uri: ['https://u:p@example.com:80/a%20b?c=d#e', 'urn:a:b', 'http://[::1]:8/a', 'file:///a'],
  'uri-reference': ['../a?b#c', '//[v1.a]/b', '', 'a:b'],
  'uri-template': ['/a/{b}{?c,d*}%20{+e:12}'],
  url: ['https://u:p@a-b.example.com:8080/a?b', 'ftp://11.2.3.4', 'http://例子.中国'],
  uuid: ['urn:uuid:123e4567-e89b-12d3-a456-426614174000'],
  regex: ['^(a|[b-c]){1,2}$'],
  'json-pointer': ['/a~0/b~1', ''],
  'json-pointer-uri-fragment': ['#/a~0/%20'],
  'relative-json-pointer': ['0#', '12/a~1'],
};

const letter = fc.constantFrom('', '', ...'0129aTZ:/.-+@%#?[]{}~ ",\\é\n');
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), letter), { maxLength: 3 });

function edited(sample, changes) {
  return changes.reduce((text, [place, removed, added]) => {
    const at = place % (text.length + 1);
    return text.slice(0, at) + added + text.slice(at + removed);
  }, sample);
}

describe('formats of arguments', () => {
  for (const [format, samples] of Object.entries(SAMPLES)) {
    it(`judge ${format} as the SDK's validator does`, () => {
      const schema = { format };
      const theirs = new CfWorkerJsonSchemaValidator().getValidator({ format });
      const law = fc.property(fc.constantFrom(...samples), edits, (sample, changes) => {
        const text = edited(sample, changes);
        expect(!checkValue(schema, text, 'arguments').mismatch, JSON.stringify(text)).to.equal(
          theirs(text).valid,
        );
      });
      fc.assert(law, runs(40));
    });
  }
});

describe('formats, where the standards allow more than most validators', () => {
  for (const [format, valid, invalid] of [
    ['uri-template', ['/users/{user.id}'], ['/{.a..b}', '/{a.}']],
    [
      'email',
      ['"ann lee"@example.com', '"a@b"@example.com', 'a@[127.0.0.1]', 'a@[IPv6:::1]'],
      ['ann lee@example.com', 'a@[1.2.3]'],
    ],
    [
      'date-time',
      ['2016-12-31T18:59:60-05:00', '2017-01-01T00:29:60+00:30'],
      ['2016-12-31T23:59:60+01:00'],
    ],
  ])
    it(`judge ${format} by its standard`, () => {
      const fits = (text) => !checkValue({ format }, text, 'arguments').mismatch;
      expect([...valid, ...invalid].filter(fits)).to.deep.equal(valid);
    });
});
