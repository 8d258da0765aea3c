//! The MCP server, derived from the verb table.
