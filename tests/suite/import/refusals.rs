//! Files that give no config.

use super::lay_out;
use crate::harness::Warehouse;

#[track_caller]
fn assert_refused(text: impl AsRef<[u8]>, words: &str) {
    let w = &Warehouse::sqlite();
    w.write("p.dtsx", text);
    let outcome = w.call(&["import", "p.dtsx", "--out", "out"]);
    assert!(
        outcome.exits(2).stderr.contains(words) && outcome.stderr.contains("hint:"),
        "{outcome}"
    );
    assert!(!w.path("out").exists());
}

#[test]
fn a_package_with_nothing_to_import_says_why() {
    assert_refused(
        r#"<EncryptedData Salt="AA=="><CipherData /></EncryptedData>"#,
        "is encrypted",
    );
    assert_refused(
        r#"<Executable ProtectionLevel="3" Encrypted="1">QUJD</Executable>"#,
        "is encrypted",
    );
    assert_refused(
        "<Executable><pipeline /></Executable>",
        "no Slowly Changing Dimension component",
    );
    let unconfigured = r#"<Executable><component name="SCD"><properties>
        <property name="UpdateChangingAttributeHistory">false</property></properties></component></Executable>"#;
    assert_refused(unconfigured, "was never configured");
    assert_refused("<html />", "not an SSIS package");
    assert_refused("<Executable>", "not well-formed XML");
}

#[test]
fn entities_and_absurd_nesting_or_size_are_refused() {
    assert_refused(
        r#"<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><Executable>&c;</Executable>"#,
        "XML entities",
    );
    assert_refused("<a>".repeat(500_000) + &"</a>".repeat(500_000), "deep");
    let attributes: String = (0..50_000).map(|number| format!(" a{number}=''")).collect();
    assert_refused(format!("<Executable{attributes} />"), "far larger");
    assert_refused(vec![b' '; 65 << 20], "larger than 64 MiB");
}

#[test]
fn a_damaged_package_does_not_hold_up_the_others() {
    let w = &Warehouse::sqlite();
    lay_out(w, "stores-2014.dtsx", &[]);
    w.write("broken.dtsx", "<Executable");
    assert!(
        w.call(&["import", "."])
            .exits(2)
            .stderr
            .contains("broken.dtsx")
    );
    assert!(w.path(&w.expand("$dim.toml")).exists());
}
