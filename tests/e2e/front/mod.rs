//! The ways in: the demo, MCP, the skill, help and the docs.

mod demo;
mod docs;
mod harnesses;
mod help;
mod installing;
mod mcp;
pub mod mcp_host;
mod mcp_wire;
mod setup;
mod skill;
