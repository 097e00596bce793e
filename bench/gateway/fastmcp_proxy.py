# python fastmcp_proxy.py stdio|http COMMAND ARGS...
# FastMCP's proxy on a connected client, so that it does not open a session for each request.
import asyncio
import socket
import sys

import uvicorn
from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy


async def main(transport, command, *args):
    async with Client(StdioTransport(command, list(args))) as client:
        proxy = create_proxy(client)
        if transport == "stdio":
            return await proxy.run_async(show_banner=False, log_level="error")
        listener = socket.create_server(("127.0.0.1", 0))
        print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
        await uvicorn.Server(uvicorn.Config(proxy.http_app(), log_level="error")).serve([listener])


asyncio.run(main(*sys.argv[1:]))
