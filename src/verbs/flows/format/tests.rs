use std::collections::BTreeMap;

use clap::{Args, FromArgMatches};
use futures_util::FutureExt;
use serde_json::json;

use super::*;
use crate::session::EffectState;
use crate::verbs::{Outcome, table};

const SAMPLE: &str = include_str!("../../../../fixtures/flows/order.flow");

fn given(flags: &[&str], file: &str) -> Variables {
    let matches = Given::augment_args(clap::Command::new("").no_binary_name(true)).get_matches_from(flags);
    let given = Given::from_arg_matches(&matches).unwrap();
    let gathering = given.gather(BTreeMap::new(), async |_| Ok(file.into()));
    gathering.now_or_never().unwrap().unwrap()
}

fn commands(bytes: &[u8], variables: Variables) -> Vec<Vec<String>> {
    let flow = Flow::parse("test", bytes, variables).unwrap();
    flow.steps.iter().map(|step| Playback::new(&flow, "chrome").words_of(step)).collect()
}

fn reply(json: serde_json::Value) -> Outcome {
    Outcome { wording: json.to_string(), fields: serde_json::from_value(json).unwrap(), ..Outcome::default() }
}

#[test]
fn a_flow_is_the_same_however_it_was_saved() {
    let read = |bytes: &[u8]| commands(bytes, given(&["--var", "PASSWORD=p"], ""));
    let expected = read(SAMPLE.as_bytes());
    assert_eq!(expected[1], ["fill", r#"role=textbox[name="Name"]"#, "--value", "Zoë Müller"]);
    let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "  \r\n\r\n"));
    let variants = [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into_bytes(),
        SAMPLE.replace('\n', "\r").into_bytes(),
        SAMPLE.replace("\nclick", "\n\tCLICK").replace("\nvar", "\nVar").replace("flow 1", "").into_bytes(),
        SAMPLE.replace("dialog accept", "tabvalet Dialog ACCEPT # sure").into_bytes(),
    ];
    for variant in variants {
        assert_eq!(read(&variant), expected);
    }
}

#[test]
fn a_fault_is_refused_with_its_line_and_cause() {
    let cases: [(&[u8], &str); 20] = [
        (b"clik #a", "there is no verb 'clik'; a similar verb exists: 'click'"),
        (b"fill #a", "--value"),
        (b"click #a --timeout soon", "500ms"),
        (b"click 'role=button[name='", "is not like role=button"),
        (b"click text=Don't", "' is not closed"),
        ("fill #a --value “Ada”".as_bytes(), "typographic quote"),
        (b"fill #a --value Zo\xeb", "not UTF-8"),
        (b"fill #a --value $NAME", "$NAME has no value"),
        (b"fill #a --value ${NAME", "is written ${NAME}"),
        (b"press Entr", "Entr"),
        (b"click #a --expect '[{'", "not JSON"),
        (b"navigate 'http://'", "http://"),
        (b"secret PASSWORD", "PASSWORD needs a value"),
        (b"var NAME=Ada Lovelace", "quotes around a value"),
        (b"session stop --all", "cannot be a step"),
        (b"batch reload", "cannot be a step"),
        (b"reload -s abcd", "leave --session out"),
        (b"keep TAB", "keep NAME FIELD"),
        (b"tab select $BROWSER extra", "extra"),
        (b"flow 1", "before everything else"),
    ];
    for (line, cause) in cases {
        let error = Flow::parse("f", &[b"# first\r\n\r\nreload\r\n", line].concat(), given(&[], "")).unwrap_err();
        assert!(error.message.starts_with("f, line 4: ") && error.message.contains(cause), "{error}");
        assert_eq!(error.code, Code::InvalidFlow);
    }
    let refusal = |text: &str, flags| Flow::parse("f", text.as_bytes(), given(flags, "")).unwrap_err().message;
    assert!(refusal("flow 2\nreload", &[]).contains("version 2"));
    assert!(refusal("# nothing", &[]).contains("no steps"));
    assert!(refusal("var NAME=a\nreload", &["--var", "NAEM=b"]).contains("--var NAEM"));
}

#[test]
fn a_flag_goes_before_the_file_and_the_file_before_the_default() {
    let variables = given(&["--var", "A=flag", "--var-file", "f"], "A=file\n# note\nexport B = \"p#$w\"\nSPARE=1");
    let text = b"var A=default\nvar B = default\nvar C=${A}2\ntype \"$A $B $C $BROWSER\"";
    assert_eq!(commands(text, variables), [["type", "flag p#$w flag2 chrome"]]);
}

#[test]
fn a_step_can_use_what_an_earlier_reply_held() {
    let text = b"tab list\nkeep TAB tabs.title=Help.tab_id\nkeep FIRST tabs.0.title\ntype $FIRST --tab-id $TAB";
    let flow = Flow::parse("f", text, Variables::default()).unwrap();
    let mut playback = Playback::new(&flow, "chrome");
    let tabs = json!({"tabs": [{"tab_id": 4, "title": "Shop"}, {"tab_id": 9, "title": "Help desk"}]});
    assert!(playback.conclude(&flow.steps[0], reply(tabs)).is_ok());
    assert_eq!(playback.words_of(&flow.steps[1]), ["type", "Shop", "--tab-id", "9"]);

    let lacking = playback.conclude(&flow.steps[0], reply(json!({"tabs": []})).of_action("a", EffectState::Committed));
    assert_eq!((lacking.code(), lacking.effect), (Some(Code::ExpectationFailed), Some(EffectState::Committed)));
}

#[test]
fn a_reply_loses_the_secrets() {
    let flow = Flow::parse("f", b"secret KEY=opensesame\nreload", Variables::default()).unwrap();
    let mut playback = Playback::new(&flow, "chrome");
    let masked = playback.conclude(&flow.steps[0], reply(json!({"rows": [{"url": "/?k=opensesame"}]})));
    assert!(masked.is_ok() && !format!("{masked:?}").contains("opensesame"));
}

#[test]
fn fuzzed_flows_are_refused_or_have_steps_that_parse() {
    let examples = table().filter(|row| row.may_be_step).map(|row| row.example.replace('$', r"\$"));
    let variables =
        "flow 1\nvar A=\"b c\" # d\nsecret KEY=opensesame\nreload\nkeep URL url\nfill e1 \\\n --value \"${A}$KEY\"";
    let sample = SAMPLE.replace("secret PASSWORD", "secret PASSWORD=p");
    crate::fuzz::fuzz(examples.chain(std::iter::repeat_n([variables.to_owned(), sample], 20).flatten()), |text| {
        let flow = Flow::parse("test", text.as_bytes(), Variables::default());
        let Ok(flow) = flow.inspect_err(|error| assert_eq!(error.code, Code::InvalidFlow)) else { return false };
        for step in flow.steps.iter().filter(|step| !step.source.contains('$')) {
            Playback::new(&flow, "chrome").request(step).unwrap().assert_crosses_unchanged();
        }
        true
    });
}
