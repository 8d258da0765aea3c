//! Each way to install, outside the checkout, followed by the demo.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{BINARY, Running, ScratchHome};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// With the developer's own environment, which names the registries.
fn output_of(command: &mut Command) -> String {
    let reply = Running::start(command).finish();
    assert_eq!(reply.status, 0, "{command:?}: {}{}", reply.stdout, reply.stderr);
    reply.stdout
}

fn assert_demo_works(home: &ScratchHome, command: &mut Command) {
    let shown = Running::start(command.args(["demo", "--json"])).finish().ok();
    assert_eq!(shown["claim"]["purpose"], "Train to Cambridge");
    assert!(!home.path(".cache/tabvalet").exists(), "it had to fetch the mapper");
}

#[test]
#[ignore = "long tier"]
fn npm_and_the_archive_give_the_native_binary_with_its_mapper() {
    let built = output_of(Command::new(format!("{CHECKOUT}/scripts/release")).arg(BINARY));
    let built = Vec::from_iter(built.lines().map(|path| Path::new(CHECKOUT).join(path)));
    let (archive, packages) = built.split_first().unwrap();
    for scripts in ["--ignore-scripts=false", "--ignore-scripts"] {
        let home = ScratchHome::default();
        let mut npm = Command::new("npm");
        output_of(
            npm.args(["install", "--global", "--no-audit", scripts, "--prefix"]).arg(home.path("npm")).args(packages),
        );
        let command = home.path("npm/bin/tabvalet");
        assert_demo_works(
            &home,
            home.program("sh").args(["-c", r#""$0" "$@""#]).arg(&command).env_remove("TABVALET_MAPPER"),
        );
        assert!(std::fs::read(command).unwrap().starts_with(b"\x7fELF"), "{scripts}");
    }
    let home = ScratchHome::default();
    output_of(home.program("tar").args(["--strip-components", "1", "-xzf"]).arg(archive));
    assert_demo_works(&home, home.program(home.path("work/tabvalet")).env_remove("TABVALET_MAPPER"));
}

#[test]
#[ignore = "long tier"]
fn cargo_installs_from_its_package_and_from_git() {
    let home = ScratchHome::default();
    let target = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("installing");
    let cargo = |words: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(words).arg("--locked").arg("--target-dir").arg(&target).current_dir(home.path("work"));
        output_of(cargo.args(["--config", r#"profile.dev.package."*".opt-level=0"#]));
    };
    cargo(&["package", "--no-verify", "--allow-dirty", "--manifest-path", &format!("{CHECKOUT}/Cargo.toml")]);
    output_of(home.program("tar").arg("-xzf").arg(target.join(format!("package/tabvalet-{VERSION}.crate"))));
    for [flag, source] in
        [["--path".to_owned(), format!("tabvalet-{VERSION}")], ["--git".into(), format!("file://{CHECKOUT}")]]
    {
        let root = format!("from{flag}");
        cargo(&["install", "--debug", "--root", &root, &flag, &source]);
        assert_demo_works(&home, &mut home.program(home.path("work").join(root).join("bin/tabvalet")));
    }
}
