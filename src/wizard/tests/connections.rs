//! Connecting to servers, and keeping their secrets out of the config.

use std::net::TcpListener;

use crossterm::event::Event;

use super::{App, Draft, Recent, Session, Variables, read};

/// The port of a server that hangs up on everyone.
fn rude_server() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a port");
    let port = listener.local_addr().expect("an address").port();
    std::thread::spawn(move || {
        for connection in listener.incoming() {
            drop(connection);
        }
    });
    port
}

fn on_database() -> Session {
    let mut session = Session::empty();
    session.press("Enter employees.csv Enter ^n");
    session
}

impl Session {
    fn paste(&mut self, text: &str) -> &mut Self {
        self.app.handle(Event::Paste(text.to_string()));
        self.settle();
        self
    }

    #[track_caller]
    pub(super) fn hides(&mut self, words: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!screen.contains(words), "{words:?} in\n{screen}");
        self
    }

    fn saved_connection(&mut self) -> String {
        self.press("^s Enter");
        read(&self.folder, "dimension.toml")
            .config
            .dimension
            .connection
    }
}

#[test]
fn the_forms() {
    let mut session = on_database();
    insta::assert_snapshot!("ways", session.press("Enter").screen());
    session.press(r"Server Enter dw\prod Enter Down Sales Enter Down Enter SQL Enter Down etl Enter Down hunter2");
    insta::assert_snapshot!("password", session.screen());
    insta::assert_snapshot!("sql_server", session.press("Enter Down Right").screen());
    session.press("^t").shows("CA file is empty");
    insta::assert_snapshot!(
        "postgres",
        session.press("Esc Enter Postgres Enter").screen()
    );
}

#[test]
fn a_test_explains_its_failure_and_the_config_gets_a_reference() {
    let mut session = on_database();
    let port = rude_server();
    session
        .press("Enter Postgres Enter ^n")
        .shows("Server is empty");
    session.press(&format!(
        "127.0.0.1:{port} Enter Down dw Enter Down etl Enter Down hunter2 Enter"
    ));
    session
        .press("^t")
        .shows("✗")
        .hides("hunter2")
        .press("Up x Enter")
        .hides("✗");
    session
        .press("^n")
        .shows(&format!("127.0.0.1:{port} · dw"))
        .hides("hunter2")
        .hides("Value of");
    assert_eq!(
        session.saved_connection(),
        format!("postgres://x:${{DW_PASSWORD}}@127.0.0.1:{port}/dw")
    );
}

#[test]
fn a_pasted_password_is_taken_out() {
    let mut session = on_database();
    let port = rude_server();
    let pasted =
        format!("Data Source=127.0.0.1,{port};User ID=etl;Password='hunter;2';Initial Catalog=DW");
    session
        .paste(&pasted)
        .hides("hunter")
        .press("Enter")
        .hides("hunter")
        .hides("Value of");
    let expected =
        format!("Server=127.0.0.1,{port};Database=DW;User ID=etl;Password=${{DW_PASSWORD}}");
    assert_eq!(session.saved_connection(), expected);
    session.shows("Give it DW_PASSWORD in the environment");
}

#[test]
fn two_logins_never_share_a_variable() {
    let mut session = on_database();
    let port = rude_server();
    session
        .paste(&format!("postgres://a:one@127.0.0.1:{port}/dw"))
        .press("Enter")
        .shows("${DW_PASSWORD}");
    session
        .paste(&format!("postgres://b:two@127.0.0.1:{port}/dw"))
        .press("Enter")
        .shows("${DW_PASSWORD_2}");
}

#[test]
fn a_half_typed_or_malformed_password_stays_hidden() {
    let mut session = on_database();
    session
        .press("Enter string Enter postgres://me:hunter")
        .hides("hunter");
    session
        .press("Enter")
        .shows("port is no number")
        .hides("hunter");
    session
        .press("^u Server=h;Password=hunter;two Enter")
        .shows("not Name=value")
        .hides("hunter");
}

#[test]
fn an_unset_variable_is_asked_for_masked() {
    let mut session = Session::start(|folder| {
        let mut file = read(folder, "employees.toml");
        file.config.dimension.connection = "sqlite:${DIMWIZ_TEST_UNSET}.db".into();
        App::new(Draft::open(file, Variables::default()))
    });
    session
        .shows("Value of ${DIMWIZ_TEST_UNSET}")
        .press("Esc ^r")
        .shows("is not set");
    session
        .app
        .handle(Event::Key(crossterm::event::KeyCode::F(5).into()));
    session
        .press("warehouse")
        .hides("warehouse")
        .press("Enter ^r")
        .shows("The load would add");
}

#[test]
fn a_recent_connection_asks_for_its_password() {
    let connection = format!(
        "postgres://etl:${{DIMWIZ_TEST_UNSET}}@127.0.0.1:{}/dw",
        rude_server()
    );
    let mut session = Session::start(|folder| {
        let mut draft = Draft::empty(folder.path(), Variables::default());
        draft.recent = Recent::in_folder(folder.path());
        draft.recent.remember(&connection);
        App::new(draft)
    });
    session
        .press("Enter employees.csv Enter ^n Enter")
        .shows("dw (PostgreSQL)  recent · etl");
    session
        .press("dw Enter")
        .shows("Value of")
        .press("hunter2 Enter")
        .hides("hunter2");
    assert_eq!(session.saved_connection(), connection);
}

#[test]
#[ignore = "needs a server in DIMWIZ_TEST_SQLSERVER"]
fn a_self_made_certificate_is_shown_and_pinned_on_sqlserver() {
    let url = std::env::var("DIMWIZ_TEST_SQLSERVER").expect("a server");
    let unchecked = url.split('?').next().expect("a URL");
    let mut session = on_database();
    session
        .paste(unchecked)
        .press("Enter")
        .shows("Pin this certificate?")
        .shows("SHA-256");
    session
        .press("Left Enter")
        .hides("Pin this certificate?")
        .hides("✗");
    assert!(session.saved_connection().contains("certificate_sha256="));
}
