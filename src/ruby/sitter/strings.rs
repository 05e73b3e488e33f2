//! Decodes the text of Ruby's string literals.

/// The contents of a double-quoted string.
pub(super) fn escaped(raw: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(raw.len());
    let mut rest = raw;
    while let Some((plain, after)) = rest.split_once('\\') {
        bytes.extend(plain.as_bytes());
        rest = escape(after, &mut bytes);
    }
    bytes.extend(rest.as_bytes());
    bytes
}

/// Up to `most` digits at the start of `text`, as a number, and what follows them.
fn digits(text: &str, radix: u32, most: usize) -> (u32, &str) {
    let length = text.chars().take(most).take_while(|c| c.is_digit(radix)).count();
    (u32::from_str_radix(&text[..length], radix).unwrap_or_default(), &text[length..])
}

/// The byte of a key that is pressed with Control.
fn control(key: u32) -> u32 {
    if key == u32::from('?') { 0x7f } else { key & 0x9f }
}

/// Decodes what follows one backslash, and returns the rest.
fn escape<'a>(text: &'a str, bytes: &mut Vec<u8>) -> &'a str {
    let mut push = |c: char| bytes.extend(c.encode_utf8(&mut [0; 4]).as_bytes());
    let character = |code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
    let mut rest = text.chars();
    let Some(first) = rest.next() else { return text };
    let rest = rest.as_str();
    let (byte, rest) = match first {
        '0'..='7' => digits(text, 8, 3),
        'x' => digits(rest, 16, 2),
        'u' => {
            if let Some((codes, rest)) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
                codes.split_whitespace().for_each(|code| push(character(digits(code, 16, 6).0)));
                return rest;
            }
            let (code, rest) = digits(rest, 16, 4);
            push(character(code));
            return rest;
        }
        'c' | 'C' | 'M' => {
            let mut rest = if first == 'c' { rest } else { rest.strip_prefix('-').unwrap_or(rest) }.chars();
            let key = rest.next().map_or(0, u32::from);
            (if first == 'M' { key | 0x80 } else { control(key) }, rest.as_str())
        }
        '\n' => return rest,
        other => {
            let named = "abefnrstv".find(other).map(|at| char::from(b"\x07\x08\x1b\x0c\n\r \t\x0b"[at]));
            push(named.unwrap_or(other));
            return rest;
        }
    };
    bytes.push(byte.to_le_bytes()[0]);
    rest
}

/// The contents of a single-quoted string, where a backslash only protects itself and the `special` characters.
pub(super) fn verbatim(raw: &str, special: impl Fn(char) -> bool) -> String {
    let mut text = String::with_capacity(raw.len());
    let mut chars = raw.chars().peekable();
    while let Some(c) = chars.next() {
        text.push(if c == '\\' { chars.next_if(|&next| next == '\\' || special(next)).unwrap_or(c) } else { c });
    }
    text
}
