//! From an SSIS package on the first page to a config with nothing left to settle.

use super::Session;

#[test]
fn an_import_leads_to_what_it_left_unsettled() {
    let mut session = Session::empty();
    let query = r#""SqlCommand">SELECT * FROM [Tiendas 2025$A3:D9] WHERE code > 0"#;
    let package = include_str!("../../../tests/packages/stores-2014.dtsx")
        .replace(r#""AccessMode">0"#, r#""AccessMode">2"#)
        .replace(r#""OpenRowset">'Tiendas 2025$'"#, query);
    std::fs::write(session.path("stores.dtsx"), package).expect("a file");
    session
        .press("Down Enter stores Enter")
        .shows("DimStore.toml")
        .shows("1 unsettled")
        .shows("CreationDate");
    assert!(!session.path("DimStore.toml").exists());

    session
        .press("Enter")
        .shows("Unsettled since the import")
        .shows("A3:D9");
    session
        .press("Enter")
        .shows("${WAREHOUSE}")
        .press("Esc")
        .shows("It reads the sheet through a query");
    session
        .press("u Space")
        .shows("all settled")
        .press("Esc ^s");
    let saved = session.text("DimStore.toml");
    assert!(
        !saved.contains("[[unsettled]]") && saved.starts_with("# Imported from"),
        "{saved}"
    );
}
