//! `completions`.

use std::fmt;

use clap_complete::Shell;
use serde::Serialize;

/// Print a script that completes tabvalet's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabvalet completions bash")]
pub struct Completions {
    /// The shell that will load it
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

#[derive(Serialize)]
pub struct Script {
    script: String,
}

impl Completions {
    pub fn run(self, mut grammar: clap::Command) -> Script {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut grammar, "tabvalet", &mut script);
        Script { script: String::from_utf8_lossy(&script).into_owned() }
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.script)
    }
}
