//! The characters that a column without Unicode can hold.

use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, SHIFT_JIS, WINDOWS_1252};

const DOS_US: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";
const DOS_WESTERN: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒáíóúñÑªº¿®¬½¼¡«»░▒▓│┤ÁÂÀ©╣║╗╝¢¥┐└┴┬├─┼ãÃ╚╔╩╦╠═╬¤ðÐÊËÈıÍÎÏ┘┌█▄¦Ì▀ÓßÔÒõÕµþÞÚÛÙýÝ¯´\u{ad}±‗¾¶§÷¸°¨·¹³²■\u{a0}";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CodePage {
    Encoded(&'static Encoding),
    /// ASCII and these, in a byte each.
    Listed(&'static str),
    Latin1,
}

impl CodePage {
    pub const WESTERN: Self = Self::Encoded(WINDOWS_1252);

    /// By Windows' number for it.
    pub fn numbered(number: i64) -> Option<Self> {
        let encoding = match number {
            437 => return Some(Self::Listed(DOS_US)),
            850 => return Some(Self::Listed(DOS_WESTERN)),
            932 => SHIFT_JIS,
            936 => GBK,
            949 => EUC_KR,
            950 => BIG5,
            65001 => encoding_rs::UTF_8,
            _ => Encoding::for_label(format!("windows-{number}").as_bytes())?,
        };
        Some(Self::Encoded(encoding))
    }

    /// The bytes that the text takes, or the first character that would not come back as it went
    /// in.
    pub fn measure(self, text: &str) -> Result<usize, char> {
        text.chars()
            .map(|letter| self.bytes_of(letter).ok_or(letter))
            .sum()
    }

    fn bytes_of(self, letter: char) -> Option<usize> {
        match self {
            _ if letter.is_ascii() => Some(1),
            Self::Listed(letters) => letters.contains(letter).then_some(1),
            Self::Latin1 => u8::try_from(letter).is_ok().then_some(1),
            Self::Encoded(encoding) => {
                let mut buffer = [0; 4];
                let text = &*letter.encode_utf8(&mut buffer);
                let (bytes, ..) = encoding.encode(text);
                let (decoded, _) = encoding.decode_without_bom_handling(&bytes);
                (decoded == text).then_some(bytes.len())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measure(number: i64, text: &str) -> Result<usize, char> {
        CodePage::numbered(number).unwrap().measure(text)
    }

    #[test]
    fn text_is_measured_in_the_code_page() {
        assert_eq!(
            [
                measure(1252, "€é"),
                measure(932, "a東"),
                measure(65001, "é"),
                measure(850, "é")
            ],
            [2, 3, 2, 1].map(Ok)
        );
        assert_eq!(
            [measure(1252, "aŁ"), measure(932, "¥"), measure(850, "€")],
            ['Ł', '¥', '€'].map(Err)
        );
    }
}
