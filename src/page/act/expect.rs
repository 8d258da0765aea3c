//! `--expect`: literal conditions that must hold immediately before an action's input.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::bidi::{ContextId, trace};
use crate::error::{Code, Error, Result};
use crate::page::Handle;
use crate::page::script::{self, function};
use crate::page::target::{Target, resolve};
use crate::session::Tab;

const MAX_CONDITIONS: usize = 16;
const MAX_TARGET_CHARS: usize = 1024;
const MAX_ATTRIBUTE_CHARS: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "ExpectedField")]
enum Field {
    Text,
    Value,
    Checked,
    Attribute,
    Exists,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
struct Condition {
    /// A ref, a CSS selector or a locator.
    target: String,
    field: Field,
    /// The attribute's name, for the field `attribute`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    attribute: Option<String>,
    /// A boolean for `checked` and `exists`, otherwise a string; null for an attribute that is absent.
    #[ts(type = "string | boolean | null")]
    equals: Value,
}

/// A condition whose target has been found, for the page library.
#[derive(Serialize, TS)]
pub(super) struct Probe {
    #[serde(flatten)]
    condition: Condition,
    handle: Handle,
}

#[derive(Serialize, TS)]
struct RequireExpectation(Probe);
function!(RequireExpectation, reads "requireExpectation" => ());

#[derive(Debug, Default)]
pub struct Expectations(Vec<(Target, Condition)>);

impl Expectations {
    /// From one condition, or a list of them.
    pub fn parse(json: &Value) -> Result<Expectations> {
        let list = match json {
            Value::Array(list) => list.as_slice(),
            one => std::slice::from_ref(one),
        };
        if list.len() > MAX_CONDITIONS {
            return Err(invalid(format!(
                "there are {} conditions, and at most {MAX_CONDITIONS} are allowed",
                list.len()
            )));
        }
        let parse = |(index, json): (usize, &Value)| {
            let condition = Condition::parse(json).map_err(|why| invalid(format!("condition {}: {why}", index + 1)))?;
            Ok((Target::from(condition.target.as_str()), condition))
        };
        list.iter().enumerate().map(parse).collect::<Result<_>>().map(Expectations)
    }

    pub async fn check(&self, tab: &Tab) -> Result<()> {
        self.check_outside(tab, None).await.map(drop)
    }

    /// Checks all but the conditions in this frame. Those it returns, for the guard there to check as input arrives.
    pub(super) async fn check_outside(&self, tab: &Tab, guarded: Option<&ContextId>) -> Result<Vec<Probe>> {
        let mut probes = Vec::new();
        for (target, condition) in &self.0 {
            trace::conceal(condition.equals.as_str().filter(|_| condition.field == Field::Value).unwrap_or_default());
            let asks_existence = condition.field == Field::Exists;
            let node = match resolve(tab, target).await {
                Ok(node) => node,
                Err(error) if matches!(error.code, Code::TargetNotFound | Code::StaleRef) => {
                    condition.judge_existence(false)?;
                    continue;
                }
                Err(error) if error.code == Code::TargetAmbiguous && asks_existence => {
                    condition.judge_existence(true)?;
                    continue;
                }
                Err(error) => return Err(error),
            };
            let probe = Probe { condition: condition.clone(), handle: node.handle };
            if guarded == Some(&node.frame) {
                probes.push(probe);
            } else {
                script::read(tab, &node.frame, &RequireExpectation(probe)).await?;
            }
        }
        Ok(probes)
    }
}

impl Condition {
    fn parse(json: &Value) -> Result<Condition, String> {
        // serde would read a list as the fields in order, and take a missing `equals` for null.
        let fields = json.as_object().ok_or("it is not an object")?;
        fields.get("equals").ok_or("missing field `equals`")?;
        let condition = Condition::deserialize(json).map_err(|error| error.to_string())?;
        let Condition { target, field, attribute, equals } = &condition;
        let fits = |text: &str, most| (1..=most).contains(&text.chars().count());
        if !fits(target, MAX_TARGET_CHARS) {
            return Err(format!("`target` has 1 to {MAX_TARGET_CHARS} characters"));
        }
        if (*field == Field::Attribute) != fields.contains_key("attribute") {
            return Err("`attribute` goes with the field \"attribute\", and only with it".into());
        }
        match field {
            Field::Attribute if !attribute.as_ref().is_some_and(|name| fits(name, MAX_ATTRIBUTE_CHARS)) => {
                Err(format!("`attribute` has 1 to {MAX_ATTRIBUTE_CHARS} characters"))
            }
            Field::Attribute if !equals.is_string() && !equals.is_null() => Err("`equals` is a string or null".into()),
            Field::Text | Field::Value if !equals.is_string() => Err("`equals` is a string".into()),
            Field::Checked | Field::Exists if !equals.is_boolean() => Err("`equals` is true or false".into()),
            _ => Ok(condition),
        }
    }

    /// Judges the condition where there is no single element to probe.
    fn judge_existence(&self, exists: bool) -> Result<()> {
        let Condition { target, field, attribute, equals } = self;
        if *field == Field::Exists && *equals == exists {
            return Ok(());
        }
        // With no field to tell by, any value may be a secret.
        let expected = if *field == Field::Value { json!(crate::secrets::MASK) } else { equals.clone() };
        let found = if exists { "several elements" } else { "no such element" };
        let subject = json!(field);
        Err(Code::ExpectationFailed
            .because(format!("{target}: expected {} {expected}, found {found}", subject.as_str().unwrap_or_default()))
            .with_detail("condition", json!({"target": target, "field": field, "attribute": attribute}))
            .with_detail("expected", expected)
            .with_detail("actual", (*field == Field::Exists).then_some(exists)))
    }
}

fn invalid(why: String) -> Error {
    Code::InvalidArgument
        .because(format!("--expect: {why}"))
        .with_hint(r##"Give JSON such as [{"target":"#total","field":"text","equals":"$5"}]."##)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn accepts(json: Value) -> bool {
        Expectations::parse(&json).is_ok()
    }

    #[test]
    fn limits_are_counted_in_code_points() {
        let text = |target: String| json!({"target": target, "field": "text", "equals": ""});
        let attribute = |name: String| json!({"target": "a", "field": "attribute", "attribute": name, "equals": null});
        for (extra, accepted) in [(0, true), (1, false)] {
            assert_eq!(accepts(text("😀".repeat(1024 + extra))), accepted);
            assert_eq!(accepts(attribute("😀".repeat(256 + extra))), accepted);
            assert_eq!(accepts(json!(vec![text("a".into()); 16 + extra])), accepted);
        }
    }

    #[test]
    fn unknown_missing_and_misplaced_fields_are_refused() {
        for json in [
            json!({"target": "a", "field": "text", "equals": "x", "matches": "x"}),
            json!({"target": "a", "field": "html", "equals": "x"}),
            json!({"target": "a", "field": "attribute", "attribute": "id"}),
            json!({"target": "a", "field": "attribute", "equals": "x"}),
            json!({"target": "a", "field": "text", "attribute": "id", "equals": "x"}),
            json!({"target": "", "field": "exists", "equals": true}),
            json!([["a", "text", null, "x"]]),
            json!("a"),
        ] {
            assert!(!accepts(json.clone()), "{json}");
        }
    }

    proptest! {
        #[test]
        fn a_field_takes_only_its_own_type(
            field in prop::sample::select(vec!["text", "value", "checked", "exists"]),
            equals in prop_oneof![any::<bool>().prop_map(Value::from), any::<String>().prop_map(Value::from), any::<i64>().prop_map(Value::from), Just(Value::Null)],
        ) {
            let fits = if matches!(field, "text" | "value") { equals.is_string() } else { equals.is_boolean() };
            prop_assert_eq!(accepts(json!({"target": "#a", "field": field, "equals": equals})), fits);
        }

        #[test]
        fn any_further_field_is_refused(name in "[a-z_]{1,12}") {
            prop_assume!(!["target", "field", "equals"].contains(&name.as_str()));
            prop_assert!(!accepts(json!({"target": "#a", "field": "text", "equals": "x", name: "x"})), "it was accepted");
        }
    }
}
