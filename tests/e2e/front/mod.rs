//! The ways in: the demo, MCP, the skill, help and the docs.

mod demo;
mod docs;
mod help;
mod mcp;
pub mod mcp_host;
mod mcp_wire;
mod skill;
