//! The MCP handler and its transports.
