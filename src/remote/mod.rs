//! The agent on a server, the browser at home.
