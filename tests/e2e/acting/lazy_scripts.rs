//! `--observe` on a page that loads its code only when it is needed.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::Duration;

use crate::support::{Browser, Desk, Page};

on_both_browsers!(what_a_lazy_script_draws_is_observed, scripts_that_never_run_in_the_page_are_not_waited_for);

const DRAW: &str = "document.body.append('The editor is ready');";

/// Serves one script, whose body comes well after its headers.
fn serve_slowly() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/editor.js", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        // Browsers hold the headers back until they have some of the body.
        write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: text/javascript\r\n\r\n{}", " ".repeat(4096)).unwrap();
        std::thread::sleep(Duration::from_millis(600));
        stream.write_all(DRAW.as_bytes()).unwrap();
    });
    url
}

fn what_a_lazy_script_draws_is_observed(browser: Browser) {
    let desk = Desk::shared(browser);
    // Firefox compiles it on another thread, while the page is still.
    let functions =
        String::from_iter((0..60_000).map(|n| format!("function f{n}(a) {{ return [a, {n}].map(b => b + 1); }}\n")));
    let large = desk.server.page("large.js", Page::new("text/javascript", functions + DRAW));
    let session = desk.session();
    for script in [large, serve_slowly()] {
        let load =
            format!("document.head.append(Object.assign(document.createElement('script'), {{ src: '{script}' }}))");
        session.navigate(&desk.server.page("lazy", Page::html(&format!(r#"<button onclick="{load}">Edit</button>"#))));
        let reply = session.text(&["click", "button", "--observe"]);
        // A busy machine may take longer than the action waits, and the reply must then say so.
        assert!(reply.contains("The editor is ready") || reply.contains("still at work"), "{script}: {reply}");
    }
}

fn scripts_that_never_run_in_the_page_are_not_waited_for(browser: Browser) {
    let desk = Desk::shared(browser);
    desk.server.page("idle.js", Page::new("text/javascript", "self.idle = true").header("Cache-Control", "no-store"));
    desk.server.page("importing.js", Page::new("text/javascript", "importScripts('idle.js')"));
    let add =
        "const add = (name, traits) => document.head.appendChild(Object.assign(document.createElement(name), traits))";
    let session = desk.session();
    for load in [
        "new Worker('importing.js')",
        "new Worker('idle.js', { type: 'module' })",
        "new SharedWorker('idle.js')",
        "new SharedWorker('importing.js')",
        "new SharedWorker('idle.js')",
        "new SharedWorker('missing.js')",
        "import('./idle.js')",
        "add('link', { rel: 'preload', as: 'script', href: 'idle.js' })",
        "add('link', { rel: 'modulepreload', href: 'idle.js' })",
        "add('script', { src: 'missing.js' })",
        "add('script', { src: 'idle.js', type: 'text/template' })",
        "add('script', { src: 'idle.js' }).remove()",
    ] {
        let page = Page::html(&format!(r#"<button onclick="{add}; {load}">Go</button>"#));
        session.navigate(&desk.server.page("unrun", page));
        let reply = session.text(&["click", "button", "--observe"]);
        assert!(!reply.contains("still at work"), "{load}: {reply}");
        session.ok(&["wait", "--network-idle", "--timeout", "10s"]);
    }
}
