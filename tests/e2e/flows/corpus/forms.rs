//! Makes a case from a seed: a form whose fields, order, labelling, widgets and surroundings all vary.

use super::case::{Case, Oracle};

/// A field's name, its label, and the values that it may be asked for.
type Field = (&'static str, &'static str, [&'static str; 3]);

const TEXTS: [Field; 5] = [
    ("name", "Full name", ["Ada Lovelace", "Zoë O'Neill", "山田 花子"]),
    ("email", "Email address", ["ada@example.test", "z.o+news@example.test", "h@example.test"]),
    ("city", "City", ["São Paulo", "Winston-Salem", "Oslo"]),
    ("postcode", "Postcode", ["01310-100", "SW1A 1AA", "0150"]),
    ("company", "Company", ["Smith & Sons", "\"Quoted\" Ltd", "<Angle> GmbH"]),
];
const CHOICES: [Field; 2] =
    [("size", "Size", ["Small", "Medium", "Large"]), ("delivery", "Delivery", ["Courier", "Post", "Collection"])];

const SUBMIT: &str = r#"onsubmit="report([...new FormData(this)].sort().join(';')); return false""#;

/// SplitMix64, so that a seed gives the same form on every machine and in every version.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn shuffled<T>(&mut self, mut items: Vec<T>) -> Vec<T> {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
        items
    }
}

/// One field: how it is drawn, asked for, filled and submitted.
struct Part {
    html: String,
    wish: String,
    command: String,
    entry: String,
}

pub fn generate(name: String, seed: u64) -> Case {
    let mut dice = Dice(seed);
    let texts = dice.shuffled(TEXTS.to_vec()).into_iter().take(2 + dice.below(3));
    let mut parts = Vec::from_iter(texts.map(|field| text_part(field, &mut dice)));
    parts.push(choice_part(CHOICES[dice.below(CHOICES.len())], &mut dice));
    let parts = dice.shuffled(parts);
    let all = |of: fn(&Part) -> &String| Vec::from_iter(parts.iter().map(|part| of(part).as_str()));

    let button = ["Send", "Continue", "Place order"][dice.below(3)];
    let buttons =
        dice.shuffled(vec![format!("<button>{button}</button>"), "<button type=reset>Clear</button>".to_owned()]);
    let form = format!("<form {SUBMIT}><p>{}<p>{}</form>", all(|part| &part.html).join("<p>"), buttons.join(" "));
    let mut entries = all(|part| &part.entry);
    entries.sort_unstable();
    let commands = all(|part| &part.command).join("\n");
    Case {
        name,
        goal: format!("Fill in the form with {}, and submit it.", all(|part| &part.wish).join(", ")),
        oracle: Oracle { reports: vec![entries.join(";")], ..Oracle::default() },
        solution: format!("begin\n{commands}\ntabvalet click 'role=button[name={button}]'\n"),
        // By the seed itself, so that any four seeds in a row have each of the surroundings.
        generated_pages: surround(form, seed % 4),
        ..Case::default()
    }
}

fn text_part((name, label, values): Field, dice: &mut Dice) -> Part {
    let value = values[dice.below(values.len())];
    let html = match dice.below(5) {
        0 => format!("<label>{label} <input name={name}></label>"),
        1 => format!("<label for=f-{name}>{label}</label> <input id=f-{name} name={name}>"),
        2 => format!("<input name={name} aria-label='{label}'>"),
        3 => format!("<span id=l-{name}>{label}</span> <textarea name={name} aria-labelledby=l-{name}></textarea>"),
        _ => format!("<input name={name} placeholder='{label}'>"),
    };
    let command = format!("tabvalet fill 'role=textbox[name={label}]' --value {}", shlex::try_quote(value).unwrap());
    Part { html, wish: format!("{label} «{value}»"), command, entry: format!("{name},{value}") }
}

fn choice_part((name, label, values): Field, dice: &mut Dice) -> Part {
    let value = values[dice.below(values.len())];
    let each = |draw: &dyn Fn(&str) -> String| values.map(draw).concat();
    let (html, command) = if dice.below(2) == 0 {
        let options = each(&|option| format!("<option>{option}"));
        let html = format!("<label>{label} <select name={name}><option>{options}</select></label>");
        (html, format!("tabvalet select 'role=combobox[name={label}]' --value {value}"))
    } else {
        let radios = each(&|option| format!("<label><input type=radio name={name} value={option}> {option}</label>"));
        (
            format!("<fieldset><legend>{label}</legend>{radios}</fieldset>"),
            format!("tabvalet check 'role=radio[name={value}]'"),
        )
    };
    Part { html, wish: format!("{label} «{value}»"), command, entry: format!("{name},{value}") }
}

fn surround(form: String, surroundings: u64) -> Vec<(&'static str, String)> {
    let page = |body: &str| ("page.html", format!("<title>Form</title><h1>Your details</h1>{body}"));
    let frame = "<iframe title=Details width=600 height=450></iframe><script>document.querySelector('iframe').src = \
        `//localhost:${location.port}${location.pathname.replace('page', 'frame')}`</script>";
    match surroundings {
        0 => vec![page(&form)],
        1 => vec![page(&format!("<div style='height: 2500px'>Scroll on</div>{form}"))],
        2 => vec![page(&format!("<div><template shadowrootmode=closed>{form}</template></div>"))],
        _ => vec![page(frame), ("frame.html", form)],
    }
}
