//! The binary form of `numeric`: a count of digits in base 10,000, the weight of the first, a sign,
//! the scale, the digits.

use bytes::{BufMut, BytesMut};

use crate::value::{Decimal, Value};

const NEGATIVE: u16 = 0x4000;
const SPECIALS: [(u16, &str); 3] = [(0xC000, "NaN"), (0xD000, "Infinity"), (0xF000, "-Infinity")];

/// A number that no [`Decimal`] holds comes as text, so that it can still be carried into a new
/// version.
pub fn read(bytes: &[u8]) -> Option<Value<'static>> {
    let ([_, weight, sign, scale], digits) = bytes.as_chunks::<2>().0.split_first_chunk::<4>()?;
    let sign = u16::from_be_bytes(*sign);
    if let Some((_, name)) = SPECIALS.iter().find(|(special, _)| *special == sign) {
        return Some(Value::text(*name));
    }
    let number = Numeric {
        weight: i16::from_be_bytes(*weight).into(),
        is_negative: sign == NEGATIVE,
        scale: u16::from_be_bytes(*scale),
        digits,
    };
    if number.weight.max(0) + number.fraction_digits() < 4 {
        return Some(Value::Decimal(number.small_decimal()));
    }
    let text = number.text();
    Some(Decimal::parse(&text, None).map_or_else(|| Value::text(text), Value::Decimal))
}

struct Numeric<'a> {
    weight: i32,
    is_negative: bool,
    scale: u16,
    digits: &'a [[u8; 2]],
}

impl Numeric<'_> {
    /// The digit at this power of 10,000.
    fn digit(&self, power: i32) -> u16 {
        let at = usize::try_from(self.weight - power).ok();
        at.and_then(|at| self.digits.get(at))
            .map_or(0, |digit| u16::from_be_bytes(*digit))
    }

    fn fraction_digits(&self) -> i32 {
        self.scale.div_ceil(4).into()
    }

    /// Of at most four digits, which fit in an `i64`.
    fn small_decimal(&self) -> Decimal {
        let mut units = 0;
        for power in (-self.fraction_digits()..=self.weight).rev() {
            units = units * 10_000 + i64::from(self.digit(power));
        }
        let padding = self.fraction_digits() as u32 * 4 - u32::from(self.scale);
        let units = i128::from(units / 10_i64.pow(padding));
        Decimal {
            units: if self.is_negative { -units } else { units },
            scale: self.scale as u8,
        }
    }

    fn text(&self) -> String {
        let sign = if self.is_negative { "-" } else { "" };
        let whole = self.spelled(0..self.weight + 1);
        let fraction = self.spelled(-self.fraction_digits()..0);
        format!(
            "{sign}{:0>1}.{}",
            whole.trim_start_matches('0'),
            &fraction[..self.scale.into()]
        )
    }

    fn spelled(&self, powers: std::ops::Range<i32>) -> String {
        powers
            .rev()
            .map(|power| format!("{:04}", self.digit(power)))
            .collect()
    }
}

pub fn put(Decimal { units, scale }: Decimal, buffer: &mut BytesMut) {
    let mut digits = [0; 11];
    let mut count = 0;
    let mut rest = units.unsigned_abs();
    // The last digit is filled up with zeros.
    let mut base = 10_u128.pow((u32::from(scale) + 3) % 4 + 1);
    while rest > 0 {
        digits[count] = (rest % base * (10_000 / base)) as u16;
        count += 1;
        rest /= base;
        base = 10_000;
    }
    buffer.put_u16(count as u16);
    buffer.put_i16(count as i16 - i16::from(scale.div_ceil(4)) - 1);
    buffer.put_u16(if units < 0 { NEGATIVE } else { 0 });
    buffer.put_u16(scale.into());
    for digit in digits[..count].iter().rev() {
        buffer.put_u16(*digit);
    }
}

/// `text` is as [`Decimal`] or [`read`] spells it.
pub fn put_text(text: &str, buffer: &mut BytesMut) {
    if let Some((sign, _)) = SPECIALS.iter().find(|(_, name)| *name == text) {
        for word in [0, 0, *sign, 0] {
            buffer.put_u16(word);
        }
        return;
    }
    let (sign, text) = text
        .strip_prefix('-')
        .map_or((0, text), |rest| (NEGATIVE, rest));
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let whole_digits = whole.len().div_ceil(4);
    let fraction_digits = fraction.len().div_ceil(4);
    buffer.put_u16((whole_digits + fraction_digits) as u16);
    buffer.put_i16(whole_digits as i16 - 1);
    buffer.put_u16(sign);
    buffer.put_u16(fraction.len() as u16);
    for digits in whole.as_bytes().rchunks(4).rev() {
        buffer.put_u16(number(digits));
    }
    for digits in fraction.as_bytes().chunks(4) {
        buffer.put_u16(number(digits) * 10_u16.pow(4 - digits.len() as u32));
    }
}

fn number(ascii_digits: &[u8]) -> u16 {
    ascii_digits
        .iter()
        .fold(0, |number, digit| number * 10 + u16::from(digit & 0xF))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_any_length_come_back() {
        let long = format!("-{}.{}", "12345".repeat(9), "06789".repeat(9));
        for text in [
            "0",
            "-0.001",
            "10000",
            "123456789012.3450",
            "0.00000000000000000001",
            "NaN",
            &"9".repeat(38),
            &long,
        ] {
            let mut buffer = BytesMut::new();
            put_text(text, &mut buffer);
            assert_eq!(read(&buffer).unwrap().to_string(), text);
        }
    }

    #[test]
    fn decimals_of_every_scale_come_back() {
        for scale in 0..=Decimal::MAX_DIGITS {
            for units in [
                0,
                1,
                -7,
                9_999,
                10_000,
                -123_456_789,
                10_i128.pow(20),
                Decimal::largest(38),
            ] {
                let decimal = Decimal { units, scale };
                let mut buffer = BytesMut::new();
                put(decimal, &mut buffer);
                assert_eq!(read(&buffer).unwrap().to_string(), decimal.to_string());
            }
        }
    }
}
