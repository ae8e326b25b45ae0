//! Why a value cannot be converted.

use std::borrow::Cow;

/// The reason, worded to follow the value: "… is not a date".
#[derive(Clone, Debug, PartialEq)]
pub struct ConversionError(pub Cow<'static, str>);

pub(super) fn refuse<T>(reason: impl Into<Cow<'static, str>>) -> Result<T, ConversionError> {
    Err(ConversionError(reason.into()))
}
