//! The binary form of `numeric`: a count of digits in base 10,000, the weight of the first, a sign, the scale, the digits.

use bytes::{BufMut, BytesMut};

use crate::value::{Decimal, Value};

const NEGATIVE: u16 = 0x4000;
const SPECIALS: [(u16, &str); 3] = [(0xC000, "NaN"), (0xD000, "Infinity"), (0xF000, "-Infinity")];

/// A number that no [`Decimal`] holds comes as text, so that it can still be carried into a new version.
pub fn read(bytes: &[u8]) -> Option<Value<'static>> {
    let ([_, weight, sign, scale], digits) = bytes.as_chunks::<2>().0.split_first_chunk::<4>()?;
    let (weight, sign, scale) = (
        i32::from(i16::from_be_bytes(*weight)),
        u16::from_be_bytes(*sign),
        u16::from_be_bytes(*scale),
    );
    if let Some((_, name)) = SPECIALS.iter().find(|(special, _)| *special == sign) {
        return Some(Value::text(*name));
    }
    let digit = |power: i32| {
        usize::try_from(weight - power)
            .ok()
            .and_then(|at| digits.get(at))
            .map_or(0, |digit| u16::from_be_bytes(*digit))
    };
    let fraction_digits = i32::from(scale.div_ceil(4));
    if weight.max(0) + fraction_digits < 4 {
        let units = (-fraction_digits..=weight)
            .rev()
            .fold(0, |units, power| units * 10_000 + i64::from(digit(power)));
        let units = i128::from(units / 10_i64.pow(fraction_digits as u32 * 4 - u32::from(scale)));
        return Some(Value::Decimal(Decimal {
            units: if sign == NEGATIVE { -units } else { units },
            scale: scale as u8,
        }));
    }
    let spelled = |powers: std::ops::Range<i32>| {
        powers
            .rev()
            .map(|power| format!("{:04}", digit(power)))
            .collect::<String>()
    };
    let (whole, fraction) = (spelled(0..weight + 1), spelled(-fraction_digits..0));
    let text = format!(
        "{}{:0>1}.{}",
        if sign == NEGATIVE { "-" } else { "" },
        whole.trim_start_matches('0'),
        &fraction[..scale.into()]
    );
    Some(Decimal::parse(&text, None).map_or_else(|| Value::text(text), Value::Decimal))
}

pub fn put(Decimal { units, scale }: Decimal, buffer: &mut BytesMut) {
    let (mut digits, mut count, mut rest) = ([0; 11], 0, units.unsigned_abs());
    // The last digit is filled up with zeros.
    let mut base = 10_u128.pow((u32::from(scale) + 3) % 4 + 1);
    while rest > 0 {
        digits[count] = (rest % base * (10_000 / base)) as u16;
        (count, rest, base) = (count + 1, rest / base, 10_000);
    }
    buffer.put_u16(count as u16);
    buffer.put_i16(count as i16 - i16::from(scale.div_ceil(4)) - 1);
    buffer.put_u16(if units < 0 { NEGATIVE } else { 0 });
    buffer.put_u16(scale.into());
    digits[..count]
        .iter()
        .rev()
        .for_each(|digit| buffer.put_u16(*digit));
}

/// `text` is as [`Decimal`] or [`read`] spells it.
pub fn put_text(text: &str, buffer: &mut BytesMut) {
    if let Some((sign, _)) = SPECIALS.iter().find(|(_, name)| *name == text) {
        return [0, 0, *sign, 0]
            .into_iter()
            .for_each(|word| buffer.put_u16(word));
    }
    let (sign, text) = text
        .strip_prefix('-')
        .map_or((0, text), |rest| (NEGATIVE, rest));
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let (whole_digits, fraction_digits) = (whole.len().div_ceil(4), fraction.len().div_ceil(4));
    buffer.put_u16((whole_digits + fraction_digits) as u16);
    buffer.put_i16(whole_digits as i16 - 1);
    buffer.put_u16(sign);
    buffer.put_u16(fraction.len() as u16);
    let number = |digits: &[u8]| {
        digits
            .iter()
            .fold(0, |number, digit| number * 10 + u16::from(digit & 0xF))
    };
    whole
        .as_bytes()
        .rchunks(4)
        .rev()
        .for_each(|digits| buffer.put_u16(number(digits)));
    fraction
        .as_bytes()
        .chunks(4)
        .for_each(|digits| buffer.put_u16(number(digits) * 10_u16.pow(4 - digits.len() as u32)));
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
                let (decimal, mut buffer) = (Decimal { units, scale }, BytesMut::new());
                put(decimal, &mut buffer);
                assert_eq!(read(&buffer).unwrap().to_string(), decimal.to_string());
            }
        }
    }
}
