//! What counts as a secret outside a page, and what stands in for one.

pub const MASK: &str = "[masked]";
/// A shorter secret would match ordinary text.
const SHORTEST_KNOWN: usize = 4;

pub fn is_secret_header(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["cookie", "authorization", "token", "secret", "api-key", "apikey"].iter().any(|part| name.contains(part))
}

/// Whether a parameter, form field or JSON key of this name holds a secret.
pub fn is_secret_field(name: &str) -> bool {
    let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy().to_ascii_lowercase();
    let joined: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
    let parts = ["password", "passwd", "passcode", "passphrase", "cardnum", "ccnum", "onetimecode"];
    let words = ["pass", "pw", "pwd", "pin", "otp", "totp", "cvv", "cvc", "csc"];
    is_secret_header(&joined)
        || parts.iter().any(|part| joined.contains(part))
        || name.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| words.contains(&word))
}

/// Masks the values of secret fields in a URL, a form, JSON or a message, and leaves the rest as it is.
pub fn mask_fields(text: &str) -> String {
    let in_name = |c: char| c.is_ascii_alphanumeric() || "_-[]%".contains(c);
    let mut masked = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(in_name) {
        let end = rest[start..].find(|c| !in_name(c)).map_or(rest.len(), |length| start + length);
        let (name, after) = (&rest[start..end], &rest[end..]);
        masked.push_str(&rest[..end]);
        rest = after;
        if let Some((from, to)) = value_after(name, after) {
            masked.push_str(&after[..from]);
            let quote = if after[..from].contains(':') { "\"" } else { "" };
            masked.extend([quote, MASK, quote]);
            rest = &after[to..];
        }
    }
    masked + rest
}

/// Where the secret lies in the text that follows a name.
fn value_after(name: &str, after: &str) -> Option<(usize, usize)> {
    let until = |from: usize, ends: &[char]| (from, after[from..].find(ends).map_or(after.len(), |end| from + end));
    let (from, to) = if name == "Bearer" && after.starts_with(' ') {
        until(1, &[' ', '"', '\'', '\n', ','])
    } else if !after.starts_with(['=', '"']) || !is_secret_field(name) {
        return None;
    } else if after.starts_with('=') {
        until(1, &['&', ';', '#', ' ', '"', '\'', '\n', '<'])
    } else if after.starts_with("\"\r\n\r\n") {
        until(5, &['\r'])
    } else {
        let value = after[1..].trim_start().strip_prefix(':')?.trim_start();
        let mut values = serde_json::Deserializer::from_str(value).into_iter::<serde::de::IgnoredAny>();
        let is_cut_short = values.next()?.is_err();
        let from = after.len() - value.len();
        if is_cut_short { until(from, &['\n']) } else { (from, from + values.byte_offset()) }
    };
    (to > from).then_some((from, to))
}

/// Masks values that are known to be secrets, also as JSON and URLs write them.
pub fn mask_known(text: &str, secrets: &[String]) -> String {
    let mut text = text.to_owned();
    for secret in secrets.iter().filter(|secret| secret.len() >= SHORTEST_KNOWN) {
        let in_json = serde_json::Value::from(secret.as_str()).to_string();
        let in_form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        for written in [secret, &in_json[1..in_json.len() - 1], &in_form, &in_form.replace('+', "%20")] {
            text = text.replace(written, MASK);
        }
    }
    text
}

/// Masks a URL's password and secret parameters.
pub fn mask_url(url: &str) -> String {
    match url::Url::parse(url) {
        Ok(mut parsed) if parsed.password().is_some() => {
            let _ = parsed.set_password(Some("masked"));
            mask_fields(parsed.as_str())
        }
        _ => mask_fields(url),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secret_fields_are_masked_in_every_encoding() {
        let cases = [
            ("user=ada&user%5Bpassword%5D=plum+tree&next=1", "user=ada&user%5Bpassword%5D=[masked]&next=1"),
            (
                r#"{"accessToken": "a\"b", "cvv":123, "passenger":"Ada"}"#,
                r#"{"accessToken": "[masked]", "cvv":"[masked]", "passenger":"Ada"}"#,
            ),
            (r#"{"password":"cut sho"#, r#"{"password":"[masked]""#),
            ("name=\"otp\"\r\n\r\n123456\r\n--x", "name=\"otp\"\r\n\r\n[masked]\r\n--x"),
            ("sent Bearer abc.def to é", "sent Bearer [masked] to é"),
            ("the password is wrong; password=", "the password is wrong; password="),
        ];
        for (text, masked) in cases {
            assert_eq!(mask_fields(text), masked);
        }
    }

    #[test]
    fn known_secrets_and_url_passwords_are_masked() {
        let secrets = ["a \"b\"".to_owned()];
        assert_eq!(mask_known(r#"a "b" a \"b\" a+%22b%22 a%20%22b%22"#, &secrets), [MASK; 4].join(" "));
        assert_eq!(mask_url("http://ada:plum@a/?token=1&q=2"), "http://ada:masked@a/?token=[masked]&q=2");
    }
}
