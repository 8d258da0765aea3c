//! Lets a shell agent work in the browser that a person already has open, without taking it from them.
//!
//! The interface is the `tabvalet` command; this library is its inside and promises nothing.
//! Each module imports only from those above it. docs/architecture.md follows one command through them.
#![doc(hidden)]

pub mod util;

pub mod error;

pub mod argument;

pub mod secrets;

pub mod home;

pub mod net;

pub mod pdf;

pub mod caller;

pub mod bidi;

pub mod snapshot;

pub mod browser;

pub mod extension;

pub mod session;

pub mod page;

pub mod verbs;

pub mod ipc;

pub mod live_view;

pub mod remote;

pub mod daemon;

pub mod flow;

pub mod skill;

pub mod mcp;

pub mod cli;

#[cfg(test)]
mod fuzz;

#[cfg(test)]
mod released;

#[cfg(test)]
mod tests {
    use std::path::{Path, PathBuf};

    fn modules() -> Vec<&'static str> {
        include_str!("lib.rs").lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';')).collect()
    }

    fn files_of(module: impl AsRef<Path>) -> Vec<(PathBuf, String)> {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module);
        if let Ok(folder) = std::fs::read_dir(&path) {
            return folder.flat_map(|entry| files_of(entry.unwrap().path())).collect();
        }
        let file = path.with_extension("rs");
        Vec::from_iter(std::fs::read_to_string(&file).map(|text| (file, text)))
    }

    #[test]
    fn only_browser_tells_the_browsers_apart() {
        for module in modules().into_iter().filter(|module| *module != "browser") {
            for (path, text) in files_of(module).into_iter().filter(|(path, _)| !path.ends_with("tests.rs")) {
                let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
                assert!(!code.contains("Kind::Chrome") && !code.contains("Kind::Firefox"), "{}", path.display());
            }
        }
    }

    #[test]
    fn each_module_imports_only_from_those_above_it() {
        let modules = modules();
        for (index, module) in modules.iter().enumerate() {
            let text: String = files_of(module).into_iter().map(|(_, text)| text).collect();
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
