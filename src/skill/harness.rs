//! The agent harnesses that read skills, and where each looks for a user's own.

use std::path::{Path, PathBuf};

pub struct Harness {
    pub name: &'static str,
    program: &'static str,
    /// Its settings folder under the home folder, and the variable that moves it.
    settings: (&'static str, Option<&'static str>),
    /// Under the home folder, if it is not `skills` in the settings folder.
    skills: Option<&'static str>,
}

pub const HARNESSES: &[Harness] = &[
    Harness::new("claude-code", "claude", ".claude", Some("CLAUDE_CONFIG_DIR")),
    Harness { skills: Some(".agents/skills"), ..Harness::new("codex", "codex", ".codex", Some("CODEX_HOME")) },
    Harness::new("cursor", "cursor", ".cursor", None),
    Harness::new("deepseek-harness", "dsh", ".dsh", Some("DSH_HOME")),
    Harness::new("gemini-cli", "gemini", ".gemini", None),
    Harness::new("copilot", "copilot", ".copilot", Some("COPILOT_HOME")),
    Harness::new("opencode", "opencode", ".config/opencode", None),
];

impl Harness {
    const fn new(
        name: &'static str,
        program: &'static str,
        folder: &'static str,
        variable: Option<&'static str>,
    ) -> Harness {
        Harness { name, program, settings: (folder, variable), skills: None }
    }

    pub fn is_present(&self, home: &Path) -> bool {
        self.settings_folder(home).is_dir() || which::which(self.program).is_ok()
    }

    pub fn skills_folder(&self, home: &Path) -> PathBuf {
        self.skills.map_or_else(|| self.settings_folder(home).join("skills"), |folder| home.join(folder))
    }

    fn settings_folder(&self, home: &Path) -> PathBuf {
        let (folder, variable) = self.settings;
        let moved = variable.and_then(std::env::var_os).filter(|path| !path.is_empty());
        moved.map_or_else(|| home.join(folder), PathBuf::from)
    }
}
