//! Help, suggestions and completions.

use tabvalet::skill::reference::leaves;

use crate::support::ScratchHome;

#[test]
fn the_help_of_each_command_has_an_example_of_it() {
    let home = ScratchHome::default();
    for (name, _) in leaves(&tabvalet::cli::command(None)) {
        let help = home.run_plain(&Vec::from_iter(name.split(' ').chain(["--help"])));
        let example = help.stdout.split_once("Example").unwrap_or_default().1;
        assert!(help.status == 0 && example.contains(&format!("  tabvalet {name}")), "{name}: {}", help.stdout);
    }
}

#[test]
fn a_mistyped_verb_or_flag_gets_a_suggestion() {
    let home = ScratchHome::default();
    for (typed, meant) in [("snapshto", "snapshot"), ("session strat", "start"), ("demo --browsr x", "--browser")] {
        let refusal = home.run(&Vec::from_iter(typed.split(' '))).fails("invalid_argument", 1);
        assert!(refusal["hint"].as_str().unwrap().contains(&format!("'{meant}'")), "{refusal}");
    }
}

#[test]
fn completions_complete() {
    let home = ScratchHome::default();
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert!(home.run_plain(&["completions", shell]).stdout.contains("max-tokens"), "{shell}");
    }
    let script = home.write("completions.bash", home.run_plain(&["completions", "bash"]).stdout);
    let complete = r#"source "$0"; COMP_WORDS=(tabvalet "$@"); COMP_CWORD=$#
        _tabvalet tabvalet "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
    for (typed, offered) in [("snaps", "snapshot"), ("session star", "start"), ("install-skill --li", "--list")] {
        let bash = home.program("bash").args(["-c", complete]).arg(&script).args(typed.split(' ')).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&bash.stdout).trim(), offered);
    }
}
