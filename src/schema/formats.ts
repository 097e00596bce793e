import type { Budget } from './budget.js';
import { syntaxCost } from './pattern/compile.js';

// Each expression here takes linear time: it repeats single characters only, or gets short texts only.

const matching = (regExp: RegExp) => (text: string) => regExp.test(text);
const hasSoundEscapes = (text: string) => !/%(?![\da-f]{2})/i.test(text);

function isDate(text: string): boolean {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : NaN;
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(text);
}

function isTime(text: string): boolean {
  const [, hours, minutes, seconds, sign, aheadHours = 0, aheadMinutes = 0] =
    /^([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.\d+)?(?:z|([+-])(\d\d)(?::?(\d\d))?)?$/i.exec(
      text,
    ) ?? [];
  if (seconds !== '60') return seconds !== undefined;
  // A leap second ends the last minute of the day in UTC.
  const ahead = (sign === '-' ? -1 : 1) * (Number(aheadHours) * 60 + Number(aheadMinutes));
  return (Number(hours) * 60 + Number(minutes) - ahead + 1) % 1440 === 0;
}

function isDateTime(text: string): boolean {
  const time = text.slice(11);
  return (
    isDate(text.slice(0, 10)) &&
    /[t\s]/i.test(text.charAt(10)) &&
    isTime(time) &&
    /[z+-]/i.test(time)
  );
}

function isDuration(text: string): boolean {
  // Only the last number may have a fraction.
  const whole = text.length < 80 ? text.replace(/(\d)[.,]\d+(?=[A-Z]$)/, '$1') : '';
  return /^P(?:\d+W|(?!$)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?!$)(?:\d+H)?(?:\d+M)?(?:\d+S)?)?)$/.test(
    whole,
  );
}

function isDomain(text: string): boolean {
  return text.length <= 253 && text.split('.').every(matching(/^(?!-)[a-z\d-]{1,63}(?<!-)$/i));
}

function isEmail(text: string): boolean {
  const at = text.lastIndexOf('@');
  const [name, host] = [text.slice(0, Math.max(at, 0)), text.slice(at + 1)];
  const isPlain = /^[\w.!#$%&'*+/=?^`{|}~-]{1,64}$/.test(name) && !/^\.|\.\.|\.$/.test(name);
  const isQuoted = name.length <= 64 && /^"(?:[ !#-[\]-~]|\\[ -~])*"$/.test(name);
  const [, v6, address = ''] = /^\[(IPv6:)?(.{1,45})\]$/i.exec(host) ?? [];
  return (isPlain || isQuoted) && (isDomain(host) || (v6 ? isIpv6 : isIpv4)(address));
}

const isIpv4 = matching(/^(?:(?:25[0-5]|2[0-4]\d|[01]?\d\d?)(?:\.(?!$)|$)){4}(?<!\.)$/);
const isIpv6 = (text: string) =>
  /^[\da-f:.]{2,45}$/i.test(text) && URL.canParse(`http://[${text}]`);

/** RFC 3986's URI reference. */
function isUriReference(text: string): boolean {
  const [, host, rest = text] =
    /^((?:[a-z][a-z\d+.-]*:)?\/\/?(?:[\w.~!$&'()*+,;=:%-]*@)?\[[^\]]*\](?::\d*)?)([/?#].*|$)/is.exec(
      text,
    ) ?? [];
  const address = host?.slice(host.indexOf('[') + 1, host.indexOf(']'));
  if (
    address !== undefined &&
    !isIpv6(address) &&
    !/^v[\da-f]+\.[\w.~!$&'()*+,;=:-]+$/i.test(address)
  )
    return false;
  return !/[^\w.~!$&'()*+,;=:@/?#%-]|#[^#]*#/.test(rest) && hasSoundEscapes(text);
}

const isUri = (text: string) => /^[a-z][a-z\d+.-]*:[^?#]/i.test(text) && isUriReference(text);

function isUriTemplate(text: string, budget: Budget): boolean {
  budget.spend(20 * text.length);
  const isVariable = matching(/^(?!\.)(?:[\w%]|\.(?=[\w%]))+(?::[1-9]\d{0,3}|\*)?$/);
  const literals = text.replace(/\{[+#./;?&=,!@|]?([^{}]*)\}/g, (all, variables: string) =>
    variables.split(',').every(isVariable) ? '' : all,
  );
  return !/[\0- "'<>\\^`{|}]/.test(literals) && hasSoundEscapes(text);
}

/** A web address with a public host. */
function isUrl(text: string, budget: Budget): boolean {
  budget.spend(20 * text.length);
  const [, authority = ''] = /^(?:https?|ftp):\/\/([^/]*)/i.exec(text) ?? [];
  const host = authority.slice(authority.lastIndexOf('@') + 1).replace(/:\d{2,5}$/, '');
  if (/\s/.test(text)) return false;
  if (isIpv4(host))
    return !/^(?:0|10|127|169\.254|192\.168|172\.(?:1[6-9]|2\d|3[01])|22[4-9]|2[3-5]\d)\.|\.(?:0\d*|255)$/.test(
      host,
    );
  return (
    !/[^a-z\d.\u00a1-\uffff-]|^[.-]|[.-]{2}/i.test(host) && /\.[a-z\u00a1-\uffff]{2,}$/i.test(host)
  );
}

function isRegExp(text: string, budget: Budget): boolean {
  budget.spend(1000 + syntaxCost(text));
  try {
    return Boolean(new RegExp(text, 'u'));
  } catch {
    return false;
  }
}

const isPointer = (text: string) => !/^[^/]|~(?![01])/.test(text);

/** The formats that arguments are checked for. Others only annotate. */
export const FORMATS = new Map<unknown, (text: string, budget: Budget) => boolean>(
  Object.entries({
    date: isDate,
    time: isTime,
    'date-time': isDateTime,
    duration: isDuration,
    email: isEmail,
    hostname: (text: string) => isDomain(text.replace(/\.$/, '')),
    ipv4: isIpv4,
    ipv6: isIpv6,
    uri: isUri,
    'uri-reference': (text: string) => isUriReference(text.replaceAll('"', '!')),
    'uri-template': isUriTemplate,
    url: isUrl,
    uuid: matching(/^(?:urn:uuid:)?[\da-f]{8}-(?:[\da-f]{4}-){3}[\da-f]{12}$/i),
    regex: isRegExp,
    'json-pointer': isPointer,
    'json-pointer-uri-fragment': (text: string) =>
      /^#(?:\/[\w.~!$&'()*+,;=:@/%-]*)?$/.test(text) &&
      isPointer(text.slice(1)) &&
      hasSoundEscapes(text),
    'relative-json-pointer': (text: string) =>
      /^(?:0|[1-9]\d*)(?:#?$|\/)/.test(text) && !/~(?![01])/.test(text),
  }),
);
