//! Lets a shell agent work in the browser that a person already has open, without taking it from them.
//!
//! The interface is the `tabvalet` command; this library is its inside and promises nothing.
//! Each module imports only from those above it. docs/architecture.md follows one command through them.
#![doc(hidden)]

pub mod util;

pub mod error;

pub mod secrets;

pub mod home;

pub mod net;

pub mod caller;

pub mod bidi;

pub mod snapshot;

pub mod browser;

pub mod extension;

pub mod session;

pub mod page;

pub mod verbs;

pub mod ipc;

pub mod remote;

pub mod daemon;

pub mod flow;

pub mod skill;

pub mod mcp;

pub mod cli;

#[cfg(test)]
mod tests {
    use std::path::Path;

    fn sources(path: &Path) -> String {
        match std::fs::read_dir(path) {
            Ok(folder) => folder.map(|file| sources(&file.unwrap().path())).collect(),
            Err(_) => std::fs::read_to_string(path.with_extension("rs")).unwrap_or_default(),
        }
    }

    #[test]
    fn each_module_imports_only_from_those_above_it() {
        let declared =
            include_str!("lib.rs").lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'));
        let modules: Vec<_> = declared.collect();
        for (index, module) in modules.iter().enumerate() {
            let text = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module));
            assert!(!text.is_empty(), "{module}");
            for import in text.split("crate::").skip(1) {
                let named = import
                    .strip_prefix('{')
                    .map_or(import.split([':', ';', ' ']).next(), |list| list.split('}').next());
                for name in named.unwrap().split(',').map(str::trim) {
                    assert!(!modules[index + 1..].contains(&name), "{module} imports from {name}");
                }
            }
        }
    }
}
