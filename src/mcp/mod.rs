//! The MCP server, client and gateway: the only async code.
