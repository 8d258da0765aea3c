//! What lies between the machines: a relay on loopback that can be cut, and that can be a reverse proxy.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use rcgen::CertifiedKey;
use tabvalet::net::{Transport, cryptography};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;
use tokio_rustls::TlsAcceptor;

pub struct Network {
    pub address: SocketAddr,
    state: Arc<Mutex<State>>,
    _runtime: Runtime,
}

#[derive(Default)]
struct State {
    /// Where connections are taken. With nowhere, they are dropped.
    target: Option<String>,
    connections: Vec<JoinHandle<Option<(u64, u64)>>>,
    dialled: usize,
}

impl Network {
    pub fn passing_bytes() -> Network {
        Network::start(None)
    }

    pub fn ending_tls(certified: &CertifiedKey<rcgen::KeyPair>) -> Network {
        let key = certified.signing_key.serialize_der().try_into().unwrap();
        let config = rustls::ServerConfig::builder_with_provider(cryptography()).with_safe_default_protocol_versions();
        let config = config.unwrap().with_no_client_auth().with_single_cert(vec![certified.cert.der().clone()], key);
        Network::start(Some(TlsAcceptor::from(Arc::new(config.unwrap()))))
    }

    fn start(tls: Option<TlsAcceptor>) -> Network {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (address, state) = (listener.local_addr().unwrap(), Arc::<Mutex<State>>::default());
        let shared = state.clone();
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let mut state = shared.lock().unwrap();
                state.dialled += 1;
                let connection = tokio::spawn(carry(stream, tls.clone(), state.target.clone()));
                state.connections.push(connection);
            }
        });
        Network { address, state, _runtime: runtime }
    }

    pub fn lead_to(&self, target: &str) {
        self.state.lock().unwrap().target = Some(target.to_owned());
    }

    /// Breaks every connection, and lets no new one through.
    pub fn cut(&self) {
        let mut state = self.state.lock().unwrap();
        state.target = None;
        state.connections.drain(..).for_each(|connection| connection.abort());
    }

    pub fn times_dialled(&self) -> usize {
        self.state.lock().unwrap().dialled
    }
}

async fn carry(stream: TcpStream, tls: Option<TlsAcceptor>, target: Option<String>) -> Option<(u64, u64)> {
    let mut onward = TcpStream::connect(target?).await.ok()?;
    stream.set_nodelay(true).and(onward.set_nodelay(true)).ok()?;
    let mut stream: Box<dyn Transport> = match tls {
        Some(tls) => Box::new(tls.accept(stream).await.ok()?),
        None => Box::new(stream),
    };
    tokio::io::copy_bidirectional_with_sizes(&mut stream, &mut onward, 1 << 16, 1 << 16).await.ok()
}
