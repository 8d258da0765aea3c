//! Input, waits, files and dialogs.
