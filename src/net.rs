//! WebSockets to other machines, and whose certificate is believed.

use std::io;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use url::{Host, Position, Url};

use crate::util::sha256_hex;

pub trait Transport: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Transport for T {}

pub type Socket = WebSocketStream<Box<dyn Transport>>;

#[expect(deprecated, reason = "the other provider needs a C toolchain with CMake on some systems")]
pub fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// The SHA-256 of a certificate, in hex.
pub fn fingerprint(certificate: &CertificateDer<'_>) -> String {
    sha256_hex(certificate)
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Host and port: what may be shown of a URL that could hold a secret.
pub fn address_of(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

/// The `Authorization` header that a URL's user and password stand for.
pub fn basic_authorization(url: &Url) -> Option<String> {
    let user_info = format!("{}:{}", url.username(), url.password()?);
    Some(format!("Basic {}", BASE64_STANDARD.encode(Vec::from_iter(percent_decode_str(&user_info)))))
}

pub fn limited_to(max_bytes: usize) -> Option<WebSocketConfig> {
    Some(WebSocketConfig::default().max_message_size(Some(max_bytes)).max_frame_size(Some(max_bytes)))
}

/// Opens a `ws:` or `wss:` URL. With a `pin`, only the certificate of that fingerprint is believed; without, the
/// system's authorities are.
pub async fn dial(url: &Url, pin: Option<&str>, max_bytes: usize) -> io::Result<Socket> {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let stream = TcpStream::connect((host, url.port_or_known_default().unwrap_or_default())).await?;
    stream.set_nodelay(true)?;
    let stream: Box<dyn Transport> = if url.scheme() == "ws" {
        Box::new(stream)
    } else {
        let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
        let config = client_config(pin).map_err(io::Error::other)?;
        Box::new(TlsConnector::from(Arc::new(config)).connect(name, stream).await?)
    };
    let target = format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterQuery]);
    let mut request = target.into_client_request().map_err(io::Error::other)?;
    if let Some(authorization) = basic_authorization(url).and_then(|value| value.parse().ok()) {
        request.headers_mut().insert("authorization", authorization);
    }
    let opened = tokio_tungstenite::client_async_with_config(request, stream, limited_to(max_bytes)).await;
    Ok(opened.map_err(io::Error::other)?.0)
}

/// Whether `dial` failed because the certificate was not believed.
pub fn is_distrust(error: &io::Error) -> bool {
    matches!(error.get_ref().and_then(|cause| cause.downcast_ref()), Some(rustls::Error::InvalidCertificate(_)))
}

fn client_config(pin: Option<&str>) -> Result<ClientConfig, rustls::Error> {
    let builder = ClientConfig::builder_with_provider(cryptography()).with_safe_default_protocol_versions()?;
    let builder = match pin {
        Some(pin) => builder.dangerous().with_custom_certificate_verifier(Arc::new(Pinned(pin.to_owned()))),
        None => {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            builder.with_root_certificates(roots)
        }
    };
    Ok(builder.with_no_client_auth())
}

/// Believes one certificate whatever names and dates it bears, from a server that proves it has the key.
#[derive(Debug)]
struct Pinned(String);

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp_response: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match fingerprint(certificate) == self.0 {
            true => Ok(ServerCertVerified::assertion()),
            false => Err(CertificateError::ApplicationVerificationFailure.into()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signed, &cryptography().signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signed, &cryptography().signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        cryptography().signature_verification_algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_goes_into_a_header_and_is_never_shown() {
        let url = Url::parse("https://ada:a%40b+c&d@grid.example:4444/wd/hub").unwrap();
        assert_eq!(basic_authorization(&url), Some(format!("Basic {}", BASE64_STANDARD.encode("ada:a@b+c&d"))));
        assert_eq!(address_of(&url), "grid.example:4444");
    }
}
