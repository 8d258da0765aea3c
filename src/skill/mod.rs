//! The agent's guide, and its installation. It knows the commands only as a grammar that it is handed.

mod harness;
mod install;
pub mod reference;
mod registration;

pub use harness::{HARNESSES, Harness};
pub use install::{Copy, State};
pub use registration::Registration;

const GUIDE: &str = include_str!("../../skill/SKILL.md");

/// The skill's files: each path under its folder, with its text.
pub struct Skill(Vec<(&'static str, String)>);

impl Skill {
    pub fn new(grammar: &clap::Command) -> Skill {
        Skill(vec![
            ("SKILL.md", GUIDE.to_owned()),
            ("references/commands.md", reference::commands(grammar, 1)),
            ("references/errors.md", reference::errors(1)),
        ])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guide_is_short_and_in_the_agent_skills_format() {
        assert!(GUIDE.len() <= 6000, "{} bytes", GUIDE.len());
        let lines: Vec<_> = GUIDE.lines().collect();
        assert_eq!([lines[0], lines[1], lines[3]], ["---", "name: tabvalet", "---"]);
        let description = lines[2].strip_prefix("description: ").unwrap();
        // Either would end an unquoted YAML string.
        assert!(description.len() <= 1024 && !description.contains(": ") && !description.contains(" #"));
    }

    #[test]
    fn the_guide_links_to_each_reference_page() {
        for (path, _) in &Skill::new(&crate::verbs::command(None)).0[1..] {
            assert!(GUIDE.contains(&format!("({path})")), "{path}");
        }
    }
}
