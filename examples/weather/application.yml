spring:
  ai:
    mcp:
      client:
        name: weather-client
        version: 1.0.0
        type: ASYNC
        request-timeout: 30s
        sse:
          connections:
            weather:
              # main.ts starts the server on a free port and sets this variable.
              url: ${WEATHER_SERVER_URL}
