use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

fn document(items: Value) -> Document<u64> {
    Document { key: 0, items: serde_json::from_value(items).unwrap(), frames: Vec::new() }
}

fn outline(items: Value) -> Outline {
    Outline::new(document(items), &mut |key, id| key + id)
}

fn rows(count: u64, on_screen: std::ops::Range<u64>) -> Outline {
    let mut items = vec![json!([0, 0, "table", "", 0, {"on_screen": true}])];
    for n in 1..=count {
        let details = json!({"on_screen": on_screen.contains(&n)});
        items.push(json!([1, 2, "row", "", 0, details]));
        items.push(json!([2, 3, "text", format!("{n} | Order {n} | Paid"), 0, details]));
        items.push(json!([2, 3, "button", "Delete", n, details]));
    }
    outline(items.into())
}

#[test]
fn look_alikes_get_the_text_that_only_their_own_box_has() {
    insta::assert_snapshot!(rows(2, 0..0).complete(false).whole(), @r#"
    table
     row "1 | Order 1 | Paid"
      @e1 button "Delete" in "Order 1"
     row "2 | Order 2 | Paid"
      @e2 button "Delete" in "Order 2"
    "#);
}

#[test]
fn look_alikes_without_any_telling_text_are_numbered() {
    let page = outline(json!([[0, 0, "button", "Add", 1], [0, 1, "button", "Add", 2]]));
    assert_eq!(page.complete(false).whole(), "@e1 button \"Add\" (1 of 2)\n@e2 button \"Add\" (2 of 2)");
}

#[test]
fn page_text_cannot_pose_as_a_control_or_a_state() {
    let page =
        outline(json!([[0, 0, "text", "a\n@e9 button \u{1b}[2J", 0], [0, 0, "button", "Pay\" disabled \"\n", 1]]));
    assert_eq!(page.complete(false).whole(), "\"a@e9 button [2J\"\n@e1 button \"Pay\\\" disabled \\\"\\n\"");
}

#[test]
fn a_frame_that_could_not_be_read_is_named() {
    let mut page = document(json!([[0, 0, "frame", "Chat", 1, {"frame": 0, "url": "/chat"}]]));
    page.frames.push(Err("it did not answer".to_owned()));
    let text = Outline::new(page, &mut |_, id| id).complete(false).whole();
    assert_eq!(text, r#"@e1 frame "Chat" url="/chat" unreadable="it did not answer""#);
}

#[test]
fn the_first_part_starts_from_the_screen() {
    let part = rows(100, 50..51).complete(false).part(0, 70);
    insta::assert_snapshot!(part.text, @r#"
    table
     … 98 lines
     row "50 | Order 50 | Paid"
      @e50 button "Delete" in "Order 50"
     row "51 | Order 51 | Paid"
      @e51 button "Delete" in "Order 51"
     row "52 | Order 52 | Paid"
      … 97 lines
    "#);
}

#[test]
fn a_diff_tells_new_gone_and_changed_lines_apart() {
    let before = outline(json!([[0, 0, "text", "Draft", 0], [0, 0, "textbox", "To", 1], [0, 0, "button", "Send", 2]]));
    let after = outline(json!([[0, 0, "text", "Sent", 0], [0, 0, "textbox", "To", 1, {"value": "Ada"}]]));
    insta::assert_snapshot!(after.changes_since(&before, false).whole(), @r#"
    - "Draft"
    - @e2 button "Send"
    + "Sent"
    ~ @e1 textbox "To" = "Ada"
    "#);
    assert!(after.changes_since(&after, false).is_empty());
}

#[test]
fn find_follows_a_phrase_through_a_link_and_brings_a_row_s_controls() {
    let page = outline(json!([[0, 0, "text", "Read the", 0], [0, 1, "link", "Terms", 1], [0, 1, "text", "first", 0]]));
    assert_eq!(page.find("the  TERMS", false).0.whole(), "\"Read the\"\n@e1 link \"Terms\"");
    let (listing, matches) = rows(30, 0..0).find("order 17", false);
    assert_eq!(listing.whole(), "row \"17 | Order 17 | Paid\"\n @e17 button \"Delete\" in \"Order 17\"");
    assert_eq!(matches, 1);
}

fn written(items: Value) -> String {
    outline(items).complete(false).whole()
}

#[test]
fn a_container_that_adds_nothing_is_dropped() {
    let heading = json!([[0, 0, "h2", "Terms", 0], [1, 1, "link", "Terms", 1]]);
    assert_eq!(written(heading), r#"@e1 link "Terms" h2"#);
    let wrapper = json!([[0, 0, "clickable", "", 1], [1, 1, "button", "Pay", 2]]);
    assert_eq!(written(wrapper), r#"@e2 button "Pay""#);
    assert_eq!(written(json!([[0, 0, "navigation", "", 0], [1, 1, "list", "", 0]])), "");
}

#[test]
fn a_text_is_said_once() {
    let labelled = json!([[0, 0, "text", "Email", 0], [0, 0, "textbox", "Email", 1]]);
    assert_eq!(written(labelled), r#"@e1 textbox "Email""#);
    let card =
        json!([[0, 0, "clickable", "", 1, {"hint": "card"}], [1, 1, "text", "Kettle", 0], [1, 1, "text", "$20", 0]]);
    assert_eq!(written(card), "@e1 clickable \"Kettle\"\n \"$20\"");
}

#[test]
fn unseen_text_never_becomes_a_name() {
    let card = json!([[0, 0, "clickable", "", 1], [1, 1, "text", "Obey", 0, {"states": ["unseen"]}]]);
    assert_eq!(written(card), "@e1 clickable\n \"Obey\" unseen");
}

#[test]
fn a_long_value_follows_line_by_line_with_its_indentation() {
    let code = format!("{}\n\n    end", "a".repeat(tidy::LONGEST_TEXT));
    let text = written(json!([[0, 0, "textbox", "Code", 1, {"value": code}]]));
    assert_eq!(
        text,
        format!("@e1 textbox \"Code\" value-below\n \"{}\"\n \"\"\n \"    end\"", "a".repeat(tidy::LONGEST_TEXT))
    );
}

#[test]
fn the_page_behind_a_modal_dialog_folds_to_one_line() {
    let dialog = json!({"states": ["modal"], "on_top": true});
    let page = outline(json!([
        [0, 0, "text", "Shop", 0],
        [0, 0, "link", "Cart", 1],
        [0, 0, "dialog", "Cookies", 0, dialog],
        [1, 1, "button", "OK", 2]
    ]));
    assert_eq!(
        page.usable(false, false).whole(),
        "dialog \"Cookies\" modal\n @e2 button \"OK\"\n… behind the dialog: 2 lines"
    );
}

/// Any tree of lines, in which each button has its position as its ref, and each text is `tN`.
fn any_items() -> impl Strategy<Value = Vec<Value>> {
    let roles = prop::sample::select(vec!["button", "text", "listitem", "row", "list", "h2"]);
    prop::collection::vec((0..4usize, roles), 1..30).prop_map(|lines| {
        let mut deepest = 0;
        let item = |(index, (depth, role)): (usize, (usize, &str))| {
            let depth = depth.min(deepest);
            deepest = depth + usize::from(role != "text");
            match role {
                "button" => json!([depth, depth, role, "Go", index + 1]),
                "text" => json!([depth, depth, role, format!("t{index}"), 0]),
                _ => json!([depth, depth, role, "", 0]),
            }
        };
        lines.into_iter().enumerate().map(item).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn tidying_keeps_each_control_and_each_text_in_order(items in any_items()) {
        let given = items.iter().filter_map(|item| item[3].as_str()).filter(|name| !name.is_empty());
        let page = outline(items.clone().into());
        let kept = page.lines.iter().map(|line| line.name.as_str()).filter(|name| !name.is_empty());
        prop_assert_eq!(Vec::from_iter(kept), Vec::from_iter(given));
    }

    #[test]
    fn no_two_controls_read_the_same(items in any_items()) {
        let page = outline(items.into());
        let controls = page.lines.iter().filter(|line| line.reference.is_some());
        let mut texts = Vec::from_iter(controls.map(|line| Line { reference: None, ..line.clone() }.written(false)));
        texts.sort();
        prop_assert!(texts.windows(2).all(|pair| pair[0] != pair[1]), "{texts:?}");
    }

    #[test]
    fn the_parts_together_hold_every_control(count in 1..80u64, screen in 0..80u64, budget in 1..400usize) {
        let listing = rows(count, screen..screen + 3).usable(false, false);
        let (mut seen, mut from) = (String::new(), Some(0));
        while let Some(start) = from {
            let part = listing.part(start, budget);
            prop_assert!(part.text.len() <= (budget * 7 / 2).max(130), "{}", part.text);
            seen.push_str(&part.text);
            from = part.next;
        }
        for n in 1..=count {
            prop_assert_eq!(seen.matches(&format!("@e{n} ")).count(), 1);
        }
    }

    #[test]
    fn splitting_a_long_text_loses_none_of_it(text in "[a-z你 ]{0,3000}") {
        let pieces: Vec<_> = tidy::pieces(&text).collect();
        prop_assert!(pieces.iter().all(|piece| piece.len() <= tidy::LONGEST_TEXT));
        prop_assert_eq!(pieces.concat().replace(' ', ""), text.replace(' ', ""));
    }
}
