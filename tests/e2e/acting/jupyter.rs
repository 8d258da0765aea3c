//! A real JupyterLab, whose file list draws other files into its old rows. The disk and its API say what happened.

use std::process::Stdio;

use serde_json::Value;

use super::frameworks::ref_of;
use crate::support::{Api, Browser, Desk, Session, eventually, until};

on_both_browsers!(
    #[ignore = "long tier"]
    an_old_ref_reaches_no_other_file_and_code_keeps_its_shape,
    #[ignore = "long tier"]
    a_notebook_cell_is_written_and_run
);

const CODE: &str = "def total(items):\n    if items:\n        return sum(items)\n\n    return 0";

/// Returns the address that opens it, with its token.
fn start_lab(desk: &Desk) -> (String, Api) {
    let mut lab = desk.program(concat!(env!("CARGO_MANIFEST_DIR"), "/target/jupyter/bin/jupyter-lab"));
    lab.args(["--no-browser", "--allow-root", "--ip=127.0.0.1", "--ServerApp.port=0"]);
    // None of these may ask the network for anything.
    lab.args(["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]);
    lab.arg("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate");
    lab.arg("--FileContentsManager.delete_to_trash=False");
    lab.current_dir(desk.path("notebooks")).env("JUPYTER_RUNTIME_DIR", desk.path("jupyter"));
    let (pid, _) = desk.keep_running(lab.stdout(Stdio::null()).stderr(Stdio::null()));
    let read = || serde_json::from_slice(&std::fs::read(desk.path(format!("jupyter/jpserver-{pid}.json"))).ok()?).ok();
    let server: Value = eventually("JupyterLab to listen", read);
    let [url, token] = ["url", "token"].map(|field| server[field].as_str().unwrap());
    (format!("{url}lab?token={token}"), Api { root: format!("{url}api"), authorization: format!("token {token}") })
}

fn files(desk: &Desk) -> Vec<String> {
    let entries = std::fs::read_dir(desk.path("notebooks")).unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names
}

fn await_text(session: &Session, text: &str) {
    session.ok(&["wait", "--text", text, "--timeout", "90s"]);
}

fn an_old_ref_reaches_no_other_file_and_code_keeps_its_shape(browser: Browser) {
    let desk = Desk::private(browser);
    let long = (1..=2000).map(|number| format!("value_{number} = {number}\n")).collect::<String>();
    for (name, text) in [("report2.py", CODE), ("report3.py", "keep = 1"), ("values.py", &long)] {
        desk.write(format!("notebooks/{name}"), text);
    }
    let session = desk.session();
    session.ok(&["navigate", &start_lab(&desk).0, "--timeout", "90s"]);
    await_text(&session, "values.py");
    let [second, third] = ["report2.py", "report3.py"].map(|name| ref_of(&session, &format!("{name:?}")));

    desk.write("notebooks/report1.py", "first = 1");
    session.ok(&["click", "role=button[name*=Refresh]", "--timeout", "90s"]);
    await_text(&session, "report1.py");
    let ways = [
        &["click", &second, "--count", "2"][..],
        &["click", &second, "--button", "right"],
        &["press", "F2", "--ref", &second],
        &["press", "Delete", "--ref", &third],
    ];
    let refusals = ways.map(|words| session.run(words).fails("stale_ref", 1));
    assert!(refusals.iter().all(|refusal| refusal["effect_state"] == "none"));
    assert_eq!(files(&desk), ["report1.py", "report2.py", "report3.py", "values.py"]);

    // The refs that the refusals offer do what the old ones were meant to.
    session.ok(&["click", refusals[0]["ref"].as_str().unwrap(), "--count", "2"]);
    await_text(&session, "def total");
    let read = session.text(&["read", "--max-tokens", "0"]);
    assert!(read.contains(CODE), "{read}");

    session.ok(&["click", refusals[3]["ref"].as_str().unwrap()]);
    session.ok(&["press", "Delete"]);
    session.ok(&["click", ".jp-Dialog .jp-mod-accept", "--timeout", "30s"]);
    until("the file to be deleted", || files(&desk).len() == 3);
    assert_eq!(files(&desk), ["report1.py", "report2.py", "values.py"]);

    session.ok(&["wait", "--text", "report3.py", "--gone"]);
    session.ok(&["click", &ref_of(&session, "\"values.py\""), "--count", "2"]);
    await_text(&session, "value_1 = 1");
    let found = session.ok(&["find", "value_1999", "--timeout", "2m"]);
    assert_eq!((&found["matches"], found["partial"].is_null()), (&1.into(), true), "{found}");
}

fn a_notebook_cell_is_written_and_run(browser: Browser) {
    let desk = Desk::private(browser);
    std::fs::create_dir(desk.path("notebooks")).unwrap();
    let ((url, api), session) = (start_lab(&desk), desk.session());
    session.ok(&["navigate", &url, "--timeout", "90s"]);
    await_text(&session, "Python 3");
    session.ok(&["click", &ref_of(&session, r#""Python 3 (ipykernel)" in "Notebook""#)]);
    session.ok(&["wait", r#"role=button[name*="Run this cell"]"#, "--timeout", "90s"]);
    until("the kernel to start", || api.get("kernels")[0]["execution_state"] == "idle");

    let cell = format!("{CODE}\n\nprint('sum', total([20, 22]))");
    session.ok(&["fill", &ref_of(&session, "textbox focused"), "--value", &cell]);
    session.ok(&["click", r#"role=button[name*="Run this cell"]"#]);
    await_text(&session, "sum 42");
    session.ok(&["click", "role=button[name*=Save]"]);
    session.ok(&["fill", r#"role=textbox[name="File name"]"#, "--value", "Totals.ipynb", "--timeout", "30s"]);
    session.ok(&["click", r#"role=button[name="Rename and Save"]"#]);

    // The API fails on a notebook that is half written.
    let on_disk = || serde_json::from_slice(&std::fs::read(desk.path("notebooks/Totals.ipynb")).ok()?).ok();
    until("the notebook to be saved", || {
        on_disk().is_some_and(|book: Value| book["cells"][0]["outputs"][0].is_object())
    });
    let saved = api.get("contents/Totals.ipynb")["content"]["cells"][0].take();
    assert_eq!([&saved["source"], &saved["outputs"][0]["text"]], [&cell, "sum 42\n"]);
}
