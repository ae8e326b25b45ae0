//! Exact decimals of up to 38 digits.

use std::cmp::Ordering;
use std::fmt;

/// `units` / 10^`scale`.
#[derive(Clone, Copy, Debug)]
pub struct Decimal {
    pub units: i128,
    pub scale: u8,
}

impl Decimal {
    pub const MAX_DIGITS: u8 = 38;

    pub fn whole(units: i64) -> Self {
        Self {
            units: units.into(),
            scale: 0,
        }
    }

    /// The most units that `digits` digits can hold.
    pub fn largest(digits: u8) -> i128 {
        10_i128.pow(digits.min(Self::MAX_DIGITS).into()) - 1
    }

    /// Reads `[-]digits[.digits][e[±]digits]`, rounded half away from zero to `scale`, or as
    /// written without one.
    /// Gives `None` for other text and for more than 38 digits.
    pub fn parse(text: &str, scale: Option<u8>) -> Option<Self> {
        let negative = text.starts_with('-');
        let text = text.strip_prefix('-').unwrap_or(text);
        let (mantissa, exponent) = match text.bytes().position(|byte| matches!(byte, b'e' | b'E')) {
            Some(at) => (&text[..at], i64::from(text[at + 1..].parse::<i16>().ok()?)),
            None => (text, 0),
        };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let length = (whole.len() + fraction.len()) as i64;
        let written_scale = fraction.len() as i64 - exponent;
        let scale = match scale {
            Some(scale) => scale,
            None if written_scale > i64::from(Self::MAX_DIGITS) => return None,
            None => written_scale.max(0) as u8,
        };
        // How many digits make the units. The one after them rounds.
        let kept = length - written_scale + i64::from(scale);
        let mut units = 0_i128;
        for (at, digit) in (0..).zip(whole.bytes().chain(fraction.bytes())) {
            let digit = i128::from(char::from(digit).to_digit(10)?);
            if at < kept {
                // Checked 128-bit multiplication is slow, and short numbers cannot overflow.
                units = if at < 37 {
                    units * 10 + digit
                } else {
                    units.checked_mul(10)?.checked_add(digit)?
                };
            } else if at == kept && digit >= 5 {
                units = units.checked_add(1)?;
            }
        }
        if kept > length && units != 0 {
            let zeros = u32::try_from(kept - length).ok()?;
            units = units.checked_mul(10_i128.checked_pow(zeros)?)?;
        }
        let fits = length > 0 && units <= const { 10_i128.pow(38) - 1 };
        fits.then_some(Self {
            units: if negative { -units } else { units },
            scale,
        })
    }

    /// Rounds half away from zero. Gives `None` on overflow.
    pub fn rescaled(self, scale: u8) -> Option<Self> {
        let factor = 10_i128.checked_pow(self.scale.abs_diff(scale).into())?;
        let units = match scale.cmp(&self.scale) {
            Ordering::Equal => self.units,
            Ordering::Greater => self.units.checked_mul(factor)?,
            Ordering::Less => {
                let away = (self.units % factor).abs() >= factor / 2;
                self.units / factor + if away { self.units.signum() } else { 0 }
            }
        };
        Some(Self { units, scale })
    }

    /// Without trailing zeros.
    pub fn reduced(mut self) -> Self {
        while self.scale > 0 && self.units % 10 == 0 {
            self.units /= 10;
            self.scale -= 1;
        }
        self
    }

    /// The nearest float.
    pub fn to_double(self) -> f64 {
        // Both operands are exact here, so one division rounds correctly.
        match i64::try_from(self.units) {
            Ok(units) if units.unsigned_abs() < 1 << 53 && self.scale <= 18 => {
                units as f64 / 10_i64.pow(self.scale.into()) as f64
            }
            _ => self.to_string().parse().unwrap_or(f64::NAN),
        }
    }

    /// The decimal that a float was written as: its shortest spelling, rounded to `scale`.
    pub fn of_double(value: f64, scale: Option<u8>) -> Option<Self> {
        if let Some(scale @ 0..=18) = scale {
            let units = (value * 10_i64.pow(scale.into()) as f64).round() as i64;
            let guess = Self {
                units: units.into(),
                scale,
            };
            if guess.units.abs() < 10_i128.pow(15) && guess.to_double() == value {
                return Some(guess);
            }
        }
        Self::parse(&format!("{value:e}"), scale)
    }

    pub fn to_int(self) -> Option<i64> {
        let reduced = self.reduced();
        if reduced.scale > 0 {
            return None;
        }
        i64::try_from(reduced.units).ok()
    }
}

impl PartialEq for Decimal {
    fn eq(&self, other: &Self) -> bool {
        if self.scale == other.scale {
            return self.units == other.units;
        }
        let this = self.reduced();
        let other = other.reduced();
        this.units == other.units && this.scale == other.scale
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = usize::from(self.scale);
        let digits = format!("{:0width$}", self.units.unsigned_abs(), width = scale + 1);
        let (whole, fraction) = digits.split_at(digits.len() - scale);
        let sign = if self.units < 0 { "-" } else { "" };
        let point = if scale > 0 { "." } else { "" };
        write!(f, "{sign}{whole}{point}{fraction}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str, scale: Option<u8>) -> Option<String> {
        Decimal::parse(text, scale).map(|decimal| decimal.to_string())
    }

    #[test]
    fn rounds_half_away_from_zero() {
        for (text, wanted) in [
            ("10.005", "10.01"),
            ("-10.005", "-10.01"),
            (".004", "0.00"),
            ("5e-3", "0.01"),
        ] {
            assert_eq!(parsed(text, Some(2)).as_deref(), Some(wanted));
            assert_eq!(
                Decimal::parse(text, None)
                    .unwrap()
                    .rescaled(2)
                    .unwrap()
                    .to_string(),
                wanted
            );
        }
        assert_eq!(
            Decimal::of_double(1.005, Some(2)).unwrap().to_string(),
            "1.01"
        );
    }

    #[test]
    fn holds_38_digits_and_no_more() {
        let nines = "9".repeat(38);
        assert_eq!(parsed(&nines, None), Some(nines.clone()));
        assert_eq!(parsed(&format!("{nines}.5"), Some(0)), None);
        assert_eq!(
            parsed(&format!("0.{nines}{nines}"), Some(1)).as_deref(),
            Some("1.0")
        );
        for other in ["1e400", "", ".", "-", "1.2.3", "e5"] {
            assert_eq!(parsed(other, Some(2)), None, "{other}");
        }
    }
}
