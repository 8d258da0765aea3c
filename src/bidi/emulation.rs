//! <https://www.w3.org/TR/webdriver-bidi/#modules>
