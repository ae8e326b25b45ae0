//! Asking whether to pin a certificate that no authority vouches for.

use crate::database::{Parts, offered_fingerprint};
use crate::wizard::dialogs::Confirm;
use crate::wizard::draft::Draft;
use crate::wizard::view::Effect;

/// `keep` gets the connection with its pin.
pub fn question(
    parts: &Parts,
    fingerprint: String,
    keep: impl Fn(&mut Draft, Parts) -> Effect + 'static,
) -> Confirm {
    let server = &parts.server;
    let news = if parts.has_pin() {
        format!("{server} shows another certificate than the pinned one.")
    } else {
        format!("No authority that this computer knows vouches for the certificate of {server}.")
    };
    let body = format!(
        "{news} Its SHA-256 fingerprint is\n\n{fingerprint}\n\nIf that is your server's, pin it: dimwiz will then accept no \
         other. SQL Server makes a new certificate at each restart, unless it has been given one."
    );
    let mut pinned = parts.clone();
    pinned.pin(&fingerprint);
    Confirm::new("Pin this certificate?", body)
        .button("Pin it", move |draft| keep(draft, pinned.clone()))
        .cautious()
}

/// Asks, once each, about the certificates that the config's connections have been refused for.
pub fn ask_to_pin(draft: &mut Draft) -> Option<Confirm> {
    let lookup = draft
        .lookups
        .open
        .and_then(|at| draft.config.lookup.get(at)?.connection.as_deref());
    let attempts = [
        (
            Some(draft.config.dimension.connection.as_str()),
            draft.catalog.error(),
        ),
        (
            draft.config.source.connection.as_deref(),
            draft.source_catalog.error(),
        ),
        (lookup, draft.lookups.catalog.error()),
    ];
    let (written, fingerprint) = attempts.into_iter().find_map(|(written, error)| {
        let written = written.filter(|written| !draft.asked_for.contains(*written))?;
        Some((written.to_string(), offered_fingerprint(error?)?))
    })?;
    draft.asked_for.insert(written.clone());
    Some(question(
        &Parts::parse(&written).ok()?,
        fingerprint,
        move |draft, pinned| {
            let config = &mut draft.config;
            let of_lookups = config
                .lookup
                .iter_mut()
                .filter_map(|lookup| lookup.connection.as_mut());
            let connections = of_lookups
                .chain(&mut config.source.connection)
                .chain([&mut config.dimension.connection]);
            for connection in connections.filter(|connection| **connection == written) {
                *connection = pinned.written();
            }
            Effect::None
        },
    ))
}
