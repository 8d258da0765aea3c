//! The agent harnesses that read skills, and where each looks for a user's own.

use std::path::{Path, PathBuf};

pub struct Harness {
    pub name: &'static str,
    pub(super) program: &'static str,
    /// Its settings folder under the home folder, and the variable that moves it.
    settings: (&'static str, Option<&'static str>),
    /// A variable that stands for the folder in which the settings folder lies.
    parent_variable: Option<&'static str>,
    /// Under the home folder, if it is not `skills` in the settings folder.
    skills: Option<&'static str>,
    pub(super) servers: Option<Servers>,
}

/// How it is told of an MCP server.
#[derive(Clone, Copy)]
pub(super) enum Servers {
    /// By `PROGRAM mcp add` and `remove`, with these flags.
    Command(&'static [&'static str]),
    /// Under `mcpServers`, in this JSON file of its settings folder.
    File(&'static str),
    OpenCode,
}

pub const HARNESSES: &[Harness] = &[
    Harness::new("claude-code", "claude", ".claude", Some("CLAUDE_CONFIG_DIR"))
        .with(Servers::Command(&["--scope", "user"])),
    Harness { skills: Some(".agents/skills"), ..Harness::new("codex", "codex", ".codex", Some("CODEX_HOME")) }
        .with(Servers::Command(&[])),
    Harness::new("cursor", "cursor", ".cursor", None).with(Servers::File("mcp.json")),
    Harness::new("deepseek-harness", "dsh", ".dsh", Some("DSH_HOME")),
    Harness { parent_variable: Some("GEMINI_CLI_HOME"), ..Harness::new("gemini-cli", "gemini", ".gemini", None) }
        .with(Servers::File("settings.json")),
    Harness::new("copilot", "copilot", ".copilot", Some("COPILOT_HOME")),
    Harness {
        parent_variable: Some("XDG_CONFIG_HOME"),
        ..Harness::new("opencode", "opencode", ".config/opencode", None)
    }
    .with(Servers::OpenCode),
];

impl Harness {
    const fn new(
        name: &'static str,
        program: &'static str,
        folder: &'static str,
        variable: Option<&'static str>,
    ) -> Harness {
        Harness { name, program, settings: (folder, variable), parent_variable: None, skills: None, servers: None }
    }

    const fn with(self, servers: Servers) -> Harness {
        Harness { servers: Some(servers), ..self }
    }

    pub fn is_present(&self, home: &Path) -> bool {
        self.settings_folder(home).is_dir() || which::which(self.program).is_ok()
    }

    pub fn skills_folder(&self, home: &Path) -> PathBuf {
        self.skills.map_or_else(|| self.settings_folder(home).join("skills"), |folder| home.join(folder))
    }

    pub(super) fn settings_folder(&self, home: &Path) -> PathBuf {
        let (folder, variable) = self.settings;
        let read = |name: Option<&str>| name.and_then(std::env::var_os).filter(|it| !it.is_empty()).map(PathBuf::from);
        let under_parent = || Some(read(self.parent_variable)?.join(Path::new(folder).file_name()?));
        read(variable).or_else(under_parent).unwrap_or_else(|| home.join(folder))
    }
}
