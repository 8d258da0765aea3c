//! What counts as a secret outside a page, and what stands in for one.

pub const MASK: &str = "[masked]";

pub fn is_secret_header(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["cookie", "authorization", "token", "secret", "api-key", "apikey"].iter().any(|part| name.contains(part))
}
