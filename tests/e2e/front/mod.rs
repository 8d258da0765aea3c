//! The skill, MCP and installation.
