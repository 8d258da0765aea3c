//! End-to-end tests on real, headful browsers.
