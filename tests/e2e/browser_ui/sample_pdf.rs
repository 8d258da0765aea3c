//! PDFs for the tests to serve.

use pdf_extract::{Document, EncryptionState, EncryptionVersion, Object, Permissions, Stream, dictionary};

/// A page with no text stands for a scan.
fn document(pages: &[&str]) -> Document {
    let mut document = Document::with_version("1.5");
    let tree = document.new_object_id();
    let font = document.add_object(dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica"});
    let mut add_page = |text: &&str| {
        let lines: String = text.lines().map(|line| format!("({line}) Tj 0 -30 Td ")).collect();
        let drawing = format!("10 10 50 50 re f BT /F1 14 Tf 50 700 Td {lines}ET");
        let contents = document.add_object(Stream::new(dictionary! {}, drawing.into_bytes()));
        let resources = dictionary! {"Font" => dictionary! {"F1" => font}};
        let page = dictionary! {"Type" => "Page", "Parent" => tree, "Contents" => contents, "Resources" => resources};
        Object::from(document.add_object(page))
    };
    let kids = Vec::from_iter(pages.iter().map(&mut add_page));
    let size = [0, 0, 612, 792].map(Object::from).to_vec();
    let root = dictionary! {"Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids, "MediaBox" => size};
    document.objects.insert(tree, root.into());
    let catalog = document.add_object(dictionary! {"Type" => "Catalog", "Pages" => tree});
    document.trailer.set("Root", catalog);
    document.trailer.set("ID", vec![Object::string_literal("sample"); 2]);
    document
}

fn bytes(mut document: Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

pub fn with_pages(pages: &[&str]) -> Vec<u8> {
    bytes(document(pages))
}

pub fn encrypted(text: &str, user_password: &str) -> Vec<u8> {
    let mut document = document(&[text]);
    let permissions = Permissions::PRINTABLE;
    let version = EncryptionVersion::V2 {
        document: &document,
        owner_password: "owner",
        user_password,
        key_length: 128,
        permissions,
    };
    document.encrypt(&EncryptionState::try_from(version).unwrap()).unwrap();
    bytes(document)
}
