//! Flows: steps that are parsed, run on several browsers, reported and recorded.
