//! Writes every `function!` as TypeScript, against which `npm run typecheck` checks the page library.

use std::collections::BTreeMap;
use std::path::Path;

use ts_rs::{Config, TS, TypeVisitor};

use super::Function;

const HEAD: &str = "\
// Generated from each `function!` in src/ by `UPDATE_CALLS=1 cargo test --lib declarations`.

import type { WithRemote } from './core.js';

type Returned<Reply> = Reply | WithRemote<Reply> | (null extends Reply ? void : never);
type Implementation<Args, Reply> = (args: Args, ...nodes: any[]) => Returned<Reply> | Promise<Returned<Reply>>;
";

pub struct Signature {
    kind: &'static str,
    declare: fn(&mut Declarations) -> String,
}

inventory::collect!(Signature);

impl Signature {
    pub const fn of<F: Function<Reply: TS> + TS + 'static>(kind: &'static str) -> Signature {
        Signature { kind, declare: Declarations::function::<F> }
    }
}

struct Declarations {
    config: Config,
    types: BTreeMap<String, String>,
}

impl Declarations {
    /// Declares the function's types, and returns its row in a table of functions.
    fn function<F: Function<Reply: TS> + TS + 'static>(&mut self) -> String {
        self.visit::<F>();
        self.visit::<F::Reply>();
        format!("  {}: Implementation<{}, {}>;\n", F::NAME, F::name(&self.config), F::Reply::name(&self.config))
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        // Primitives and containers have no declaration.
        if T::output_path().is_none() {
            return;
        }
        let name = T::ident(&self.config);
        let declaration = format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        match self.types.insert(name.clone(), declaration.clone()) {
            Some(earlier) => assert_eq!(earlier, declaration, "two types are called {name}: rename one"),
            None => T::visit_dependencies(self),
        }
    }
}

fn typescript() -> String {
    let mut declarations = Declarations { config: Config::new().with_large_int("number"), types: BTreeMap::new() };
    let mut text = HEAD.to_owned();
    for (table, kind) in [("Reads", "reads"), ("Acts", "acts"), ("Upkeep", "upkeep")] {
        let signatures = inventory::iter::<Signature>().filter(|signature| signature.kind == kind);
        let mut rows = Vec::from_iter(signatures.map(|signature| (signature.declare)(&mut declarations)));
        rows.sort();
        text += &format!("\nexport interface {table} {{\n{}}}\n", rows.concat());
    }
    text.extend(declarations.types.into_values());
    text.replace(" \n", "\n")
}

#[test]
fn the_declarations_are_fresh() {
    let (path, fresh) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src/page/library/calls.d.ts"), typescript());
    if std::env::var_os("UPDATE_CALLS").is_some() {
        std::fs::write(&path, &fresh).unwrap();
    }
    let is_fresh = std::fs::read_to_string(path).unwrap() == fresh;
    assert!(is_fresh, "calls.d.ts is stale: run `UPDATE_CALLS=1 cargo test --lib declarations`");
}
