"""sottovoce mcp"""

from sottovoce.cli.client_options import OpenClient, Top, with_client_options
from sottovoce.core.extras import require


@with_client_options
def mcp(open_client: OpenClient, top: Top = 10) -> None:
    """Offer private search to an assistant, as an MCP tool on standard input and output."""
    require("mcp", "mcp")
    from sottovoce.integrations.mcp_server import create_server

    with open_client() as client:
        create_server(client, top).run()
