//! Names that come from a page or another machine, made into no more than a file's name on any system.

use std::path::Path;

use crate::util::is_unprintable;

const MAX_BYTES: usize = 200;

/// For the caller's folder, wherever that is: never a path, a hidden file or a device.
pub fn of_download(suggested: &str) -> String {
    let plain = last_part(suggested);
    // From the end, to keep the extension.
    let start = (plain.len().saturating_sub(MAX_BYTES)..).find(|&index| plain.is_char_boundary(index));
    match plain[start.unwrap_or_default()..].trim_start_matches(['.', ' ']) {
        "" => "download".to_owned(),
        name if is_device(name) => format!("_{name}"),
        name => name.to_owned(),
    }
}

/// For a copy on this machine. A page will see the name, so it is changed as little as may be.
pub(super) fn of_copy(path: &Path) -> String {
    let name = last_part(&path.to_string_lossy());
    if name.is_empty() || (cfg!(windows) && is_device(&name)) { format!("_{name}") } else { name }
}

fn last_part(path: &str) -> String {
    let last = path.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(['.', ' ']);
    last.replace(|c: char| c.is_control() || is_unprintable(c) || r#"<>:"|?*"#.contains(c), "_")
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    ["con", "prn", "aux", "nul", "com", "lpt"].contains(&stem.trim_end_matches(char::is_numeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_from_the_page_stays_in_its_folder() {
        let cases = [
            ("report.pdf", "report.pdf"),
            ("../../.bashrc", "bashrc"),
            (r"C:\Windows\a.dll", "a.dll"),
            ("C:a.txt", "C_a.txt"),
            ("..", "download"),
            ("a/", "download"),
            ("com1.txt", "_com1.txt"),
            ("a\n\u{202e}b", "a__b"),
        ];
        for (suggested, safe) in cases {
            assert_eq!(of_download(suggested), safe);
        }
        assert_eq!(of_download(&format!("{}.txt", "é".repeat(300))), format!("{}.txt", "é".repeat(98)));
    }

    #[test]
    fn a_copy_is_named_after_the_last_part_alone() {
        for (path, name) in [("/a/.b", ".b"), (r"C:\a\..\b.txt", "b.txt"), ("/a/..", "_"), ("C:b", "C_b")] {
            assert_eq!(of_copy(Path::new(path)), name);
        }
    }
}
