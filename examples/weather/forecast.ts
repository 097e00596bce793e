import { z } from 'zod';

const GEOCODING_URL =
  process.env.OPEN_METEO_GEOCODING_URL ?? 'https://geocoding-api.open-meteo.com';
const FORECAST_URL = process.env.OPEN_METEO_URL ?? 'https://api.open-meteo.com';

const Places = z.object({
  results: z
    .array(
      z.object({
        name: z.string(),
        country: z.string().optional(),
        latitude: z.number(),
        longitude: z.number(),
      }),
    )
    .default([]),
});

const Reading = z.number().nullable();
const Weather = z.object({
  current: z.object({ temperature_2m: Reading, wind_speed_10m: Reading, weather_code: Reading }),
  daily: z.object({
    time: z.array(z.string()),
    weather_code: z.array(Reading),
    temperature_2m_min: z.array(Reading),
    temperature_2m_max: z.array(Reading),
  }),
});

/** WMO weather codes, each with the last code of its group. */
const SKIES = [
  [0, 'clear'],
  [1, 'mainly clear'],
  [2, 'partly cloudy'],
  [3, 'overcast'],
  [48, 'fog'],
  [57, 'drizzle'],
  [67, 'rain'],
  [77, 'snow'],
  [82, 'rain showers'],
  [86, 'snow showers'],
  [99, 'thunderstorm'],
] as const;

const sky = (code?: number | null) =>
  SKIES.find(([last]) => (code ?? NaN) <= last)?.[1] ?? 'unknown';

async function get(url: string, query: Record<string, string>, signal: AbortSignal) {
  const response = await fetch(`${url}?${new URLSearchParams(query)}`, { signal }).catch(
    (cause) => {
      throw new Error('Open-Meteo cannot be reached.', { cause });
    },
  );
  if (!response.ok) throw new Error(`Open-Meteo answered ${response.status}.`);
  return response.json();
}

/** The weather in a city, now and for three days, from Open-Meteo. */
export async function forecast(city: string, signal: AbortSignal): Promise<string> {
  const language = /\p{Script=Han}/u.test(city) ? 'zh' : 'en';
  const found = await get(
    `${GEOCODING_URL}/v1/search`,
    { name: city, count: '1', language },
    signal,
  );
  const [place] = Places.parse(found).results;
  if (!place) throw new Error(`No city is called "${city}". Try its English name.`);

  const query = {
    latitude: String(place.latitude),
    longitude: String(place.longitude),
    current: 'temperature_2m,wind_speed_10m,weather_code',
    daily: 'weather_code,temperature_2m_min,temperature_2m_max',
    forecast_days: '3',
    timezone: 'auto',
  };
  const { current, daily } = Weather.parse(await get(`${FORECAST_URL}/v1/forecast`, query, signal));
  return [
    [place.name, place.country].filter(Boolean).join(', '),
    `Now: ${sky(current.weather_code)}, ${current.temperature_2m ?? '?'} °C, wind ${current.wind_speed_10m ?? '?'} km/h`,
    ...daily.time.map(
      (date, day) =>
        `${date}: ${sky(daily.weather_code[day])}, ${daily.temperature_2m_min[day] ?? '?'} to ${daily.temperature_2m_max[day] ?? '?'} °C`,
    ),
  ].join('\n');
}
