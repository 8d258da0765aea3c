//! The agent's guide, and its installation.
