//! A real Gitea, worked by refs and locators alone. Its API says what happened.

use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::frameworks::ref_of;
use crate::support::{Api, Browser, Desk, Session, until};

on_both_browsers!(
    #[ignore = "long tier"]
    an_issue_is_filed_and_a_file_is_committed
);

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/gitea/bin");
const PASSWORD: &str = "plum-tree-88";
const CODE: &str = "def total(items):\n    if items:\n        return sum([\n            item.price for item in items\n        ])\n\n    return 0\n";

/// Starts it with one user, on loopback and with all that would use the network off. Returns its address too.
fn start_gitea(desk: &Desk) -> (String, Api) {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let settings = format!(
        "I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\n\
         [server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {}\nROOT_URL = http://{address}/\nDISABLE_SSH = true\nOFFLINE_MODE = true\n\
         [database]\nDB_TYPE = sqlite3\n[security]\nINSTALL_LOCK = true\n[cron.update_checker]\nENABLED = false\n",
        address.port()
    );
    desk.write("gitea/custom/conf/app.ini", settings);
    let gitea = |words: &str| {
        let mut command = desk.program(format!("{PROGRAMS}/gitea"));
        let path = format!("{PROGRAMS}:{}", std::env::var("PATH").unwrap());
        command.args(words.split(' ')).env("GITEA_WORK_DIR", desk.path("gitea")).env("PATH", path);
        command
    };
    let user = format!("--username ada --password {PASSWORD} --email ada@example.test --must-change-password=false");
    for words in ["migrate".to_owned(), format!("admin user create {user}")] {
        let ran = gitea(&words).output().expect("Gitea is missing: scripts/test-long installs it");
        assert!(ran.status.success(), "{ran:?}");
    }
    desk.keep_running(gitea("web").stdout(Stdio::null()).stderr(Stdio::null()));
    until("Gitea to listen", || TcpStream::connect(address).is_ok());
    let authorization = format!("Basic {}", BASE64_STANDARD.encode(format!("ada:{PASSWORD}")));
    (format!("http://{address}"), Api { root: format!("http://{address}/api/v1"), authorization })
}

fn an_issue_is_filed_and_a_file_is_committed(browser: Browser) {
    let desk = Desk::private(browser);
    let (site, api) = start_gitea(&desk);
    api.post("user/repos", json!({"name": "ledger", "auto_init": true, "default_branch": "main"}));
    for name in ["bug", "docs", "urgent"] {
        api.post("repos/ada/ledger/labels", json!({"name": name, "color": "#aa3355"}));
    }
    for title in ["Spring", "Summer"] {
        api.post("repos/ada/ledger/milestones", json!({"title": title}));
    }
    api.post(
        "repos/ada/ledger/contents/total.py",
        json!({"content": BASE64_STANDARD.encode("def total():\n    pass\n")}),
    );

    let session = desk.session();
    session.navigate(&format!("{site}/user/login"));
    session.ok(&["fill", "role=textbox[name*=Username]", "--value", "ada"]);
    session.ok(&["fill", "role=textbox[name=Password]", "--value", PASSWORD]);
    session.ok(&["click", r#"role=button[name="Sign In"]"#, "--timeout", "30s"]);

    session.navigate(&format!("{site}/ada/ledger/issues"));
    file_issue(&session);
    let issue = api.get("repos/ada/ledger/issues/1");
    let labels = Value::from_iter(issue["labels"].as_array().unwrap().iter().map(|label| label["name"].clone()));
    assert_eq!(
        json!([issue["title"], issue["body"], labels, issue["milestone"]["title"]]),
        json!(["The total is wrong", "It leaves out the tax.", ["bug", "urgent"], "Summer"])
    );

    session.navigate(&format!("{site}/ada/ledger/src/branch/main/total.py"));
    commit_file(&session);
    let file = api.get("repos/ada/ledger/contents/total.py");
    assert_eq!(String::from_utf8(BASE64_STANDARD.decode(file["content"].as_str().unwrap()).unwrap()).unwrap(), CODE);
    assert_eq!(api.get("repos/ada/ledger/commits")[0]["commit"]["message"], "Add up the prices\n");
}

fn file_issue(session: &Session) {
    session.ok(&["click", r#"role=link[name="New Issue"]"#, "--timeout", "30s"]);
    session.ok(&["wait", "--network-idle"]);
    session.ok(&["fill", "role=textbox[name=Title]", "--value", "The total is wrong"]);
    session.ok(&["fill", r#"role=textbox[name="Leave a comment"]"#, "--value", "It leaves out the tax."]);
    session.ok(&["select", &ref_of(session, r#"combobox = "Labels""#), "--value", "bug", "--value", "urgent"]);
    session.ok(&["select", &ref_of(session, r#"combobox = "Milestone""#), "--value", "Summer"]);
    session.ok(&["click", r#"role=button[name="Create Issue"]"#]);
    session.ok(&["wait", "--url", "/issues/1"]);
}

fn commit_file(session: &Session) {
    session.ok(&["click", r#"role=link[name="Edit File"]"#, "--timeout", "30s"]);
    session.ok(&["fill", r#"role=textbox[name*="Editor content"]"#, "--value", CODE, "--timeout", "60s"]);
    session.ok(&["fill", r#"role=textbox[name="Update total.py"]"#, "--value", "Add up the prices"]);
    session.ok(&["click", r#"role=button[name="Commit Changes"]"#]);
    session.ok(&["wait", "--url", "/src/branch/main/total.py"]);
}
