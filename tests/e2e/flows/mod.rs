mod batch;
mod corpus;
mod evaluation;
pub mod record;
mod run;

const ORDER_FLOW: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/flows/order.flow");
const ORDERED: &str = "ordered Zoë Müller|open-sesame|grey|on|Paying by invoice";

/// The flag that points a flow at this server.
fn base_of(server: &crate::support::Server) -> String {
    format!("--var=BASE=http://127.0.0.1:{}", server.port)
}
