//! Where the gateway listens, and how it is encrypted.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde::{Deserialize, Serialize};
use tokio_rustls::TlsAcceptor;
use url::Url;

use crate::error::{Code, Context, Result};
use crate::home::{Home, write_atomically};
use crate::net;
use crate::remote::link::fault_of;
use crate::verbs::remote::StartGateway;

#[derive(Clone, Serialize, Deserialize)]
pub struct Config {
    pub listen: SocketAddr,
    /// Absent if it is the listening address itself.
    public_url: Option<Url>,
    tls: Tls,
    device_lifetime_ms: u64,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Tls {
    SelfSigned,
    Own { cert: PathBuf, key: PathBuf },
    None,
}

pub struct Encryption {
    pub acceptor: Option<TlsAcceptor>,
    /// What links must pin.
    pub fingerprint: Option<String>,
}

impl Config {
    pub fn from_arguments(start: StartGateway) -> Result<Config> {
        let StartGateway { listen, public_url, cert, key, behind_proxy, device_lifetime } = start;
        let mut public_url = public_url.map(crate::argument::Parsed::into_value);
        let refuse = |why: &str| Err(Code::InvalidArgument.because(why));
        if let Some(url) = &mut public_url {
            if let Some(rest) = url.scheme().strip_prefix("http") {
                let _ = url.set_scheme(&format!("ws{rest}"));
            }
            url.set_fragment(None);
            if let Some(fault) = fault_of(url) {
                return refuse(&format!("--public-url {fault}"));
            }
        } else if listen.ip().is_unspecified() {
            return refuse("--public-url must say by which name other machines reach this one");
        }
        let is_plain = public_url.as_ref().is_some_and(|url| url.scheme() == "ws");
        let tls = match cert.zip(key) {
            Some(_) if is_plain => return refuse("with --cert, --public-url starts with wss://"),
            Some((cert, key)) => Tls::Own { cert, key },
            None if is_plain || behind_proxy => Tls::None,
            None => Tls::SelfSigned,
        };
        if tls == Tls::None && !listen.ip().is_loopback() {
            return refuse("without TLS of its own, the gateway listens on loopback only, as in 127.0.0.1:7443");
        }
        Ok(Config { listen, public_url, tls, device_lifetime_ms: device_lifetime.get().as_millis() as u64 })
    }

    pub fn public_url(&self) -> Result<Url> {
        let of_listener = || Url::parse(&format!("wss://{}", self.listen)).or_code(Code::InvalidArgument, "--listen");
        self.public_url.clone().map_or_else(of_listener, Ok)
    }

    pub fn device_lifetime(&self) -> Duration {
        Duration::from_millis(self.device_lifetime_ms)
    }

    pub fn encryption(&self, home: &Home) -> Result<Encryption> {
        let (acceptor, fingerprint) = match &self.tls {
            Tls::None => return Ok(Encryption { acceptor: None, fingerprint: None }),
            Tls::Own { cert, key } => load(cert, key)?,
            Tls::SelfSigned => self_signed(home).and_then(|both| load(&both, &both))?,
        };
        Ok(Encryption { acceptor: Some(acceptor), fingerprint: fingerprint.filter(|_| self.tls == Tls::SelfSigned) })
    }
}

/// Made once, because devices pin it. The key and the certificate share a file, so that neither is ever without the other.
fn self_signed(home: &Home) -> Result<PathBuf> {
    let path = home.join("gateway.pem");
    if !path.exists() {
        let made = rcgen::generate_simple_self_signed(["tabvalet-gateway".to_owned()]);
        let made = made.or_code(Code::GatewayFailed, "cannot make a certificate")?;
        write_atomically(&path, (made.cert.pem() + &made.signing_key.serialize_pem()).as_bytes())?;
    }
    Ok(path)
}

fn load(cert: &Path, key: &Path) -> Result<(TlsAcceptor, Option<String>)> {
    let chain = CertificateDer::pem_file_iter(cert).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let chain =
        chain.or_code(Code::GatewayFailed, format_args!("cannot read a certificate from {}", cert.display()))?;
    let key = PrivateKeyDer::from_pem_file(key)
        .map_err(|_| Code::GatewayFailed.because(format!("cannot read a private key from {}", key.display())))?;
    let fingerprint = chain.first().map(net::fingerprint);
    let config = ServerConfig::builder_with_provider(net::cryptography())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
        .or_code(Code::GatewayFailed, format_args!("cannot use {}", cert.display()))?;
    Ok((TlsAcceptor::from(Arc::new(config)), fingerprint))
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    fn public_url(flags: &str) -> Result<String, Code> {
        let matches = StartGateway::augment_args(Command::new("start").no_binary_name(true));
        let start = StartGateway::from_arg_matches(&matches.get_matches_from(flags.split(' '))).unwrap();
        Config::from_arguments(start).map(|config| config.public_url().unwrap().into()).map_err(|error| error.code)
    }

    #[test]
    fn nothing_unencrypted_leaves_the_machine() {
        for (flags, url) in [
            ("--listen 192.0.2.1:7", "wss://192.0.2.1:7/"),
            ("--listen 127.0.0.1:7 --behind-proxy --public-url https://a.example/b", "wss://a.example/b"),
            ("--listen 127.0.0.1:7 --public-url ws://localhost:8", "ws://localhost:8/"),
        ] {
            assert_eq!(public_url(flags).as_deref(), Ok(url));
        }
        for flags in [
            "--listen 0.0.0.0:7",
            "--listen 0.0.0.0:7 --public-url ws://localhost:7",
            "--listen 127.0.0.1:7 --public-url ws://a.example",
            "--listen 192.0.2.1:7 --behind-proxy --public-url wss://a.example",
        ] {
            assert_eq!(public_url(flags), Err(Code::InvalidArgument), "{flags}");
        }
    }
}
